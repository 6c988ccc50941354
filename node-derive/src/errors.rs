//! Gathers mistakes, so that one compile reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn prepend_to(self, output: TokenStream) -> TokenStream {
        let errors = self.0.into_iter().map(syn::Error::into_compile_error);
        quote!(#(#errors)* #output)
    }
}
