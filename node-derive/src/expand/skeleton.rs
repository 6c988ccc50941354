//! The fields of a value that hold edges, as one expression.

use proc_macro2::TokenStream;
use quote::quote;

use crate::attr::Kind;
use crate::model::Field;

/// `reference` gives an expression that refers to a field.
pub fn of<'a>(
    fields: impl IntoIterator<Item = &'a Field<'a>>,
    reference: impl Fn(&Field) -> TokenStream,
) -> TokenStream {
    let mut bones = Vec::new();
    for field in fields {
        let value = reference(field);
        let index = field.index_literal();
        let ty = field.ty();
        let probe = quote!(__rt::Probe::<#ty>::NEW);
        let bone = |kind| quote!(#probe.bone::<{ __rt::#kind }, #index>(#value));
        bones.push(match field.kind {
            Kind::Data => continue,
            Kind::Nested => quote!(#probe.limb::<#index>(#value)),
            Kind::Input => bone(quote!(INPUT)),
            Kind::Successor => bone(quote!(SUCCESSOR)),
            Kind::Child => bone(quote!(CHILD)),
        });
    }
    paired(&bones)
}

/// By halves, so that many fields do not meet the compiler's limit on depth.
fn paired(bones: &[TokenStream]) -> TokenStream {
    match bones {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (front, back) = bones.split_at(bones.len() / 2);
            let [front, back] = [front, back].map(paired);
            quote!((#front, #back))
        }
    }
}
