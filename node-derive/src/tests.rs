//! Snapshots of the expansions.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::Derive;

fn pretty(tokens: TokenStream) -> String {
    let text = prettyplease::unparse(&syn::parse2(tokens).unwrap());
    // `forbid(unsafe_code)` in the user's crate would not see it.
    assert!(!text.contains("unsafe"), "{text}");
    text
}

#[test]
fn class_with_every_kind_of_field() {
    insta::assert_snapshot!(pretty(crate::derive(
        Derive::Node,
        quote! {
            /// Calls a function.
            #[node(name = "call", implements(Value), verify = Call::check, persist)]
            pub struct Call {
                #[input] pub args: Vec<NodeId>,
                #[successor(required)] next: Option<NodeId>,
                #[child] body: Id<Block>,
                target: Box<str>,
                #[data(no_compare)] span: Span,
                #[data(skip)] calls: AtomicU32,
            }
        }
    )));
}

#[test]
fn generic_value_numbered_tuple() {
    insta::assert_snapshot!(pretty(crate::derive(
        Derive::Node,
        quote! {
            #[node(value_number, crate = my::runtime)]
            struct Literal<T>(#[input] NodeId, T);
        }
    )));
}

#[test]
fn enum_with_edges() {
    let item = quote! {
        enum Operand {
            Value(#[input(memory)] NodeId),
            Target { #[successor] block: NodeId, #[edges] arguments: Vec<Operand>, weight: u32 },
        }
    };
    insta::assert_snapshot!(pretty(crate::derive(Derive::Edges, item)));
}

#[test]
fn set_of_classes() {
    let item = quote!(
        enum Op<'a> {
            Add(&'a Add),
            Other(&'a dyn Value),
        }
    );
    insta::assert_snapshot!(pretty(crate::one_of::expand(item)));
}

#[test]
fn interface_with_an_editing_method() {
    let item = quote! {
        pub trait Simplify {
            fn cost(&self) -> u32;
            fn simplify(id: Id<Self>, graph: &mut Graph) -> Result<bool>;
        }
    };
    insta::assert_snapshot!(pretty(crate::interface::expand(quote!(), item)));
}

#[test]
fn named_phase() {
    let item = quote!(impl Phase for Fold<'_> {});
    insta::assert_snapshot!(pretty(crate::phase::expand(
        quote!(name = "fold", required),
        item
    )));
}
