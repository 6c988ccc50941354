//! The macros of `node-runtime`. Depend on that crate, which re-exports and documents them.

mod attr;
mod checks;
mod errors;
mod expand;
mod interface;
mod model;
mod one_of;
mod options;
mod phase;
mod region;
mod rules;
#[cfg(test)]
mod tests;
mod type_kind;
mod types;

use proc_macro::TokenStream;

use crate::model::Derive;

// The plural attributes are claimed only to answer them with a helpful error. So is `node`, below.
#[proc_macro_derive(
    Node,
    attributes(
        node, input, successor, child, data, edges, inputs, successors, children
    )
)]
pub fn derive_node(input: TokenStream) -> TokenStream {
    derive(Derive::Node, input.into()).into()
}

#[proc_macro_derive(
    Edges,
    attributes(
        node, input, successor, child, data, edges, inputs, successors, children
    )
)]
pub fn derive_edges(input: TokenStream) -> TokenStream {
    derive(Derive::Edges, input.into()).into()
}

#[proc_macro_derive(OneOf, attributes(one_of))]
pub fn derive_one_of(input: TokenStream) -> TokenStream {
    one_of::expand(input.into()).into()
}

#[proc_macro_derive(Type, attributes(node))]
pub fn derive_type(input: TokenStream) -> TokenStream {
    type_kind::expand(input.into()).into()
}

#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    interface::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn phase(options: TokenStream, item: TokenStream) -> TokenStream {
    phase::expand(options.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn rules(options: TokenStream, item: TokenStream) -> TokenStream {
    rules::expand(options.into(), item.into()).into()
}

/// Expands whatever could be understood even when there are errors, so that uses of the type still
/// compile.
fn derive(derive: Derive, input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let input = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = errors::Errors::default();
    let mut item = model::Item::new(derive, &input, &mut errors);
    checks::check(&mut item, &mut errors);
    errors.prepend_to(expand::item(&item))
}
