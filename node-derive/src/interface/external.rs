//! `#[interface] impl Trait for Class`: gives an interface to a class that does not list it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ItemImpl;
use syn::spanned::Spanned;

use crate::attr;
use crate::errors::Errors;
use crate::options::{Options, Site};

/// `block` implements a trait.
pub fn expand(keys: TokenStream, block: &ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    let mut options = Options::default();
    options.read(Site::InterfaceImpl, keys, &mut errors);
    if !block.generics.params.is_empty() {
        let message = "an `impl` with `#[interface]` is registered for one class, so it cannot be \
                       generic; write one for each instantiation";
        errors.at(&block.generics, message);
        return errors.prepend_to(quote!(#block));
    }

    let runtime = options.runtime();
    let class = &block.self_ty;
    let interface = block.trait_.as_ref().map(|(path, _)| path);
    let allow = attr::allow_deprecated(block.attrs.iter());
    let entry = quote_spanned! {interface.span()=>
        __rt::ExternalEntry::new::<#class, dyn #interface>()
    };
    errors.prepend_to(quote! {
        #block
        #allow
        const _: () = {
            use #runtime::__private as __rt;

            #[automatically_derived]
            impl __rt::Implements<dyn #interface> for #class {
                fn __upcast(__node: &Self) -> &(dyn #interface + 'static) { __node }
            }
            __rt::inventory::submit!(#entry);
        };
    })
}
