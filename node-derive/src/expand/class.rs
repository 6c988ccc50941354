//! What only `#[derive(Node)]` emits.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Path};

use super::{descriptor, implement, meaning, parts, pointing_at, skeleton, value};
use crate::attr::{self, Kind};
use crate::model::{Field, Item};

pub fn implementations(item: &Item, generics: &Generics) -> TokenStream {
    let mut hooks = meaning::Hooks::default();
    let descriptor = class_descriptor(item, &mut hooks);
    let copy = parts::copy(item);
    let skeleton = skeleton_method(item);
    let merge = merge_method(item);
    let body = quote! {
        const __CLASS: &'static __rt::NodeClass = &#descriptor;
        #[inline]
        fn __copy(&self) -> Self { #copy }
        #skeleton
        #merge
    };

    let mut tokens = implement(item, generics, Some(quote!(__rt::Node)), body);
    let mut own_items: TokenStream = item.fields().filter_map(key).collect();
    own_items.extend(hooks.0);
    tokens.extend(implement(item, generics, None, own_items));
    if item.options.constant.is_some() {
        let constant = Some(quote!(__rt::Constant));
        tokens.extend(implement(item, generics, constant, quote!()));
    }
    for interface in &item.options.implements {
        tokens.extend(upcast(item, generics, interface));
    }
    if !item.is_generic() {
        let ident = &item.input.ident;
        let class = quote!(<#ident as __rt::Node>::__CLASS);
        tokens.extend(quote!(__rt::inventory::submit!(__rt::RegisteredClass(#class));));
        tokens.extend(nested_checks(item).map(|check| quote!(const _: () = #check;)));
    }
    tokens
}

fn class_descriptor(item: &Item, hooks: &mut meaning::Hooks) -> TokenStream {
    let options = &item.options;
    let name = item.name();
    let doc = attr::doc(&item.input.attrs);
    let fields = descriptor::fields(item.records.first(), 0);
    let interfaces = options.implements.iter().map(|interface| {
        quote_spanned!(interface.span()=> __rt::InterfaceEntry::new::<Self, dyn #interface>())
    });
    // Each inline constant is a body that the compiler must check.
    let interfaces = match options.implements[..] {
        [] => quote!(&[]),
        _ => quote!(&const { [#(#interfaces),*] }),
    };
    let mut tokens = quote! {
        __rt::NodeClass::__new::<Self>(
            #name,
            ::core::module_path!(),
            #doc,
            #fields,
            #interfaces,
        )
    };
    if !item.is_generic() {
        tokens.extend(quote! {
            .__with_cell({
                static CELL: __rt::NumberCell = __rt::NumberCell::unset();
                &CELL
            })
        });
    }
    if options.value_number.is_some() {
        tokens.extend(quote!(.__value_numbered()));
    }
    tokens.extend(meaning::effects(options, hooks));
    tokens.extend(meaning::meaning(item, hooks));
    if options.merge.is_some() {
        tokens.extend(quote!(.__with_merge(__rt::run_merge::<Self>)));
    }
    if let Some(rule) = &options.verify {
        let run = quote_spanned! {rule.span()=>
            |__graph, __id| __rt::run_rule::<Self>(#rule, __graph, __id)
        };
        tokens.extend(quote!(.__with_rule(#run)));
    }
    if options.persist.is_some() && !item.is_stub {
        tokens.extend(quote!(.__persistent::<Self>()));
    }
    tokens
}

fn skeleton_method(item: &Item) -> TokenStream {
    if item.fields().all(|field| field.kind == Kind::Data) {
        return quote!();
    }
    let skeleton = skeleton::of(item.fields(), |field| {
        let member = &field.member;
        quote!(&self.#member)
    });
    quote! {
        #[inline]
        fn __skeleton(&self) -> impl __rt::Skeleton { #skeleton }
    }
}

/// Two methods of `Parts`.
pub fn value_numbering(item: &Item) -> TokenStream {
    if item.options.value_number.is_none() {
        return quote!();
    }
    let same = value::same(item);
    let feed = value::feed(item);
    // A generic class can only be checked once its arguments are known.
    let checks = nested_checks(item).filter(|_| item.is_generic());
    quote! {
        fn __same_value(&self, __other: &dyn __rt::Any) -> __rt::bool {
            #(const { #checks };)*
            let __rt::Some(__other) = __other.downcast_ref::<Self>() else { return false };
            #same
        }
        fn __hash_value(&self, __hasher: &mut __rt::NodeHasher) { #feed }
    }
}

fn merge_method(item: &Item) -> Option<TokenStream> {
    item.options.value_number.as_ref()?;
    let (_, hook) = item.options.merge.as_ref()?;
    let hook = quote_spanned!(pointing_at(hook)=> __rt::merge_hook::<Self>(#hook));
    Some(quote!(fn __merge(&mut self, __gone: &Self) { #hook(self, __gone) }))
}

/// Constant expressions that fail if an `#[edges]` field cannot be numbered, and must be.
fn nested_checks(item: &Item) -> impl Iterator<Item = TokenStream> {
    let is_numbered = item.options.value_number.is_some();
    let nested = item.fields().filter(|field| field.kind == Kind::Nested);
    nested.filter(move |_| is_numbered).map(|field| {
        let ty = field.ty();
        quote_spanned!(pointing_at(ty)=> __rt::refuse(<#ty as __rt::NumberedNested>::OBSTACLE))
    })
}

fn key(field: &Field) -> Option<TokenStream> {
    let key = field.key.as_ref()?;
    let index = field.index_literal();
    let vis = descriptor::key_visibility(field);
    let ty = field.ty();
    let doc = descriptor::key_doc(field);
    Some(quote!(#[doc = #doc] #vis const #key: __rt::Key<Self, #ty> = __rt::Key::__new(#index);))
}

fn upcast(item: &Item, generics: &Generics, interface: &Path) -> TokenStream {
    // If the class lacks the trait, the error then points at the trait's name.
    let node = quote_spanned!(interface.span()=> __node);
    let body = quote!(fn __upcast(#node: &Self) -> &(dyn #interface + 'static) { #node });
    implement(
        item,
        generics,
        Some(quote!(__rt::Implements<dyn #interface>)),
        body,
    )
}
