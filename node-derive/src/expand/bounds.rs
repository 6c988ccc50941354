//! The bounds that a generic type's impls need. They are on its fields' types, not on its
//! parameters, so a parameter that is only in a `PhantomData` or an `Id` needs none.

use syn::{Generics, parse_quote};

use crate::attr::Kind;
use crate::model::{Derive, Field, Item};
use crate::types;

/// For the impls that the type always has.
pub fn general(item: &Item) -> Generics {
    let own = &item.input.generics;
    let mut generics = own.clone();
    if !item.is_generic() {
        return generics;
    }
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    for parameter in own.type_params() {
        let ident = &parameter.ident;
        bounds.push(parse_quote!(#ident: 'static));
    }
    for field in boundable_fields(item) {
        let ty = field.ty();
        bounds.push(match field.kind {
            Kind::Data if field.is_skipped() => parse_quote!(#ty: __rt::Skipped),
            Kind::Data => parse_quote!(#ty: __rt::Data),
            Kind::Nested => parse_quote!(#ty: __rt::Nested),
            _ => parse_quote!(#ty: __rt::EdgeField),
        });
    }
    // A class's descriptor promises these. A type with edges has them only where they hold.
    if item.derive == Derive::Node && item.options.value_number.is_some() {
        generics = numbered(item, &generics);
    }
    if item.derive == Derive::Node && item.options.persist.is_some() {
        generics = saved(item, &generics);
    }
    generics
}

/// Adds what value numbering needs.
pub fn numbered(item: &Item, general: &Generics) -> Generics {
    let mut generics = general.clone();
    for field in boundable_fields(item).filter(|field| field.is_compared()) {
        let ty = field.ty();
        let bound = match field.kind {
            Kind::Data => parse_quote!(#ty: __rt::Numbered),
            Kind::Nested => parse_quote!(#ty: __rt::NumberedNested),
            _ => continue,
        };
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

/// Adds what saving needs.
pub fn saved(item: &Item, general: &Generics) -> Generics {
    let mut generics = general.clone();
    for field in boundable_fields(item).filter(|field| !field.is_skipped()) {
        let ty = field.ty();
        let bound = match field.kind {
            Kind::Data => parse_quote!(#ty: __rt::Saved),
            Kind::Nested => parse_quote!(#ty: __rt::SavedNested),
            _ => continue,
        };
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

/// The fields that depend on a parameter, but for those whose bound would lead back to the type.
fn boundable_fields<'a>(item: &'a Item) -> impl Iterator<Item = &'a Field<'a>> {
    let is_safe = |field: &Field| match field.kind {
        Kind::Data => true,
        Kind::Nested => !item.is_inside(field),
        _ => types::is_safe_to_bound(field.ty(), &item.input.generics),
    };
    let fields = item.fields();
    fields.filter(move |field| item.is_parameterised(field) && is_safe(field))
}
