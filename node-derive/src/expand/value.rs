//! Equality and hashing, for value numbering.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};

use super::{as_edge, pointing_at};
use crate::attr::Kind;
use crate::model::{Derive, Field, Item, Record, member_name};

/// The `Comparison` that `structurally_eq` uses for a data field.
pub fn equality(item: &Item, field: &Field) -> TokenStream {
    let ty = field.ty();
    if item.options.value_number.is_some() && field.is_compared() {
        return numbering(item, field);
    }
    quote!(__rt::Probe::<#ty>::NEW.equality())
}

/// The `Comparison` that value numbering uses for a data field. A type with edges need never be
/// numbered, so there a field that cannot be is no error yet, but an `obstacle`.
fn numbering(item: &Item, field: &Field) -> TokenStream {
    let ty = field.ty();
    if item.derive == Derive::Node || item.is_parameterised(field) {
        quote_spanned!(pointing_at(ty)=> __rt::Probe::<#ty>::NEW.numbering())
    } else {
        quote!(__rt::Probe::<#ty>::NEW.numbering_if_any())
    }
}

/// Why the field cannot be inside a `value_number` class: an `Option<&str>`, if it may have a
/// reason at all.
pub fn obstacle(item: &Item, field: &Field) -> Option<TokenStream> {
    let ty = field.ty();
    let place = format!("`{}` of `{}`", field.name, item.name());
    match field.kind {
        Kind::Successor | Kind::Child => {
            let kind = field.kind.attribute();
            let message = format!(
                "a `value_number` class cannot have a {kind}, as equal nodes are merged, \
                 and {place} is one"
            );
            Some(quote!(__rt::Some(#message)))
        }
        Kind::Data if field.is_compared() && !item.is_parameterised(field) => {
            let message = format!(
                "value numbering cannot compare {place}; derive `PartialEq`, `Eq` and `Hash` for \
                 its type, and hold a float inside that as its bits"
            );
            let probe = quote!(__rt::Probe::<#ty>);
            Some(quote!(__rt::unless(#probe::__HAS_BITS || #probe::__HAS_HASH, #message)))
        }
        Kind::Nested if !item.is_only_content_of(field) => {
            Some(quote!(<#ty as __rt::NumberedNested>::OBSTACLE))
        }
        _ => None,
    }
}

/// One thing that counts in a value: a field, or the inputs that commute.
struct Term {
    /// Compares the bindings of the sides `own` and `other`.
    same: TokenStream,
    /// Feeds those of `own` to `__hasher`.
    feed: TokenStream,
    /// Whether it holds nothing but ids.
    is_edge: bool,
}

fn terms(item: &Item, record: &Record) -> Vec<Term> {
    let members = record.commutative.iter().flat_map(|(_, members)| members);
    let names: Vec<_> = members.map(member_name).collect();
    let (commuting, others): (Vec<_>, Vec<_>) =
        compared(record).partition(|field| names.contains(&field.name));
    let mut terms: Vec<_> = others.iter().map(|it| field_term(item, it)).collect();
    if !commuting.is_empty() {
        let [own, other] = ["own", "other"].map(|side| pair(&commuting, side));
        terms.push(Term {
            same: quote!(__rt::Pair::same(#own, #other)),
            feed: quote!(__hasher.pair(#own);),
            is_edge: true,
        });
    }
    terms
}

fn compared<'a>(record: &'a Record) -> impl Iterator<Item = &'a Field<'a>> {
    record.fields.iter().filter(|field| field.is_compared())
}

fn pair(fields: &[&Field], side: &str) -> TokenStream {
    if let [array] = fields {
        let ty = array.ty();
        let binding = array.binding(side);
        return quote!(<#ty as __rt::Operands>::pair(#binding));
    }
    let operands = fields.iter().map(|field| {
        let ty = field.ty();
        let binding = field.binding(side);
        quote!(<#ty as __rt::Operand>::operand(#binding))
    });
    quote!(__rt::Pair::new(#(#operands),*))
}

fn field_term(item: &Item, field: &Field) -> Term {
    let ty = field.ty();
    let [own, other] = ["own", "other"].map(|side| field.binding(side));
    match field.kind {
        Kind::Data => {
            let comparison = numbering(item, field);
            Term {
                same: quote!(#comparison.holds(#own, #other)),
                feed: quote!(#comparison.feed(#own, __hasher);),
                is_edge: false,
            }
        }
        Kind::Nested => Term {
            same: quote!(<#ty as __rt::NumberedNested>::same(#own, #other)),
            feed: quote!(<#ty as __rt::NumberedNested>::feed(#own, __hasher);),
            is_edge: false,
        },
        _ => {
            let edge = as_edge(ty);
            Term {
                same: quote!(#edge::__same(#own, #other)),
                feed: quote!(#edge::__feed(#own, __hasher);),
                is_edge: true,
            }
        }
    }
}

/// The body of a method that compares `self` with `__other`.
pub fn same(item: &Item) -> TokenStream {
    let arms = item.records.iter().map(|record| {
        let [ours, theirs] = ["own", "other"].map(|side| record.pattern(side, compared(record)));
        let test = all_same(&terms(item, record));
        quote!((#ours, #theirs) => #test,)
    });
    let otherwise = (item.records.len() != 1).then(|| quote!(_ => false));
    quote!(match (self, __other) { #(#arms)* #otherwise })
}

/// The edges come first, and are joined by `&`. A twin is sought among nodes that share some input,
/// so a branch on each input would often be mispredicted.
fn all_same(terms: &[Term]) -> TokenStream {
    if terms.is_empty() {
        return quote!(true);
    }
    let edges = terms.iter().filter(|it| it.is_edge).map(|it| &it.same);
    let others = terms.iter().filter(|it| !it.is_edge).map(|it| &it.same);
    let all_edges = quote!(#(#edges)&*);
    let tests = std::iter::once(&all_edges).chain(others);
    let tests = tests.filter(|test| !test.is_empty());
    quote!(#(#tests)&&*)
}

/// The body of a method that feeds `self` to `__hasher`.
pub fn feed(item: &Item) -> TokenStream {
    if item.records.is_empty() {
        return quote!();
    }
    let arms = item.records.iter().enumerate().map(|(index, record)| {
        let pattern = record.pattern("own", compared(record));
        let index = Literal::usize_unsuffixed(index);
        let variant = item.is_enum().then(|| quote!(__hasher.number(#index);));
        let calls = terms(item, record).into_iter().map(|term| term.feed);
        quote!(#pattern => { #variant #(#calls)* })
    });
    quote!(match self { #(#arms)* })
}
