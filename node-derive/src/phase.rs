//! `#[phase]`: gives an `impl Phase` its registered statistics record.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{ItemImpl, Type, parse_quote};

use crate::errors::Errors;
use crate::options::{Options, Site};

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut options = Options::default();
    options.read(Site::Phase, keys, &mut errors);
    let block = syn::parse2::<ItemImpl>(item.clone()).ok();
    let Some(mut block) = block.filter(|block| block.trait_.is_some()) else {
        let first_token = item.clone().into_iter().next();
        errors.at(first_token, "`#[phase]` belongs on `impl Phase for ..`");
        return errors.prepend_to(item);
    };
    let runtime = options.runtime();
    let name = match &options.name {
        Some(name) => name.value(),
        None => type_name(&block.self_ty),
    };
    let required = options.required.is_some();
    block.items.push(parse_quote! {
        fn __add_the_phase_attribute(&self) -> &'static #runtime::PhaseType {
            static PHASE: #runtime::PhaseType =
                #runtime::PhaseType::__new(#name, ::core::module_path!(), #required);
            #runtime::__private::inventory::submit!(#runtime::__private::RegisteredPhase(&PHASE));
            &PHASE
        }
    });
    errors.prepend_to(quote!(#block))
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Group(group) => type_name(&group.elem),
        Type::Reference(reference) => type_name(&reference.elem),
        Type::Path(ty) => match ty.path.segments.last() {
            Some(last) => last.ident.unraw().to_string(),
            None => String::new(),
        },
        other => other.to_token_stream().to_string(),
    }
}
