//! What only `#[derive(Edges)]` emits.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::Generics;
use syn::ext::IdentExt;

use super::{bounds, descriptor, implement, parts, skeleton, value};
use crate::attr::{self, Kind};
use crate::model::{Field, Item, Record};

pub fn implementations(item: &Item, generics: &Generics) -> TokenStream {
    let mut tokens = nested(item, generics);
    tokens.extend(numbered(item, generics));
    if !item.is_enum() {
        let keys = item.fields().filter_map(key).collect();
        tokens.extend(implement(item, generics, None, keys));
    }
    if !item.is_generic() {
        // Evaluating the descriptor checks it, even if no class has the type yet.
        let ident = &item.input.ident;
        tokens.extend(quote!(const _: &__rt::Nesting = <#ident as __rt::Nested>::NESTING;));
    }
    tokens
}

fn nested(item: &Item, generics: &Generics) -> TokenStream {
    let name = item.name();
    let doc = attr::doc(&item.input.attrs);
    let is_enum = item.is_enum();
    let records = item.records.iter().enumerate();
    let variants = records.map(|(index, record)| variant(item, record, index));
    let copy = parts::copy(item);
    let walk = walk(item);
    let body = quote! {
        const NESTING: &'static __rt::Nesting = &__rt::Nesting::Type(
            &__rt::EdgesType::__new::<Self>(#name, #doc, #is_enum, &const { [#(#variants),*] }),
        );
        fn copy(&self) -> Self { #copy }
        fn parts(&self) -> &dyn __rt::Parts { self }
        fn parts_mut(&mut self) -> &mut dyn __rt::Parts { self }
        #[inline]
        fn walk<__V: __rt::Visit>(&self, __inside: &mut __rt::Inside<'_, __V>) { #walk }
    };
    implement(item, generics, Some(quote!(__rt::Nested)), body)
}

fn walk(item: &Item) -> TokenStream {
    if item.is_stub {
        return quote!();
    }
    if item.records.is_empty() {
        return quote!(match *self {});
    }
    let arms = item.records.iter().enumerate().map(|(index, record)| {
        let with_edges = record.fields.iter().filter(|it| it.kind != Kind::Data);
        let pattern = record.pattern("own", with_edges);
        let index = Literal::usize_unsuffixed(index);
        let skeleton = skeleton::of(&record.fields, |it| it.binding("own").into_token_stream());
        quote!(#pattern => __inside.record(__rt::variant_of::<Self>(#index), #skeleton),)
    });
    quote!(match self { #(#arms)* })
}

fn variant(item: &Item, record: &Record, index: usize) -> TokenStream {
    let name = match record.variant {
        Some(ident) => ident.unraw().to_string(),
        None => item.name(),
    };
    let doc = attr::doc(record.attributes);
    let fields = descriptor::fields(Some(record), index);
    let index = Literal::usize_unsuffixed(index);
    let of_enum = item.is_enum().then(|| quote!(.__of_enum(#index)));
    quote!(__rt::EdgesVariant::__new(#name, #doc, #fields) #of_enum)
}

fn numbered(item: &Item, general: &Generics) -> TokenStream {
    let obstacles = item.fields().filter_map(|it| value::obstacle(item, it));
    let same = value::same(item);
    let feed = value::feed(item);
    let body = quote! {
        const OBSTACLE: __rt::Option<&'static __rt::str> =
            __rt::first_obstacle(&[#(#obstacles),*]);
        fn same(&self, __other: &Self) -> __rt::bool { #same }
        fn feed(&self, __hasher: &mut __rt::NodeHasher) { #feed }
    };
    let generics = bounds::numbered(item, general);
    implement(item, &generics, Some(quote!(__rt::NumberedNested)), body)
}

/// It names the field in `edge.field == Target::BLOCK`.
fn key(field: &Field) -> Option<TokenStream> {
    let key = field.key.as_ref()?;
    let index = field.index_literal();
    let vis = descriptor::key_visibility(field);
    let doc = descriptor::key_doc(field);
    Some(quote! {
        #[doc = #doc]
        #vis const #key: &'static __rt::Field = __rt::struct_field::<Self>(#index);
    })
}
