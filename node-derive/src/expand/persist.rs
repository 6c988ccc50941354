//! Saving and loading.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::Generics;

use super::{as_edge, bounds, implement};
use crate::attr::Kind;
use crate::model::{Derive, Field, Item};

pub fn implementation(item: &Item, general: &Generics) -> TokenStream {
    let Some(key) = item.options.persist.as_ref().filter(|_| !item.is_stub) else {
        return quote!();
    };
    // A class's general bounds include those for saving.
    let generics = match item.derive {
        Derive::Node => general.clone(),
        Derive::Edges => bounds::saved(item, general),
    };
    let methods = [content(item), save(item), load_record(item)];
    let body = methods.into_iter().collect();
    let mut blocks = implement(item, &generics, Some(quote!(__rt::Persist)), body);
    if item.derive == Derive::Edges {
        blocks.extend(as_field(item, &generics));
    }
    quote_spanned!(key.span()=> __rt::if_persist!(#blocks);)
}

fn as_field(item: &Item, generics: &Generics) -> TokenStream {
    let body = quote! {
        fn codec() -> __rt::Codec { __rt::Codec::of::<Self>() }
        fn load(__record: &__rt::Record<'_>, __part: __rt::usize) -> __rt::LoadResult<Self> {
            <Self as __rt::Persist>::load(&__record.open(__part))
        }
    };
    implement(item, generics, Some(quote!(__rt::SavedNested)), body)
}

fn content(item: &Item) -> TokenStream {
    let mut arms = Vec::new();
    for (variant, record) in item.records.iter().enumerate() {
        let variant = Literal::usize_unsuffixed(variant);
        for field in record.fields.iter().filter(|field| !field.is_skipped()) {
            let index = field.index_literal();
            let ty = field.ty();
            let content = match field.kind {
                Kind::Data => quote!(Data(<#ty as __rt::Saved>::shape())),
                Kind::Nested => quote!(Nested(<#ty as __rt::SavedNested>::codec())),
                _ => continue,
            };
            arms.push(quote!((#variant, #index) => __rt::Content::#content,));
        }
    }
    quote! {
        fn content(__variant: __rt::usize, __field: __rt::usize) -> __rt::Content {
            match (__variant, __field) { #(#arms)* _ => __rt::Content::Other }
        }
    }
}

fn save(item: &Item) -> TokenStream {
    let mut arms = Vec::new();
    for record in &item.records {
        for field in record.fields.iter().filter(|field| field.is_shown_data()) {
            let pattern = record.pattern("own", [field]);
            let own = field.binding("own");
            let index = field.index_literal();
            let ty = field.ty();
            let equality = quote!(__rt::Probe::<#ty>::NEW.partial_eq());
            let save = quote!(<#ty as __rt::Saved>::save(#own, #equality, __out));
            arms.push(quote!((#pattern, #index) => #save,));
        }
    }
    quote! {
        fn save(&self, __field: __rt::usize, __out: __rt::ValueWriter<'_>) -> __rt::SaveResult {
            match (self, __field) { #(#arms)* _ => __rt::Ok(()) }
        }
    }
}

fn load_record(item: &Item) -> TokenStream {
    let values = item.records.iter().map(|record| {
        let path = record.path();
        let fields = record.fields.iter().map(load);
        quote!(__rt::Ok(#path { #(#fields),* }))
    });
    let body = if item.is_enum() {
        let indices = (0..item.records.len()).map(Literal::usize_unsuffixed);
        quote!(match __record.variant() { #(#indices => #values,)* _ => ::core::unreachable!() })
    } else {
        values.collect()
    };
    quote!(fn load(__record: &__rt::Record<'_>) -> __rt::LoadResult<Self> { #body })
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
