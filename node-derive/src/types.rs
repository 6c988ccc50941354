//! Questions about how a type is written. What a type *is* only rustc can tell.

use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, Type};

pub fn mentions(tokens: impl ToTokens, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens
        .into_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Group(group) => mentions(group.stream(), is_wanted),
            TokenTree::Ident(ident) => is_wanted(&ident),
            _ => false,
        })
}

pub fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    mentions(ty, &|name| {
        generics.type_params().any(|it| it.ident == *name)
            || generics.const_params().any(|it| it.ident == *name)
    })
}

/// The named types written inside `ty` that a value of it may hold.
pub fn held_parts<'a>(ty: &'a Type, generics: &'a Generics) -> Vec<&'a Type> {
    struct Parts<'a>(Vec<&'a Type>, &'a Generics);

    impl<'a> Visit<'a> for Parts<'a> {
        fn visit_type(&mut self, ty: &'a Type) {
            match ty {
                Type::FnPtr(_) | Type::TraitObject(_) => return,
                Type::Path(it)
                    if it
                        .path
                        .segments
                        .last()
                        .is_some_and(|last| last.ident == "PhantomData") =>
                {
                    return;
                }
                Type::Path(it) if it.qself.is_some() => return self.0.push(ty),
                Type::Path(_) | Type::Macro(_) => self.0.push(ty),
                _ => {}
            }
            visit::visit_type(self, ty);
        }

        fn visit_generic_argument(&mut self, argument: &'a GenericArgument) {
            if !matches!(argument, GenericArgument::Type(ty) if may_be_constant(ty, self.1)) {
                visit::visit_generic_argument(self, argument);
            }
        }

        fn visit_expr(&mut self, _: &'a syn::Expr) {}
    }

    let mut parts = Parts(Vec::new(), generics);
    parts.visit_type(ty);
    parts.0.retain(|&part| !std::ptr::eq(part, ty));
    parts.0
}

/// Whether `ty` could be a constant: in `ArrayVec<u8, LIMIT>` syn takes `LIMIT` for a type.
fn may_be_constant(ty: &Type, generics: &Generics) -> bool {
    let Type::Path(path) = ty else { return false };
    let Some(last) = path
        .path
        .segments
        .last()
        .filter(|last| last.arguments.is_none())
    else {
        return false;
    };
    generics.const_params().any(|it| it.ident == last.ident)
        || !last.ident.to_string().contains(char::is_lowercase)
}

/// Whether `ty` has no generic type in it but `Id`, `Option` and `Vec`. A bound on any other could lead back to the
/// class itself, which rustc cannot solve.
pub fn is_safe_to_bound(ty: &Type, generics: &Generics) -> bool {
    held_parts(ty, generics)
        .into_iter()
        .chain([ty])
        .all(|part| {
            let Type::Path(part) = part else { return true };
            let is_known =
                |name: &syn::Ident| ["Id", "Option", "Vec"].iter().any(|known| name == known);
            part.path
                .segments
                .iter()
                .all(|it| it.ident != "Self" && (it.arguments.is_none() || is_known(&it.ident)))
        })
}
