//! Saving and loading.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Generics;

use super::{as_edge, implement};
use crate::attr::Kind;
use crate::model::{Derive, Field, Item};

pub fn implementation(item: &Item, generics: &Generics) -> TokenStream {
    let Some(key) = item.options.persist.as_ref().filter(|_| !item.is_stub) else {
        return quote!();
    };
    if item.derive == Derive::Edges {
        return quote_spanned!(key.span()=> ::core::compile_error!("`#[edges]` cannot be saved"););
    }
    let block = implement(item, generics, Some(quote!(__rt::Persist)), methods(item));
    quote_spanned!(key.span()=> __rt::if_persist!(#block);)
}

fn methods(item: &Item) -> TokenStream {
    let mut shapes = Vec::new();
    let mut saves = Vec::new();
    for field in item.fields().filter(|field| field.is_shown_data()) {
        let member = &field.member;
        let index = field.index_literal();
        let ty = field.ty();
        shapes.push(quote!(#index => <#ty as __rt::Saved>::shape(),));
        saves.push(quote!(#index => <#ty as __rt::Saved>::save(&self.#member, __out),));
    }
    let loads = item.fields().map(load);
    quote! {
        fn shape(__field: __rt::usize) -> __rt::Shape {
            match __field { #(#shapes)* _ => __rt::Shape::UNKNOWN }
        }
        fn save(&self, __field: __rt::usize, __out: __rt::ValueWriter<'_>) -> __rt::SaveResult {
            match __field { #(#saves)* _ => __rt::Ok(()) }
        }
        fn load(__record: &__rt::Record<'_>) -> __rt::LoadResult<Self> {
            __rt::Ok(Self { #(#loads),* })
        }
    }
}

fn load(field: &Field) -> TokenStream {
    let member = &field.member;
    let index = field.index_literal();
    let ty = field.ty();
    let edge = as_edge(ty);
    match field.kind {
        Kind::Data if field.is_skipped() => quote!(#member: <#ty as __rt::Skipped>::reset()),
        Kind::Data => quote!(#member: <#ty as __rt::Saved>::load(__record, #index)?),
        Kind::Nested => quote!(#member: <#ty as __rt::SavedNested>::load(__record, #index)?),
        _ => quote!(#member: #edge::__from_targets(__record.targets(#index))),
    }
}
