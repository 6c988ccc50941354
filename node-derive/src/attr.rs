//! Reads our attributes and doc comments. Other derives' attributes are left unparsed.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, Lit, Meta};

use crate::errors::Errors;
use crate::options::{Options, Site};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Input,
    Successor,
    Child,
    Data,
    Nested,
}

impl Kind {
    fn site(self) -> Site {
        match self {
            Kind::Input => Site::Input,
            Kind::Successor => Site::Successor,
            Kind::Child => Site::Child,
            Kind::Data => Site::Data,
            Kind::Nested => Site::EdgesField,
        }
    }

    pub fn attribute(self) -> &'static str {
        self.site().attribute()
    }

    pub fn is_edge(self) -> bool {
        matches!(self, Kind::Input | Kind::Successor | Kind::Child)
    }

    /// The kind that an attribute names, also by its plural.
    fn of(attribute: &Attribute) -> Option<Kind> {
        match attribute.path().get_ident()?.to_string().as_str() {
            "input" | "inputs" => Some(Kind::Input),
            "successor" | "successors" => Some(Kind::Successor),
            "child" | "children" => Some(Kind::Child),
            "data" => Some(Kind::Data),
            "edges" => Some(Kind::Nested),
            _ => None,
        }
    }
}

const NODE_ON_EDGES: &str =
    "`#[node]` belongs on a node class; a type that derives `Edges` takes `#[edges(..)]`";

/// The options of a struct, an enum or a variant.
pub fn item_options(site: Site, attributes: &[Attribute], errors: &mut Errors) -> Options {
    let mut options = Options::default();
    for attribute in attributes {
        if attribute.path().is_ident(site.attribute()) {
            read_keys(site, attribute, &mut options, errors);
        } else if site == Site::OneOf {
            continue;
        } else if let Some(kind) = Kind::of(attribute) {
            let name = kind.attribute();
            let holder = site.holder();
            let message = format!("`#[{name}]` belongs on a field, not on {holder}");
            errors.at(attribute, message);
        } else if attribute.path().is_ident("node") {
            errors.at(attribute, NODE_ON_EDGES);
        }
    }
    options
}

/// The attribute that gives a field its kind.
#[derive(Clone, Copy)]
pub struct Marking<'a> {
    pub kind: Kind,
    pub attribute: &'a Attribute,
}

pub fn field_options<'a>(
    attributes: &'a [Attribute],
    errors: &mut Errors,
) -> (Option<Marking<'a>>, Options) {
    let mut options = Options::default();
    let mut marking: Option<Marking> = None;
    for attribute in attributes {
        if attribute.path().is_ident("node") {
            let message = "`#[node]` belongs on the struct; a field takes `#[input]`, \
                           `#[successor]`, `#[child]`, `#[edges]` or `#[data]`";
            errors.at(attribute, message);
        }
        let Some(kind) = Kind::of(attribute) else {
            continue;
        };
        if let Some(first) = marking {
            let first = first.kind.attribute();
            let message = format!("this field is already `#[{first}]`; a field has one kind");
            errors.at(attribute, message);
            continue;
        }
        let name = kind.attribute();
        if !attribute.path().is_ident(name) {
            let advice = "for a list too: the type says how many there are";
            errors.at(attribute, format!("write `#[{name}]`, {advice}"));
        }
        read_keys(kind.site(), attribute, &mut options, errors);
        marking = Some(Marking { kind, attribute });
    }
    (marking, options)
}

fn read_keys(site: Site, attribute: &Attribute, options: &mut Options, errors: &mut Errors) {
    match &attribute.meta {
        Meta::Path(_) => {}
        Meta::List(list) => options.read(site, list.tokens.clone(), errors),
        Meta::NameValue(_) => {
            let name = site.attribute();
            errors.at(
                attribute,
                format!("expected `#[{name}]` or `#[{name}(..)]`"),
            );
        }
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
    if !pair.path.is_ident("doc") {
        return None;
    }
    if let Expr::Lit(literal) = &pair.value
        && let Lit::Str(text) = &literal.lit
    {
        let text = text.value();
        return Some(text.strip_prefix(' ').unwrap_or(&text).to_token_stream());
    }
    Some(pair.value.to_token_stream())
}

/// `#[allow(deprecated)]` only if the input speaks of deprecation: under `forbid(deprecated)` it is
/// an error.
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
