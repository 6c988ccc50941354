//! Finds and checks the methods of an interface that take an id in place of `&self`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    FnArg, GenericArgument, ItemTrait, PathArguments, Signature, TraitItem, TraitItemFn, Type,
    parse_quote,
};

use crate::errors::Errors;
use crate::types;

const ONLY_METHODS: &str =
    "an interface is used as `dyn Trait`, so it has only methods; make this a method";

/// Returns the methods that take `Id<Self>` first, and keeps them out of the vtable. Returns
/// nothing if `dyn Trait` cannot be named.
pub fn bound_id_methods(
    interface: &mut ItemTrait,
    rt: &TokenStream,
    errors: &mut Errors,
) -> Option<Vec<TraitItemFn>> {
    let mut is_nameable = true;
    for lifetime in interface.generics.lifetimes() {
        let message = "an interface cannot have a lifetime parameter; put it on the methods";
        errors.at(lifetime, message);
        is_nameable = false;
    }
    let mut methods = Vec::new();
    for item in &mut interface.items {
        match item {
            TraitItem::Type(syn::TraitItemType { ident, .. })
            | TraitItem::Const(syn::TraitItemConst { ident, .. }) => {
                errors.at(ident, ONLY_METHODS);
                is_nameable = false;
            }
            TraitItem::Fn(method) if takes_own_id(&method.sig) => {
                match complaint(&method.sig) {
                    Some(message) => errors.at(&method.sig.ident, message),
                    None => methods.push(method.clone()),
                }
                let bounds = &mut method.sig.generics.make_where_clause().predicates;
                bounds.push(parse_quote!(Self: #rt::Node));
            }
            _ => {}
        }
    }
    is_nameable.then_some(methods)
}

/// Why the method cannot be called through a function pointer.
fn complaint(signature: &Signature) -> Option<&'static str> {
    if graph_type(signature).is_none() {
        Some("after `Id<Self>` comes the graph; add `graph: &mut Graph`")
    } else if signature.asyncness.is_some() || is_generic(signature) {
        Some("a method that takes `Id<Self>` cannot be async or generic; take a `&dyn` or a `fn`")
    } else if mentions_self_again(signature) {
        Some(
            "the caller does not know the class, so `Self` can only be in the first argument; \
             use `NodeId` or `Id<dyn Trait>`",
        )
    } else {
        None
    }
}

pub fn argument_type(argument: &FnArg) -> Option<&Type> {
    match argument {
        FnArg::Typed(argument) => Some(types::ungrouped(&argument.ty)),
        FnArg::Receiver(_) => None,
    }
}

/// What the second argument refers to: the graph, or something that is indexed as it is.
pub fn graph_type(signature: &Signature) -> Option<&Type> {
    match argument_type(signature.inputs.iter().nth(1)?)? {
        Type::Reference(reference) => Some(&reference.elem),
        _ => None,
    }
}

/// `Id` may be imported under another name, so any `Name<Self>` counts if a reference follows.
fn takes_own_id(signature: &Signature) -> bool {
    if let Some(Type::Path(ty)) = signature.inputs.first().and_then(argument_type)
        && let Some(last) = ty.path.segments.last()
        && let PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(GenericArgument::Type(Type::Path(first))) = list.args.first()
        && first.path.is_ident("Self")
    {
        return last.ident == "Id" || graph_type(signature).is_some();
    }
    false
}

fn mentions_self_again(Signature { inputs, output, .. }: &Signature) -> bool {
    let others = inputs.iter().skip(1);
    types::mentions(quote!(#(#others)* #output), &|name| name == "Self")
}

/// Lifetimes do not count.
fn is_generic(signature: &Signature) -> bool {
    let Signature {
        inputs,
        output,
        generics,
        ..
    } = signature;
    let has_impl_trait = types::mentions(quote!(#inputs #output), &|name| name == "impl");
    has_impl_trait || generics.params.len() > generics.lifetimes().count()
}
