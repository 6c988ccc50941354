//! Emits a class: data and calls into the runtime, no logic.
//!
//! Every use of a field's type is written `<Type as Trait>::..` with the type's own span. A wrong type then raises
//! the same diagnostic each time, and rustc shows it once.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, parse_quote};

use crate::attr::{self, Kind};
use crate::model::{Class, Field};
use crate::types;

pub fn class(class: &Class) -> TokenStream {
    let Class { input, runtime, .. } = class;
    let ident = &input.ident;
    let generics = bounded_generics(class);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let field_attributes = class.fields.iter().flat_map(|field| &field.syntax.attrs);
    let allow = attr::allow_deprecated(input.attrs.iter().chain(field_attributes));

    let descriptor = descriptor(class);
    let methods = if class.is_stub {
        quote!(
            fn __copy(&self) -> Self {
                ::core::unreachable!()
            }
        )
    } else {
        [
            edge_visitors(class),
            data_access(class),
            copy(class),
            comparison(class),
        ]
        .into_iter()
        .collect()
    };
    let keys: Vec<_> = class.edges().filter_map(key).collect();
    let keys = (!keys.is_empty())
        .then(|| quote!(impl #parameters #ident #arguments #bounds { #(#keys)* }));
    let interfaces = class.options.implements.iter().map(|interface| {
        let this = quote_spanned!(interface.span()=> __node);
        quote! {
            #[automatically_derived]
            impl #parameters __rt::Implements<dyn #interface> for #ident #arguments #bounds {
                fn __upcast(#this: &Self) -> &(dyn #interface + 'static) { #this }
            }
        }
    });
    let persistence = class.options.persist.as_ref().filter(|_| !class.is_stub).map(|key| {
        let methods = persistence(class);
        quote_spanned!(key.span()=> __rt::if_persist!(impl #parameters __rt::Persist for #ident #arguments #bounds { #methods });)
    });
    let registration = input
        .generics
        .params
        .is_empty()
        .then(|| quote!(__rt::inventory::submit!(__rt::RegisteredClass(<#ident as __rt::Node>::__CLASS));));

    quote! {
        #allow
        const _: () = {
            use #runtime::__private::{self as __rt, fallbacks::*};

            #[automatically_derived]
            impl #parameters __rt::Node for #ident #arguments #bounds {
                const __CLASS: &'static __rt::NodeClass = &#descriptor;
                #methods
            }
            #keys
            #(#interfaces)*
            #persistence
            #registration
        };
    }
}

fn bounded_generics(class: &Class) -> Generics {
    let own = &class.input.generics;
    let mut generics = own.clone();
    if own.params.is_empty() {
        return generics;
    }
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    for ident in own.type_params().map(|parameter| &parameter.ident) {
        bounds.push(parse_quote!(#ident: 'static));
    }
    for ty in class.edges().map(|field| &field.syntax.ty) {
        if types::mentions_parameter(ty, own) && types::is_safe_to_bound(ty, own) {
            bounds.push(parse_quote!(#ty: __rt::EdgeField));
        }
    }
    for field in class.fields.iter().filter(|field| field.kind == Kind::Data) {
        let ty = &field.syntax.ty;
        if !types::mentions_parameter(ty, own) {
            continue;
        }
        if field.options.skip.is_some() {
            bounds.push(parse_quote!(#ty: __rt::Skipped));
            continue;
        }
        bounds.push(parse_quote!(#ty: __rt::Data));
        if class.options.value_number.is_some() && field.options.no_compare.is_none() {
            bounds.push(parse_quote!(#ty: __rt::Numbered));
        }
        if class.options.persist.is_some() {
            bounds.push(parse_quote!(#ty: __rt::Saved));
        }
    }
    generics
}

fn descriptor(class: &Class) -> TokenStream {
    let (name, doc) = (class.name(), attr::doc(&class.input.attrs));
    let fields = class
        .fields
        .iter()
        .filter(|_| !class.is_stub)
        .map(field_descriptor);
    let interfaces = class
        .options
        .implements
        .iter()
        .map(|interface| quote_spanned!(interface.span()=> __rt::interface_entry::<Self, dyn #interface>()));
    let value_number = class
        .options
        .value_number
        .as_ref()
        .map(|_| quote!(.__value_numbered()));
    let verify = class.options.verify.as_ref().map(|rule| {
        let run = quote_spanned!(rule.span()=> __rt::run_rule::<Self>(#rule, __graph, __id));
        let parameters = quote_spanned!(rule.span()=> |__graph, __id|);
        quote!(.__with_rule(#parameters #run))
    });
    let persist = class
        .options
        .persist
        .as_ref()
        .filter(|_| !class.is_stub)
        .map(|_| quote!(.__persistent::<Self>()));
    quote! {
        __rt::NodeClass::__new::<Self>(
            #name,
            ::core::module_path!(),
            #doc,
            &const { __rt::lay_out::<Self, _>([#(#fields),*]) },
            &const { [#(#interfaces),*] },
        ) #value_number #verify #persist
    }
}

fn field_descriptor(field: &Field) -> TokenStream {
    let (name, doc, ty) = (
        &field.name,
        attr::doc(&field.syntax.attrs),
        &field.syntax.ty,
    );
    let Field { options, .. } = field;
    if field.kind == Kind::Data {
        let (skipped, compared) = (
            options.skip.is_some(),
            options.skip.is_none() && options.no_compare.is_none(),
        );
        return quote!(__rt::Field::__data::<#ty>(#name, #doc, #skipped, #compared));
    }
    let (kind, required, edge) = (kind(field), options.required.is_some(), as_edge(field));
    quote!(__rt::Field::__edge(#name, #doc, #kind, #required, #edge::__SHAPE))
}

fn kind(field: &Field) -> TokenStream {
    match field.kind {
        Kind::Input => quote!(__rt::FieldKind::Input),
        Kind::Successor => quote!(__rt::FieldKind::Successor),
        Kind::Child => quote!(__rt::FieldKind::Child),
        Kind::Data => quote!(__rt::FieldKind::Data),
    }
}

fn index(field: &Field) -> Literal {
    Literal::usize_unsuffixed(field.index)
}

fn as_edge(field: &Field) -> TokenStream {
    let ty = &field.syntax.ty;
    quote!(<#ty as __rt::EdgeField>)
}

fn as_data(field: &Field) -> TokenStream {
    let ty = &field.syntax.ty;
    quote!(<#ty as __rt::Data>)
}

fn key(field: &Field) -> Option<TokenStream> {
    let (key, index, syn::Field { vis, ty, .. }) =
        (field.key.as_ref()?, index(field), field.syntax);
    let doc = format!(
        "The key of the {} `{}`.",
        field.kind.attribute(),
        field.name
    );
    Some(quote!(#[doc = #doc] #vis const #key: __rt::Key<Self, #ty> = __rt::Key::__new(#index);))
}

fn edge_visitors(class: &Class) -> TokenStream {
    if class.edges().next().is_none() {
        return quote!();
    }
    let calls = |method: TokenStream, borrow: TokenStream| -> TokenStream {
        let call = |field: &Field| {
            let (member, index, edge) = (&field.member, index(field), as_edge(field));
            quote!(#edge::#method(#borrow self.#member, &<Self as __rt::Node>::__CLASS.fields()[#index], __visitor);)
        };
        class.edges().map(call).collect()
    };
    let (read, write) = (
        calls(quote!(__visit), quote!(&)),
        calls(quote!(__visit_mut), quote!(&mut)),
    );
    quote! {
        #[inline(always)]
        fn __edges<__V: __rt::Visit>(&self, __visitor: &mut __V) { #read }
        #[inline(always)]
        fn __edges_mut<__V: __rt::VisitMut>(&mut self, __visitor: &mut __V) { #write }
    }
}

fn data_access(class: &Class) -> TokenStream {
    if class.data().next().is_none() {
        return quote!();
    }
    let arms = class.data().map(|field| {
        let (member, index, data) = (&field.member, index(field), as_data(field));
        quote!(#index => __rt::Some(#data::debug(&self.#member)),)
    });
    quote! {
        fn __data(&self, __field: __rt::usize) -> __rt::Option<&dyn __rt::Debug> {
            match __field { #(#arms)* _ => __rt::None }
        }
    }
}

/// Also the home of the checks on field types, which compile to nothing.
fn copy(class: &Class) -> TokenStream {
    let checks: Vec<_> = class
        .fields
        .iter()
        .filter_map(|field| type_check(class, field))
        .collect();
    let values = class.fields.iter().map(|field| {
        let (member, ty) = (&field.member, &field.syntax.ty);
        let value = match field.kind {
            Kind::Data if field.options.skip.is_some() => quote!(<#ty as __rt::Skipped>::reset()),
            Kind::Data => quote!(<#ty as __rt::Data>::copy(&self.#member)),
            _ => quote!(<#ty as __rt::EdgeField>::__copy(&self.#member)),
        };
        quote!(#member: #value)
    });
    quote! {
        #[inline]
        fn __copy(&self) -> Self {
            #(#checks)*
            Self { #(#values),* }
        }
    }
}

fn type_check(class: &Class, field: &Field) -> Option<TokenStream> {
    let ty = &field.syntax.ty;
    if let Some(required) = &field.options.required {
        return Some(quote_spanned!(pointing_at(required)=> __rt::Probe::<#ty>::NEW.required();));
    }
    field.attribute.is_none().then(|| {
        let parts = types::held_parts(ty, &class.input.generics).into_iter();
        let parts = parts.map(|part| quote_spanned!(pointing_at(ty)=> .then::<#part>().nested()));
        quote_spanned!(pointing_at(ty)=> __rt::Probe::<#ty>::NEW.unmarked() #(#parts)*;)
    })
}

/// Errors underline `tokens`, while lints still know that the code is generated.
fn pointing_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

fn comparison(class: &Class) -> TokenStream {
    let is_numbered = class.options.value_number.is_some();
    let operations = |field: &Field| {
        let ty = &field.syntax.ty;
        if is_numbered {
            quote_spanned!(pointing_at(ty)=> __rt::Probe::<#ty>::NEW.numbering())
        } else {
            quote!(__rt::Probe::<#ty>::NEW.equality())
        }
    };
    let arms: Vec<_> = (class.compared_data())
        .map(|field| {
            let (member, index, operations) = (&field.member, index(field), operations(field));
            quote!(#index => #operations.same(&self.#member, &__other.#member),)
        })
        .collect();
    let same_data = (!arms.is_empty()).then(|| {
        quote! {
            #[inline]
            fn __same_data(&self, __other: &Self, __field: __rt::usize) -> __rt::Option<__rt::bool> {
                match __field { #(#arms)* _ => __rt::None }
            }
        }
    });
    let hash_data = (is_numbered && !arms.is_empty()).then(|| {
        let calls = class.compared_data().map(|field| {
            let (member, operations) = (&field.member, operations(field));
            quote!(#operations.hash(&self.#member, __hasher);)
        });
        quote!(#[inline] fn __hash_data(&self, __hasher: &mut __rt::NodeHasher) { #(#calls)* })
    });
    quote!(#same_data #hash_data)
}

fn persistence(class: &Class) -> TokenStream {
    let data = class.data().map(|field| {
        let (member, index, ty) = (&field.member, index(field), &field.syntax.ty);
        let save = quote!(#index => <#ty as __rt::Saved>::save(&self.#member, __out),);
        (save, quote!(#index => <#ty as __rt::Saved>::shape(),))
    });
    let (saves, shapes): (Vec<_>, Vec<_>) = data.unzip();
    let loads = class.fields.iter().map(|field| {
        let (member, index, ty) = (&field.member, index(field), &field.syntax.ty);
        match field.kind {
            Kind::Data if field.options.skip.is_some() => {
                quote!(#member: <#ty as __rt::Skipped>::reset())
            }
            Kind::Data => quote!(#member: <#ty as __rt::Saved>::load(__record, #index)?),
            _ => {
                quote!(#member: <#ty as __rt::EdgeField>::__from_targets(__record.targets(#index)))
            }
        }
    });
    quote! {
        fn shape(__field: __rt::usize) -> __rt::Shape {
            match __field { #(#shapes)* _ => __rt::Shape::UNKNOWN }
        }
        fn save(&self, __field: __rt::usize, __out: __rt::ValueWriter<'_>) -> __rt::SaveResult {
            match __field { #(#saves)* _ => __rt::Ok(()) }
        }
        fn load(__record: &__rt::Record<'_>) -> __rt::LoadResult<Self> {
            __rt::Ok(Self { #(#loads),* })
        }
    }
}
