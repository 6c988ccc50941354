//! Questions about how a type is written. What a type *is* only rustc can tell.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{GenericParam, Generics, Type};

pub fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    fn search(tokens: TokenStream, generics: &Generics) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => search(group.stream(), generics),
            TokenTree::Ident(ident) => generics.params.iter().any(|parameter| match parameter {
                GenericParam::Type(it) => it.ident == ident,
                GenericParam::Const(it) => it.ident == ident,
                GenericParam::Lifetime(_) => false,
            }),
            _ => false,
        })
    }
    search(ty.to_token_stream(), generics)
}

/// The named types written inside `ty` that a value of it may hold.
pub fn held_parts(ty: &Type) -> Vec<&Type> {
    struct Parts<'a>(Vec<&'a Type>);

    impl<'a> Visit<'a> for Parts<'a> {
        fn visit_type(&mut self, ty: &'a Type) {
            match ty {
                Type::FnPtr(_) | Type::TraitObject(_) => return,
                Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "PhantomData") => return,
                Type::Path(it) if it.qself.is_some() => return self.0.push(ty),
                Type::Path(_) | Type::Macro(_) => self.0.push(ty),
                _ => {}
            }
            visit::visit_type(self, ty);
        }

        fn visit_expr(&mut self, _: &'a syn::Expr) {}
    }

    let mut parts = Parts(Vec::new());
    parts.visit_type(ty);
    parts.0.retain(|&part| !std::ptr::eq(part, ty));
    parts.0
}

/// Whether `ty` could be a constant: in `ArrayVec<u8, LIMIT>` syn takes `LIMIT` for a type.
pub fn may_be_constant(ty: &Type, generics: &Generics) -> bool {
    let Type::Path(path) = ty else { return false };
    let Some(last) = path.path.segments.last().filter(|last| last.arguments.is_none()) else { return false };
    generics.const_params().any(|it| it.ident == last.ident) || !last.ident.to_string().contains(char::is_lowercase)
}
