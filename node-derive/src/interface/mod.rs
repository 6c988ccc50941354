//! `#[interface]`: lets `dyn Trait` be a view of a node, and dispatches methods that take an id.

mod dispatch;
mod external;
mod methods;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Generics, ItemImpl, ItemTrait, parse_quote};

use self::dispatch::Dispatch;
use crate::attr;
use crate::errors::Errors;
use crate::options::{Options, Site};

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    if let Ok(interface) = syn::parse2::<ItemTrait>(item.clone()) {
        return expand_trait(keys, interface);
    }
    if let Ok(block) = syn::parse2::<ItemImpl>(item.clone())
        && block.trait_.is_some()
    {
        return external::expand(keys, &block);
    }
    let mut errors = Errors::default();
    let first_token = item.clone().into_iter().next();
    let message = "`#[interface]` belongs on a trait, or on an `impl` of one for a class";
    errors.at(first_token, message);
    errors.prepend_to(item)
}

fn expand_trait(keys: TokenStream, mut interface: ItemTrait) -> TokenStream {
    let mut errors = Errors::default();
    let mut options = Options::default();
    options.read(Site::Interface, keys, &mut errors);
    let runtime = options.runtime();
    let rt = quote!(#runtime::__private);

    // As a supertrait, `Implements` both allows the upcast and makes a class that forgets the other
    // interface an error.
    for other in &options.implements {
        add_supertrait(&mut interface, quote!(#rt::Implements<dyn #other>));
    }
    let Some(methods) = methods::bound_id_methods(&mut interface, &rt, &mut errors) else {
        return errors.prepend_to(interface.into_token_stream());
    };
    let mut generics = interface.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!('static));
    }
    let view = view(&interface, &generics, &rt);
    let mut dispatch = TokenStream::new();
    if !methods.is_empty() {
        let builder = Dispatch {
            interface: &interface,
            generics: &generics,
            rt: &rt,
        };
        dispatch = builder.items(&methods);
        let supertrait = builder.supertrait();
        add_supertrait(&mut interface, supertrait);
    }
    errors.prepend_to(quote!(#interface #dispatch #view))
}

fn add_supertrait(interface: &mut ItemTrait, supertrait: TokenStream) {
    interface.colon_token.get_or_insert_default();
    interface.supertraits.push(parse_quote!(#supertrait));
}

fn view(interface: &ItemTrait, generics: &Generics, rt: &TokenStream) -> TokenStream {
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let ident = &interface.ident;
    let name = ident.unraw().to_string();
    let allow = attr::allow_deprecated(interface.attrs.iter());
    // A static cannot be generic.
    let table = generics.params.is_empty().then(|| {
        quote! {
            #[inline]
            fn __table() -> #rt::Option<&'static #rt::CastTable<Self>> {
                static __TABLE: #rt::CastTable<dyn #ident> = #rt::CastTable::empty();
                #rt::Some(&__TABLE)
            }
        }
    });
    quote! {
        #allow
        #[automatically_derived]
        impl #parameters #rt::Interface for dyn #ident #arguments #bounds { #table }
        #allow
        #[automatically_derived]
        impl #parameters #rt::View for dyn #ident #arguments #bounds {
            const __NAME: &'static #rt::str = #name;
            #[inline]
            fn __accepts(__class: &#rt::NodeClass) -> #rt::bool {
                #rt::has_interface::<Self>(__class)
            }
            #[inline]
            fn __is_at(__node: #rt::StructRef<'_>) -> #rt::bool {
                #rt::is_interface_at::<Self>(__node)
            }
            #[inline]
            fn __view(__node: #rt::StructRef<'_>) -> #rt::Option<&Self> {
                #rt::view_interface::<Self>(__node)
            }
        }
    }
}
