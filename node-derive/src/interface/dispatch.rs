//! Makes the methods that take `Id<Self>` callable on an `Id<dyn Trait>`.
//!
//! A hidden supertrait gives each method's function pointer from a `&dyn Trait`. The pointer does
//! not borrow the graph, so the call that follows may take it mutably. Each method keeps the
//! pointers in a static table by class, so that after the first call it needs no `&dyn Trait`. It
//! needs one each time if the interface is generic, or if it takes another type than `Graph`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Generics, ItemTrait, Pat, Signature, TraitItemFn, parse_quote};

use super::methods::{argument_type, graph_type};
use crate::{attr, types};

pub struct Dispatch<'a> {
    pub interface: &'a ItemTrait,
    /// The interface's, with `'static` bounds.
    pub generics: &'a Generics,
    /// The path of the runtime's hidden module.
    pub rt: &'a TokenStream,
}

/// The members of the two traits and of their impls, for all methods.
#[derive(Default)]
struct Members {
    getters: TokenStream,
    getter_bodies: TokenStream,
    calls: TokenStream,
    call_bodies: TokenStream,
}

impl Dispatch<'_> {
    fn hidden_name(&self) -> Ident {
        format_ident!("__{}Methods", self.interface.ident)
    }

    /// What the interface must have as a supertrait.
    pub fn supertrait(&self) -> TokenStream {
        let hidden = self.hidden_name();
        let (_, arguments, _) = self.generics.split_for_impl();
        quote!(#hidden #arguments)
    }

    /// The hidden trait and the public one, each with its impl.
    pub fn items(&self, methods: &[TraitItemFn]) -> TokenStream {
        let mut members = Members::default();
        for method in methods {
            self.add_method(method, &mut members);
        }
        let Members {
            getters,
            getter_bodies,
            calls,
            call_bodies,
        } = members;

        let rt = self.rt;
        let ItemTrait { vis, ident, .. } = self.interface;
        let hidden = self.hidden_name();
        let public = format_ident!("{}Dispatch", ident);
        let generics = without_bounds_on_self(self.generics);
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let (own_parameters, _, own_bounds) = self.interface.generics.split_for_impl();
        let mut blanket = self.interface.generics.clone();
        let any_class = parse_quote!(__N: #ident #arguments + #rt::Node);
        blanket.params.push(any_class);
        let (blanket_parameters, _, blanket_bounds) = blanket.split_for_impl();
        let doc = format!(
            "The methods of [`{ident}`] that take an id, callable on an `Id<dyn {ident}>`."
        );
        let on_methods = methods.iter().flat_map(|method| &method.attrs);
        let allow = attr::allow_deprecated(self.interface.attrs.iter().chain(on_methods));
        quote! {
            #[doc(hidden)]
            #vis trait #hidden #own_parameters #own_bounds { #getters }
            #allow
            #[automatically_derived]
            impl #blanket_parameters #hidden #arguments for __N #blanket_bounds { #getter_bodies }
            #[doc = #doc]
            #vis trait #public #parameters #bounds { #calls }
            #allow
            #[automatically_derived]
            impl #parameters #public #arguments for #rt::Id<dyn #ident #arguments> #bounds {
                #call_bodies
            }
        }
    }

    fn add_method(&self, method: &TraitItemFn, members: &mut Members) {
        let rt = self.rt;
        let interface = &self.interface.ident;
        let (_, arguments, _) = self.generics.split_for_impl();
        let Signature {
            ident: name,
            inputs,
            output,
            generics,
            ..
        } = &method.sig;
        let lowercase = interface.unraw().to_string().to_lowercase();
        // With the span of `name`, a method `type_` would get a lint for a name that is ours.
        let getter = format_ident!("__{}_of_{}", name, lowercase, span = Span::call_site());
        let others = inputs.iter().skip(1);
        let types: Vec<_> = others.clone().filter_map(argument_type).collect();
        let names: Vec<_> = others.enumerate().map(argument_name).collect();
        let lifetimes = generics.lifetimes().map(|it| &it.lifetime);
        let pointer = quote!(for<#(#lifetimes),*> fn(#rt::NodeId, #(#types),*) #output);
        let cfgs = method.attrs.iter().filter(|it| it.path().is_ident("cfg"));
        let cfgs = quote!(#(#cfgs)*);

        members
            .getters
            .extend(quote!(#cfgs fn #getter(&self) -> #pointer;));
        members.getter_bodies.extend(quote! {
            #cfgs
            fn #getter(&self) -> #pointer {
                |__id, #(#names),*| {
                    <__N as #interface #arguments>::#name(#rt::typed(__id), #(#names),*)
                }
            }
        });

        let call = quote!(fn #name #generics(self, #(#names: #types),*) #output);
        let doc = format!(
            "Calls [`{interface}::{name}`] on the node's class. Panics if the node is dead, or \
             has been morphed into a class that lacks the interface."
        );
        let look_up = self.look_up(&method.sig, &names[0], &getter, &pointer);
        members.calls.extend(quote!(#cfgs #[doc = #doc] #call;));
        members.call_bodies.extend(quote! {
            #cfgs
            #[inline]
            #[track_caller]
            #call {
                let __method = #look_up;
                __method(#rt::NodeId::from(self), #(#names),*)
            }
        });
    }

    /// An expression for the function pointer.
    fn look_up(
        &self,
        signature: &Signature,
        graph: &Ident,
        getter: &Ident,
        pointer: &TokenStream,
    ) -> TokenStream {
        let rt = self.rt;
        // A static cannot be generic.
        if !self.generics.params.is_empty() {
            return quote!(#graph[self].#getter());
        }
        let graph_type = graph_type(signature);
        quote! {{
            use #rt::fallbacks::*;
            static __TABLE: #rt::ClassTable<#pointer> = #rt::ClassTable::empty();
            #rt::Probe::<#graph_type>::NEW.method(&__TABLE, #graph, self, move |__graph| {
                __graph[self].#getter()
            })
        }}
    }
}

/// `where Self: Other` names a supertrait of the interface, which an id does not have.
fn without_bounds_on_self(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    if let Some(clause) = &mut generics.where_clause {
        let predicates = std::mem::take(&mut clause.predicates).into_iter();
        let others = predicates.filter(|it| !types::mentions(it, &|name| name == "Self"));
        clause.predicates = others.collect();
    }
    generics
}

/// The user's name where there is one, as it shows in the docs.
fn argument_name((position, argument): (usize, &FnArg)) -> Ident {
    if let FnArg::Typed(argument) = argument
        && let Pat::Ident(pattern) = &*argument.pat
        && !pattern.ident.to_string().starts_with('_')
    {
        return pattern.ident.clone();
    }
    format_ident!("__argument{position}")
}
