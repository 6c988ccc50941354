//! The macros of `node-runtime`. Depend on that crate, which re-exports and documents them.

mod attr;
mod errors;
mod expand;
mod interface;
mod model;
mod options;
mod phase;
mod rules;
#[cfg(test)]
mod tests;
mod types;

use proc_macro::TokenStream;

// The plural attributes are claimed only to answer them with a helpful error.
#[proc_macro_derive(
    Node,
    attributes(node, input, successor, child, data, inputs, successors, children)
)]
pub fn derive_node(input: TokenStream) -> TokenStream {
    derive(input.into()).into()
}

#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    interface::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn phase(options: TokenStream, item: TokenStream) -> TokenStream {
    phase::expand(options.into(), item.into()).into()
}

/// Expands whatever could be understood even when there are errors, so that uses of the class still compile.
fn derive(input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let input = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = errors::Errors::default();
    let mut class = model::Class::new(&input, &mut errors);
    rules::check(&mut class, &mut errors);
    errors.prepend_to(expand::class(&class))
}
