//! `#[interface]`: lets `dyn Trait` be a view of a node, and dispatches methods that take an id.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    FnArg, GenericArgument, ItemTrait, PathArguments, Signature, TraitItem, TraitItemFn, Type,
    parse_quote,
};

use crate::errors::Errors;
use crate::options::Options;
use crate::{attr, types};

pub fn expand(keys: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut options = Options::default();
    options.read("interface", keys, &mut errors);
    let Ok(mut interface) = syn::parse2::<ItemTrait>(item.clone()) else {
        errors.at(
            item.clone().into_iter().next(),
            "`#[interface]` belongs on a trait",
        );
        return errors.prepend_to(item);
    };
    let runtime = options.runtime();
    let private = quote!(#runtime::__private);

    // As a supertrait, `Implements` both allows the upcast and makes a class that forgets the other interface an error.
    for other in &options.implements {
        interface.colon_token.get_or_insert_default();
        interface
            .supertraits
            .push(parse_quote!(#private::Implements<dyn #other>));
    }
    let Some(methods) = id_methods(&mut interface, &private, &mut errors) else {
        return errors.prepend_to(interface.into_token_stream());
    };
    let mut generics = interface.generics.clone();
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(parse_quote!('static)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let ident = interface.ident.clone();
    let name = ident.unraw().to_string();
    let allow = attr::allow_deprecated(interface.attrs.iter());
    let dispatch =
        (!methods.is_empty()).then(|| dispatch(&mut interface, &generics, &methods, &private));
    errors.prepend_to(quote! {
        #interface
        #dispatch
        #allow
        #[automatically_derived]
        impl #parameters #private::Interface for dyn #ident #arguments #bounds {}
        #allow
        #[automatically_derived]
        impl #parameters #private::View for dyn #ident #arguments #bounds {
            fn __name() -> &'static #private::str { #name }
            #[inline]
            fn __accepts(__class: &#private::NodeClass) -> #private::bool {
                #private::has_interface::<Self>(__class)
            }
            #[inline]
            fn __view(__place: #private::Place<'_>) -> #private::Option<&Self> {
                #private::view_interface::<Self>(__place)
            }
        }
    })
}

/// Finds the methods that take `Id<Self>` first and keeps them out of the vtable.
/// Returns nothing if `dyn Trait` cannot be named.
fn id_methods(
    interface: &mut ItemTrait,
    private: &TokenStream,
    errors: &mut Errors,
) -> Option<Vec<TraitItemFn>> {
    let mut is_nameable = true;
    for lifetime in interface.generics.lifetimes() {
        errors.at(
            lifetime,
            "an interface cannot have a lifetime parameter; put it on the methods",
        );
        is_nameable = false;
    }
    let mut methods = Vec::new();
    for item in &mut interface.items {
        match item {
            TraitItem::Type(syn::TraitItemType { ident, .. })
            | TraitItem::Const(syn::TraitItemConst { ident, .. }) => {
                errors.at(ident, "an interface is used as `dyn Trait`, so it has only methods; make this a method");
                is_nameable = false;
            }
            TraitItem::Fn(method) if method.sig.inputs.first().is_some_and(is_own_id) => {
                if method
                    .sig
                    .inputs
                    .iter()
                    .nth(1)
                    .is_none_or(|graph| !is_reference(graph))
                {
                    errors.at(
                        &method.sig.ident,
                        "after `Id<Self>` comes the graph; add `graph: &mut Graph`",
                    );
                } else if !is_dispatchable(&method.sig) {
                    let message = "a method that takes `Id<Self>` cannot be async or generic; take a `&dyn` or a `fn`";
                    errors.at(&method.sig.ident, message);
                } else if mentions_self_again(&method.sig) {
                    let message = "the caller does not know the class, so `Self` can only be in the first argument; use `NodeId` or `Id<dyn Trait>`";
                    errors.at(&method.sig.ident, message);
                } else {
                    methods.push(method.clone());
                }
                method
                    .sig
                    .generics
                    .make_where_clause()
                    .predicates
                    .push(parse_quote!(Self: #private::Node));
            }
            _ => {}
        }
    }
    is_nameable.then_some(methods)
}

fn argument_type(argument: &FnArg) -> Option<&Type> {
    let FnArg::Typed(argument) = argument else {
        return None;
    };
    let mut ty = &*argument.ty;
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    Some(ty)
}

fn is_own_id(argument: &FnArg) -> bool {
    let Some(Type::Path(ty)) = argument_type(argument) else {
        return false;
    };
    let Some(PathArguments::AngleBracketed(list)) =
        ty.path.segments.last().map(|last| &last.arguments)
    else {
        return false;
    };
    matches!(list.args.first(), Some(GenericArgument::Type(Type::Path(it))) if it.path.is_ident("Self"))
}

fn is_reference(argument: &FnArg) -> bool {
    matches!(argument_type(argument), Some(Type::Reference(_)))
}

fn mentions_self_again(Signature { inputs, output, .. }: &Signature) -> bool {
    let others = inputs.iter().skip(1);
    types::mentions(quote!(#(#others)* #output), &|name| name == "Self")
}

fn is_dispatchable(signature: &Signature) -> bool {
    let takes_impl = signature
        .inputs
        .iter()
        .any(|it| matches!(argument_type(it), Some(Type::ImplTrait(_))));
    let generics = &signature.generics;
    signature.asyncness.is_none()
        && !takes_impl
        && generics.params.len() == generics.lifetimes().count()
}

/// A hidden supertrait gives each method's function pointer from a `&dyn Trait`. The pointer does not borrow the
/// graph, so the call that follows may take it mutably.
fn dispatch(
    interface: &mut ItemTrait,
    generics: &syn::Generics,
    methods: &[TraitItemFn],
    private: &TokenStream,
) -> TokenStream {
    let ItemTrait { vis, ident, .. } = interface.clone();
    let (table, public) = (
        format_ident!("__{}Methods", ident),
        format_ident!("{}Dispatch", ident),
    );
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (own_parameters, _, own_bounds) = interface.generics.split_for_impl();
    let table_head = quote!(#table #own_parameters #own_bounds);
    let mut blanket = interface.generics.clone();
    blanket
        .params
        .push(parse_quote!(__N: #ident #arguments + #private::Node));
    let (blanket_parameters, _, blanket_bounds) = blanket.split_for_impl();
    interface.colon_token.get_or_insert_default();
    interface.supertraits.push(parse_quote!(#table #arguments));

    let [mut getters, mut getter_bodies, mut calls, mut call_bodies] = [const { Vec::new() }; 4];
    for method in methods {
        let Signature {
            ident: name,
            inputs,
            output,
            generics,
            ..
        } = &method.sig;
        let getter = format_ident!("__{}_of_{}", name, ident.unraw().to_string().to_lowercase());
        let types: Vec<_> = inputs.iter().skip(1).filter_map(argument_type).collect();
        let names: Vec<_> = inputs
            .iter()
            .skip(1)
            .enumerate()
            .map(argument_name)
            .collect();
        let graph = &names[0];
        let lifetimes = generics.lifetimes().map(|it| &it.lifetime);
        let pointer = quote!(for<#(#lifetimes),*> fn(#private::NodeId, #(#types),*) #output);
        let cfgs: Vec<_> = method
            .attrs
            .iter()
            .filter(|it| it.path().is_ident("cfg"))
            .collect();
        let call = quote!(fn #name #generics(self, #(#names: #types),*) #output);
        let doc =
            format!("Calls [`{ident}::{name}`] on the node's class. Panics if the node is dead.");

        getters.push(quote!(#(#cfgs)* fn #getter(&self) -> #pointer;));
        getter_bodies.push(quote! {
            #(#cfgs)*
            fn #getter(&self) -> #pointer {
                |__id, #(#names),*| <__N as #ident #arguments>::#name(#private::typed(__id), #(#names),*)
            }
        });
        calls.push(quote!(#(#cfgs)* #[doc = #doc] #call;));
        call_bodies.push(quote! {
            #(#cfgs)*
            #[inline]
            #call {
                let __method = #graph[self].#getter();
                __method(#private::NodeId::from(self), #(#names),*)
            }
        });
    }
    let doc =
        format!("The methods of [`{ident}`] that take an id, callable on an `Id<dyn {ident}>`.");
    let allow = attr::allow_deprecated(
        interface
            .attrs
            .iter()
            .chain(methods.iter().flat_map(|it| &it.attrs)),
    );
    quote! {
        #[doc(hidden)]
        #vis trait #table_head { #(#getters)* }
        #allow
        #[automatically_derived]
        impl #blanket_parameters #table #arguments for __N #blanket_bounds { #(#getter_bodies)* }
        #[doc = #doc]
        #vis trait #public #parameters #bounds { #(#calls)* }
        #allow
        #[automatically_derived]
        impl #parameters #public #arguments for #private::Id<dyn #ident #arguments> #bounds { #(#call_bodies)* }
    }
}

/// The user's name where there is one, as it shows in the docs.
fn argument_name((position, argument): (usize, &FnArg)) -> syn::Ident {
    match argument {
        FnArg::Typed(syn::PatType { pat, .. }) => match &**pat {
            syn::Pat::Ident(it) if !it.ident.to_string().starts_with('_') => it.ident.clone(),
            _ => format_ident!("argument{position}"),
        },
        FnArg::Receiver(_) => format_ident!("argument{position}"),
    }
}
