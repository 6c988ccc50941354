//! The descriptors of fields.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Visibility;

use super::{as_edge, as_nested, pointing_at};
use crate::attr::{self, Kind};
use crate::model::{Field, Record};

/// A `&'static [Field]` for the record with this index. A stub has no record.
pub fn fields(record: Option<&Record>, index: usize) -> TokenStream {
    let index = Literal::usize_unsuffixed(index);
    let fields = record.iter().flat_map(|record| &record.fields).map(field);
    quote!(&const { __rt::lay_out::<Self, _>(#index, [#(#fields),*]) })
}

fn field(field: &Field) -> TokenStream {
    let name = &field.name;
    let doc = attr::doc(&field.syntax.attrs);
    let ty = field.ty();
    let edge = as_edge(ty);
    let nested = as_nested(ty);
    let span = pointing_at(ty);
    let new = |kind, ty| {
        let kind = quote_spanned!(span=> __rt::FieldKind::#kind);
        quote_spanned!(span=> __rt::Field::__new(#name, #doc, #kind, #ty))
    };
    let mut tokens = match field.kind {
        Kind::Input => new(quote!(Input), quote!(#edge::__TYPE)),
        Kind::Successor => new(quote!(Successor), quote!(#edge::__TYPE)),
        Kind::Child => new(quote!(Child), quote!(#edge::__TYPE)),
        Kind::Nested => new(quote!(Nested), quote!(#nested::TYPE)),
        Kind::Data => quote!(__rt::Field::__data::<#ty>(#name, #doc)),
    };
    if field.attribute.is_none() {
        tokens.extend(quote!(.__unmarked::<#ty>(__rt::Probe::<#ty>::__IS_UNPIN)));
    }
    if field.options.required.is_some() {
        tokens.extend(quote!(.__required()));
    }
    if let Some((_, kind)) = field.options.input_kinds.first() {
        tokens.extend(quote!(.__carrying(#kind)));
    }
    if field.is_skipped() {
        tokens.extend(quote!(.__skipped()));
    } else if !field.is_compared() {
        tokens.extend(quote!(.__not_compared()));
    }
    tokens
}

/// The field's own, but marked as generated. Otherwise an unused key of a struct that a
/// `macro_rules!` declares would be reported as dead code.
pub fn key_visibility(field: &Field) -> TokenStream {
    let mut visibility = field.syntax.vis.clone();
    match &mut visibility {
        Visibility::Public(keyword) => keyword.span = Span::call_site(),
        Visibility::Restricted(restricted) => restricted.pub_token.span = Span::call_site(),
        Visibility::Inherited => {}
    }
    quote!(#visibility)
}

/// The doc comment of an edge field's constant.
pub fn key_doc(field: &Field) -> String {
    format!(
        "The key of the {} `{}`.",
        field.kind.attribute(),
        field.name
    )
}
