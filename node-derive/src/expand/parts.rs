//! Taking a value apart, and copying it.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::Generics;

use super::{as_data, as_edge, as_nested, class, implement, pointing_at, value};
use crate::attr::Kind;
use crate::model::{Derive, Field, Item, Record, member_name};
use crate::types;

pub fn implementation(item: &Item, generics: &Generics) -> TokenStream {
    let methods = [
        form(item),
        part(item),
        part_mut(item),
        class::value_numbering(item),
        same_data(item),
        hand_over_skipped(item),
        commuting(item),
    ];
    let body = methods.into_iter().collect();
    implement(item, generics, Some(quote!(__rt::Parts)), body)
}

fn form(item: &Item) -> TokenStream {
    let arms = item.records.iter().enumerate().map(|(index, record)| {
        let path = record.path();
        let index = Literal::usize_unsuffixed(index);
        quote!(#path { .. } => __rt::variant_form::<Self>(#index),)
    });
    let form = match item.derive {
        _ if item.is_stub => quote!(::core::unreachable!()),
        Derive::Node => quote!(<Self as __rt::Node>::__CLASS.__form()),
        Derive::Edges => quote!(match *self { #(#arms)* }),
    };
    quote!(fn __form(&self) -> __rt::Form { #form })
}

fn commuting(item: &Item) -> TokenStream {
    let arms = item.records.iter().filter_map(|record| {
        let (_, members) = record.commutative.as_ref()?;
        let is_named = |field: &&Field| members.iter().any(|it| member_name(it) == field.name);
        let fields: Vec<_> = record.fields.iter().filter(is_named).collect();
        let pattern = record.pattern("own", fields.iter().copied());
        let bindings = fields.iter().map(|field| field.binding("own"));
        let pair = match fields[..] {
            [array] => {
                let ty = array.ty();
                quote!(<#ty as __rt::Operands>::slots(#(#bindings)*))
            }
            _ => quote!([#(#bindings),*]),
        };
        Some(quote!(#pattern => __rt::Some(#pair),))
    });
    let arms: Vec<_> = arms.collect();
    if arms.is_empty() {
        return quote!();
    }
    let otherwise = (arms.len() < item.records.len()).then(|| quote!(_ => __rt::None));
    quote! {
        #[inline]
        fn __commuting(&self) -> __rt::Option<[&dyn __rt::Any; 2]> {
            match self { #(#arms)* #otherwise }
        }
    }
}

/// An arm for each field for which `arm` has one. It is given the field's binding.
fn arms_by_field(item: &Item, arm: impl Fn(&Field) -> Option<TokenStream>) -> Vec<TokenStream> {
    let mut arms = Vec::new();
    for record in &item.records {
        for field in &record.fields {
            let pattern = record.pattern("own", [field]);
            let index = field.index_literal();
            arms.extend(arm(field).map(|value| quote!((#pattern, #index) => #value,)));
        }
    }
    arms
}

fn part(item: &Item) -> TokenStream {
    let arms = arms_by_field(item, |field| {
        let own = field.binding("own");
        let [edge, nested, data] = [as_edge, as_nested, as_data].map(|view| view(field.ty()));
        match field.kind {
            Kind::Data if field.is_skipped() => None,
            Kind::Data => Some(quote!(__rt::Part::Data(#data::debug(#own)))),
            Kind::Nested => Some(quote!(__rt::Part::Nested(#nested::parts(#own)))),
            _ => Some(quote!(__rt::Part::Port(#edge::__port(#own)))),
        }
    });
    if arms.is_empty() {
        return quote!();
    }
    quote! {
        fn __part(&self, __index: __rt::usize) -> __rt::Part<'_> {
            match (self, __index) { #(#arms)* _ => __rt::Part::Hidden }
        }
    }
}

fn part_mut(item: &Item) -> TokenStream {
    let arms = arms_by_field(item, |field| {
        let own = field.binding("own");
        let [edge, nested] = [as_edge, as_nested].map(|view| view(field.ty()));
        match field.kind {
            Kind::Data => None,
            Kind::Nested => Some(quote!(__rt::PartMut::Nested(#nested::parts_mut(#own)))),
            _ => Some(quote!(__rt::PartMut::Port(#edge::__port_mut(#own)))),
        }
    });
    if arms.is_empty() {
        return quote!();
    }
    quote! {
        fn __part_mut(&mut self, __index: __rt::usize) -> __rt::PartMut<'_> {
            match (self, __index) { #(#arms)* _ => __rt::PartMut::Hidden }
        }
    }
}

fn same_data(item: &Item) -> TokenStream {
    let mut arms = Vec::new();
    for record in &item.records {
        for field in record.fields.iter().filter(|field| field.is_shown_data()) {
            let [ours, theirs] = ["own", "other"].map(|side| record.pattern(side, [field]));
            let [own, other] = ["own", "other"].map(|side| field.binding(side));
            let index = field.index_literal();
            let comparison = value::equality(item, field);
            let same = quote!(#comparison.same(#own, #other));
            arms.push(quote!((#ours, __rt::Some(#theirs), #index) => #same,));
        }
    }
    if arms.is_empty() {
        return quote!();
    }
    quote! {
        fn __same_data(
            &self,
            __other: &dyn __rt::Any,
            __index: __rt::usize,
        ) -> __rt::Option<__rt::bool> {
            match (self, __other.downcast_ref::<Self>(), __index) { #(#arms)* _ => __rt::None }
        }
    }
}

fn hand_over_skipped(item: &Item) -> TokenStream {
    let mut arms = Vec::new();
    for record in &item.records {
        let skipped: Vec<_> = record.fields.iter().filter(|it| it.is_skipped()).collect();
        if skipped.is_empty() {
            continue;
        }
        let [ours, theirs] = ["own", "other"].map(|side| record.pattern(side, skipped.clone()));
        let calls = skipped.iter().map(|field| {
            let ty = field.ty();
            let [own, other] = ["own", "other"].map(|side| field.binding(side));
            quote!(__rt::Probe::<#ty>::NEW.hand_over(#own, #other, __how);)
        });
        arms.push(quote!((#ours, __rt::Some(#theirs)) => { #(#calls)* }));
    }
    if arms.is_empty() {
        return quote!();
    }
    quote! {
        fn __hand_over_skipped(&mut self, __original: &mut dyn __rt::Any, __how: __rt::Handover) {
            match (self, __original.downcast_mut::<Self>()) { #(#arms)* _ => {} }
        }
    }
}

/// The body of a method that copies `self`. It is also the home of the checks on field types, which
/// compile to nothing.
pub fn copy(item: &Item) -> TokenStream {
    if item.is_stub {
        return quote!(::core::unreachable!());
    }
    if item.records.is_empty() {
        return quote!(match *self {});
    }
    let checks = item.fields().map(|field| type_checks(item, field));
    let arms = item.records.iter().map(copy_arm);
    quote!(#(#checks)* match self { #(#arms)* })
}

fn copy_arm(record: &Record) -> TokenStream {
    let values = record.fields.iter().map(|field| {
        let member = &field.member;
        let own = field.binding("own");
        let ty = field.ty();
        let [edge, nested, data] = [as_edge, as_nested, as_data].map(|view| view(ty));
        match field.kind {
            Kind::Data if field.is_skipped() => quote!(#member: <#ty as __rt::Skipped>::reset()),
            Kind::Data => quote!(#member: #data::copy(#own)),
            Kind::Nested => quote!(#member: #nested::copy(#own)),
            _ => quote!(#member: #edge::__copy(#own)),
        }
    });
    let copied = record.fields.iter().filter(|field| !field.is_skipped());
    let pattern = record.pattern("own", copied);
    let path = record.path();
    quote!(#pattern => #path { #(#values),* },)
}

fn type_checks(item: &Item, field: &Field) -> TokenStream {
    let ty = field.ty();
    let span = pointing_at(ty);
    let mut checks = TokenStream::new();
    if let Some(required) = &field.options.required {
        checks.extend(quote_spanned!(pointing_at(required)=> __rt::Probe::<#ty>::NEW.required();));
    }
    if field.attribute.is_none() {
        let generics = &item.input.generics;
        let parts = types::held_parts(ty, generics).into_iter();
        let parts = parts.map(|part| quote_spanned!(span=> .then::<#part>().inside()));
        let hidden = types::can_be_checked_for_ids(ty, generics)
            .then(|| quote_spanned!(span=> .without_ids::<#ty>()));
        checks
            .extend(quote_spanned!(span=> __rt::Probe::<#ty>::NEW.unmarked() #(#parts)* #hidden;));
    }
    checks
}
