//! `#[derive(Type)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput};

use crate::attr;
use crate::errors::Errors;
use crate::options::Site;

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let runtime = attr::item_options(Site::Type, &input.attrs, &mut errors).runtime();
    if !input.generics.params.is_empty() {
        let message =
            "a type is registered by name, so it cannot be generic; hold a `Type` instead";
        errors.at(&input.generics, message);
        return errors.prepend_to(quote!());
    }
    let ident = &input.ident;
    let name = ident.unraw().to_string();
    let is_enum = matches!(input.data, Data::Enum(_));
    errors.prepend_to(quote! {
        const _: () = {
            use #runtime::__private::{self as __rt, fallbacks::*};

            static __KIND: __rt::Kind = __rt::Kind::new(#name, ::core::module_path!(), #is_enum, || {
                __rt::Probe::<#ident>::NEW.type_codec()
            });
            __rt::inventory::submit!(__rt::RegisteredKind(&__KIND));

            #[automatically_derived]
            impl __rt::TypeKind for #ident {
                #[inline]
                fn __kind() -> &'static __rt::Kind { &__KIND }
            }
        };
    })
}
