//! `#[derive(OneOf)]`: reads a node as a variant of an enum of references.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Data, DataEnum, DeriveInput, Fields, GenericParam, Lifetime, Type};

use crate::errors::Errors;
use crate::options::Site;
use crate::{attr, types};

/// A variant, and the class or interface that it refers to.
struct Choice<'a> {
    variant: &'a Ident,
    view: &'a Type,
}

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let options = attr::item_options(Site::OneOf, &input.attrs, &mut errors);
    let Data::Enum(data) = &input.data else {
        let message = "`OneOf` is for an enum, such as `enum Op<'a> { Add(&'a Add), .. }`";
        errors.at(&input.ident, message);
        return errors.prepend_to(quote!());
    };
    let choices = choices(data, &mut errors);
    let Some(lifetime) = only_lifetime(&input, &mut errors) else {
        return errors.prepend_to(quote!());
    };

    let runtime = options.runtime();
    let ident = &input.ident;
    let on_variants = data.variants.iter().flat_map(|variant| &variant.attrs);
    let allow = attr::allow_deprecated(input.attrs.iter().chain(on_variants));
    let views = choices.iter().map(|choice| choice.view);
    let tests = views.map(|view| quote!(<#view as __rt::View>::__accepts));
    let arms = choices.iter().enumerate().map(|(index, choice)| {
        let index = Literal::usize_unsuffixed(index);
        let Choice { variant, view } = choice;
        quote!(#index => __rt::Some(Self::#variant(<#view as __rt::View>::__view(__node)?)),)
    });
    let variants = choices.iter().map(|choice| choice.variant);
    errors.prepend_to(quote! {
        #allow
        const _: () = {
            use #runtime::__private as __rt;

            // A variant must hold its reference even if nothing reads that, so it is no dead code.
            const _: fn(#ident<'_>) = |__value| {
                #(if let __rt::Some(#ident::#variants(__node)) = __rt::Some(&__value) {
                    let _ = __node;
                })*
            };

            #[automatically_derived]
            impl<#lifetime> __rt::OneOf<#lifetime> for #ident<#lifetime> {
                #[inline]
                fn __view(__node: __rt::StructRef<#lifetime>) -> __rt::Option<Self> {
                    static __TABLE: __rt::VariantTable = __rt::VariantTable::empty();
                    match __rt::variant_at(&__TABLE, &[#(#tests),*], __node)? {
                        #(#arms)*
                        _ => __rt::None,
                    }
                }
            }
        };
    })
}

/// The enum's table is a static, which cannot be generic.
fn only_lifetime<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<&'a Lifetime> {
    let parameters: Vec<_> = input.generics.params.iter().collect();
    if let [GenericParam::Lifetime(only)] = parameters.as_slice() {
        return Some(&only.lifetime);
    }
    let message = "a `OneOf` enum has one lifetime, that of the graph, and no other parameter";
    if parameters.is_empty() {
        errors.at(&input.ident, message);
    } else {
        errors.at(&input.generics, message);
    }
    None
}

fn choices<'a>(data: &'a DataEnum, errors: &mut Errors) -> Vec<Choice<'a>> {
    let text = |view: &Type| view.to_token_stream().to_string();
    let mut choices: Vec<Choice> = Vec::new();
    for syn::Variant { ident, fields, .. } in &data.variants {
        let Some(view) = referent(fields) else {
            let forms = "`(&'a Class)` or `(&'a dyn Interface)`";
            errors.at(ident, format!("a variant holds one reference: {forms}"));
            continue;
        };
        if let Some(twin) = choices.iter().find(|twin| text(twin.view) == text(view)) {
            let message = format!("`{}` already takes these nodes; keep one", twin.variant);
            errors.at(view, message);
        }
        let variant = ident;
        choices.push(Choice { variant, view });
    }
    choices
}

fn referent(fields: &Fields) -> Option<&Type> {
    let Fields::Unnamed(fields) = fields else {
        return None;
    };
    let only = fields
        .unnamed
        .first()
        .filter(|_| fields.unnamed.len() == 1)?;
    match types::ungrouped(&only.ty) {
        Type::Reference(reference) if reference.mutability.is_none() => Some(&reference.elem),
        _ => None,
    }
}
