//! Questions about how a type is written. What a type *is* only rustc can tell.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, PathArguments, PathSegment, Type, TypePath};

pub fn mentions(tokens: impl ToTokens, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    let mut tokens = tokens.into_token_stream().into_iter();
    tokens.any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        TokenTree::Ident(ident) => is_wanted(&ident),
        _ => false,
    })
}

pub fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    mentions(ty, &|name| {
        generics.type_params().any(|it| it.ident == *name) || is_const_parameter(name, generics)
    })
}

fn is_const_parameter(name: &Ident, generics: &Generics) -> bool {
    generics.const_params().any(|it| it.ident == *name)
}

/// Whether `ty` may be asked to be `Unpin`, which ids are not. A parameter would need a bound for
/// that, and a `PhantomData` would show ids that are not there.
pub fn can_be_checked_for_ids(ty: &Type, generics: &Generics) -> bool {
    let is_generic = !generics.params.is_empty();
    let is_obstacle = |name: &Ident| name == "PhantomData" || (is_generic && name == "Self");
    !mentions_parameter(ty, generics) && !mentions(ty, &is_obstacle)
}

/// The type without the invisible brackets that `macro_rules!` puts around a `$ty`.
pub fn ungrouped(mut ty: &Type) -> &Type {
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    ty
}

/// What is inside any `Option`s, `Vec`s, `Box`es and arrays.
pub fn innermost(mut ty: &Type) -> &Type {
    while let Some(element) = element_of(ungrouped(ty)) {
        ty = element;
    }
    ungrouped(ty)
}

fn element_of(ty: &Type) -> Option<&Type> {
    let path = match ty {
        Type::Array(array) => return Some(&array.elem),
        Type::Path(path) => &path.path,
        _ => return None,
    };
    let last = path.segments.last()?;
    let is_container = ["Option", "Vec", "Box"]
        .iter()
        .any(|name| last.ident == name);
    let PathArguments::AngleBracketed(list) = &last.arguments else {
        return None;
    };
    match list.args.first()? {
        GenericArgument::Type(element) if is_container => Some(element),
        _ => None,
    }
}

/// The named types written inside `ty` that a value of it may hold.
pub fn held_parts<'a>(ty: &'a Type, generics: &'a Generics) -> Vec<&'a Type> {
    let found = Vec::new();
    let mut search = HeldParts { found, generics };
    search.visit_type(ty);
    search.found.retain(|&part| !std::ptr::eq(part, ty));
    search.found
}

struct HeldParts<'a> {
    found: Vec<&'a Type>,
    generics: &'a Generics,
}

impl<'a> Visit<'a> for HeldParts<'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        match ty {
            Type::FnPtr(_) | Type::TraitObject(_) => return,
            Type::Path(path) if is_phantom(path) => return,
            Type::Path(path) if path.qself.is_some() => return self.found.push(ty),
            Type::Path(_) | Type::Macro(_) => self.found.push(ty),
            _ => {}
        }
        visit::visit_type(self, ty);
    }

    fn visit_generic_argument(&mut self, argument: &'a GenericArgument) {
        match argument {
            GenericArgument::Type(ty) if may_be_constant(ty, self.generics) => {}
            _ => visit::visit_generic_argument(self, argument),
        }
    }

    fn visit_expr(&mut self, _: &'a syn::Expr) {}
}

fn is_phantom(ty: &TypePath) -> bool {
    let last = ty.path.segments.last();
    last.is_some_and(|last| last.ident == "PhantomData")
}

/// Whether `ty` could be a constant: in `ArrayVec<u8, LIMIT>` syn takes `LIMIT` for a type.
fn may_be_constant(ty: &Type, generics: &Generics) -> bool {
    let Type::Path(ty) = ty else { return false };
    let Some(last) = ty.path.segments.last() else {
        return false;
    };
    let is_in_capitals = !last.ident.to_string().contains(char::is_lowercase);
    last.arguments.is_none() && (is_in_capitals || is_const_parameter(&last.ident, generics))
}

/// Whether `ty` has no generic type in it but our own containers. A bound on any other could lead
/// back to the class itself, which rustc cannot solve.
pub fn is_safe_to_bound(ty: &Type, generics: &Generics) -> bool {
    let is_safe = |segment: &PathSegment| {
        let mut containers = ["Id", "Option", "Vec", "Sequence"].into_iter();
        let is_container = containers.any(|name| segment.ident == name);
        segment.ident != "Self" && (segment.arguments.is_none() || is_container)
    };
    let mut parts = held_parts(ty, generics).into_iter().chain([ty]);
    parts.all(|part| match part {
        Type::Path(part) => part.path.segments.iter().all(is_safe),
        _ => true,
    })
}
