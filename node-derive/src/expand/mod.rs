//! Emits what `Node` and `Edges` derive: data and calls into the runtime, no logic.
//!
//! A wrong type of field should be reported once. So where the output requires a trait of an edge
//! field's type, it writes `<Type as Trait>::..` with the type's own span: rustc then merges the
//! diagnostics. Where it chooses by type, it goes through `Probe`, which has a fallback.

mod bounds;
mod class;
mod descriptor;
mod edges;
mod meaning;
mod parts;
mod persist;
mod skeleton;
mod value;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Generics, Type};

use crate::attr;
use crate::model::{Derive, Item};

pub fn item(item: &Item) -> TokenStream {
    let runtime = item.options.runtime();
    let on_records = item.records.iter().flat_map(|record| record.attributes);
    let on_fields = item.fields().flat_map(|field| &field.syntax.attrs);
    let attributes = item.input.attrs.iter().chain(on_records).chain(on_fields);
    let allow = attr::allow_deprecated(attributes);

    let generics = bounds::general(item);
    let parts = parts::implementation(item, &generics);
    let own = match item.derive {
        Derive::Node => class::implementations(item, &generics),
        Derive::Edges => edges::implementations(item, &generics),
    };
    let persistence = persist::implementation(item, &generics);
    quote! {
        #allow
        const _: () = {
            use #runtime::__private::{self as __rt, fallbacks::*};

            #own
            #parts
            #persistence
        };
    }
}

/// `impl Trait for Item { body }`, or without a trait an inherent one.
fn implement(
    item: &Item,
    generics: &Generics,
    name: Option<TokenStream>,
    body: TokenStream,
) -> TokenStream {
    let ident = &item.input.ident;
    let (parameters, arguments, bounds) = generics.split_for_impl();
    match name {
        Some(name) => quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments #bounds { #body }
        },
        None if body.is_empty() => body,
        None => quote!(impl #parameters #ident #arguments #bounds { #body }),
    }
}

/// Errors underline `tokens`, while lints still know that the code is generated.
fn pointing_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

fn as_edge(ty: &Type) -> TokenStream {
    quote!(<#ty as __rt::EdgeField>)
}

fn as_nested(ty: &Type) -> TokenStream {
    quote!(<#ty as __rt::Nested>)
}

fn as_data(ty: &Type) -> TokenStream {
    quote!(<#ty as __rt::Data>)
}
