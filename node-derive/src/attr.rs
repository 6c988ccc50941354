//! Reads our attributes and doc comments. Other derives' attributes are left unparsed.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use crate::errors::Errors;
use crate::options::Options;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Input,
    Successor,
    Child,
    Data,
}

impl Kind {
    pub fn attribute(self) -> &'static str {
        match self {
            Kind::Input => "input",
            Kind::Successor => "successor",
            Kind::Child => "child",
            Kind::Data => "data",
        }
    }

    /// The kind that an attribute names, also by its plural.
    fn of(attribute: &Attribute) -> Option<Kind> {
        match attribute.path().get_ident()?.to_string().as_str() {
            "input" | "inputs" => Some(Kind::Input),
            "successor" | "successors" => Some(Kind::Successor),
            "child" | "children" => Some(Kind::Child),
            "data" => Some(Kind::Data),
            _ => None,
        }
    }
}

pub fn class_options(attributes: &[Attribute], errors: &mut Errors) -> Options {
    let mut options = Options::default();
    for attribute in attributes {
        if let Some(kind) = Kind::of(attribute) {
            errors.at(
                attribute,
                format!(
                    "`#[{}]` belongs on a field, not on the struct",
                    kind.attribute()
                ),
            );
        } else if attribute.path().is_ident("node") {
            read_keys(attribute, "node", &mut options, errors);
        }
    }
    options
}

/// The field's kind and the attribute that gave it, if it has one.
pub fn field_options<'a>(
    attributes: &'a [Attribute],
    errors: &mut Errors,
) -> (Option<(Kind, &'a Attribute)>, Options) {
    let mut options = Options::default();
    let mut found: Option<(Kind, &Attribute)> = None;
    for attribute in attributes {
        if attribute.path().is_ident("node") {
            let message = "`#[node]` belongs on the struct; a field takes `#[input]`, `#[successor]`, `#[child]` or `#[data]`";
            errors.at(attribute, message);
        }
        let Some(kind) = Kind::of(attribute) else {
            continue;
        };
        let name = kind.attribute();
        if let Some((first, _)) = found {
            errors.at(
                attribute,
                format!(
                    "this field is already `#[{}]`; a field has one kind",
                    first.attribute()
                ),
            );
            continue;
        }
        if !attribute.path().is_ident(name) {
            errors.at(
                attribute,
                format!("write `#[{name}]`, for a list too: the type says how many there are"),
            );
        }
        read_keys(attribute, name, &mut options, errors);
        found = Some((kind, attribute));
    }
    (found, options)
}

fn read_keys(attribute: &Attribute, name: &str, options: &mut Options, errors: &mut Errors) {
    match &attribute.meta {
        Meta::Path(_) => {}
        Meta::List(list) => options.read(name, list.tokens.clone(), errors),
        Meta::NameValue(_) => errors.at(
            attribute,
            format!("expected `#[{name}]` or `#[{name}(..)]`"),
        ),
    }
}

/// A `&'static str` expression for the doc comment.
pub fn doc(attributes: &[Attribute]) -> TokenStream {
    let lines: Vec<_> = attributes.iter().filter_map(doc_line).collect();
    match lines.as_slice() {
        [] => quote!(""),
        [line] => line.clone(),
        [first, rest @ ..] => quote!(::core::concat!(#first #(, "\n", #rest)*)),
    }
}

fn doc_line(attribute: &Attribute) -> Option<TokenStream> {
    let Meta::NameValue(pair) = &attribute.meta else {
        return None;
    };
    pair.path.is_ident("doc").then(|| match &pair.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => {
            let text = text.value();
            text.strip_prefix(' ').unwrap_or(&text).to_token_stream()
        }
        other => other.to_token_stream(),
    })
}

/// `#[allow(deprecated)]` only if the input speaks of deprecation: under `forbid(deprecated)` it is an error.
pub fn allow_deprecated<'a>(mut attributes: impl Iterator<Item = &'a Attribute>) -> TokenStream {
    let needed = attributes.any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
            list.tokens.to_string().contains("deprecated")
        }
        meta => meta.path().is_ident("deprecated"),
    });
    if needed {
        quote!(#[allow(deprecated)])
    } else {
        quote!()
    }
}
