//! The one parser for the keys inside an attribute's parentheses.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{ExprPath, LitStr, Path, Token};

use crate::errors::Errors;

/// Each key, how it is written, and the attributes that take it.
const KEYS: &[(&str, &str, &[&str])] = &[
    ("name", "name = \"..\"", &["node", "phase"]),
    ("value_number", "value_number", &["node"]),
    (
        "implements",
        "implements(Trait, ..)",
        &["node", "interface"],
    ),
    ("verify", "verify = path", &["node"]),
    ("persist", "persist", &["node"]),
    (
        "required",
        "required",
        &["input", "successor", "child", "phase"],
    ),
    ("no_compare", "no_compare", &["data"]),
    ("skip", "skip", &["data"]),
    ("crate", "crate = path", &["node", "interface", "phase"]),
];

/// A flag keeps its token, for errors to point at.
#[derive(Default)]
pub struct Options {
    pub name: Option<LitStr>,
    pub value_number: Option<Ident>,
    pub implements: Vec<Path>,
    pub verify: Option<ExprPath>,
    pub persist: Option<Ident>,
    pub required: Option<Ident>,
    pub no_compare: Option<Ident>,
    pub skip: Option<Ident>,
    runtime: Option<Path>,
    seen: Vec<&'static str>,
}

impl Options {
    /// Adds the keys in `tokens`, the contents of `#[attribute(..)]`.
    pub fn read(&mut self, attribute: &str, tokens: TokenStream, errors: &mut Errors) {
        for entry in split_at_commas(tokens) {
            let Some((TokenTree::Ident(key), value)) = entry.split_first() else {
                errors.at(
                    quote!(#(#entry)*),
                    format!("expected a key; {}", accepted_by(attribute)),
                );
                continue;
            };
            let Some(&(name, form, places)) = KEYS.iter().find(|(name, ..)| key == name) else {
                errors.at(
                    key,
                    format!("unknown key `{key}`; {}", accepted_by(attribute)),
                );
                continue;
            };
            if !places.contains(&attribute) {
                let place = if places[0] == "node" {
                    "the struct"
                } else {
                    "a field"
                };
                let home = places[0];
                errors.at(key, format!("`{key}` is no key of `#[{attribute}]`; write `#[{home}({form})]` on {place}"));
            } else if self.seen.contains(&name) {
                errors.at(key, format!("`{key}` is given twice; keep one"));
            } else if self.set(name, key, quote!(#(#value)*)).is_ok() {
                self.seen.push(name);
            } else {
                errors.at(quote!(#(#entry)*), format!("expected `{form}`"));
            }
        }
        if let Some(name) = self.name.take_if(|name| name.value().trim().is_empty()) {
            errors.at(
                name,
                "the name is empty; give one, or leave the key out to use the type's",
            );
        }
    }

    /// The path of `node-runtime` in the user's crate.
    pub fn runtime(&self) -> TokenStream {
        self.runtime
            .as_ref()
            .map_or_else(|| quote!(::node_runtime), |path| quote!(#path))
    }

    fn set(&mut self, name: &str, key: &Ident, value: TokenStream) -> syn::Result<()> {
        let flag = match name {
            "name" => return assigned(value).map(|name| self.name = Some(name)),
            "verify" => return assigned(value).map(|path| self.verify = Some(path)),
            "crate" => return assigned(value).map(|path| self.runtime = Some(path)),
            "implements" => return paths.parse2(value).map(|paths| self.implements = paths),
            "value_number" => &mut self.value_number,
            "persist" => &mut self.persist,
            "required" => &mut self.required,
            "no_compare" => &mut self.no_compare,
            _ => &mut self.skip,
        };
        syn::parse2::<syn::parse::Nothing>(value).map(|_| *flag = Some(key.clone()))
    }
}

fn assigned<T: syn::parse::Parse>(tokens: TokenStream) -> syn::Result<T> {
    (|input: ParseStream| input.parse::<Token![=]>().and_then(|_| input.parse())).parse2(tokens)
}

fn paths(input: ParseStream) -> syn::Result<Vec<Path>> {
    let list;
    syn::parenthesized!(list in input);
    Ok(Punctuated::<Path, Token![,]>::parse_terminated(&list)?
        .into_iter()
        .collect())
}

fn accepted_by(attribute: &str) -> String {
    let keys = KEYS
        .iter()
        .filter(|(.., places)| places.contains(&attribute));
    let forms: Vec<_> = keys.map(|(_, form, _)| format!("`{form}`")).collect();
    format!("`#[{attribute}]` takes {}", forms.join(", "))
}

/// Splitting first lets one malformed entry be reported without hiding the rest.
fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut entries: Vec<Vec<TokenTree>> = Vec::new();
    let (mut entry, mut angle_depth) = (Vec::new(), 0usize);
    for token in tokens {
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ',' && angle_depth == 0 => {
                entries.push(std::mem::take(&mut entry));
                continue;
            }
            // A whole entry that came through `macro_rules!` as `$meta`.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None && entry.is_empty() => {
                entry.extend(group.stream());
                continue;
            }
            TokenTree::Punct(punct) if punct.as_char() == '<' => angle_depth += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' => {
                angle_depth = angle_depth.saturating_sub(1)
            }
            _ => {}
        }
        entry.push(token);
    }
    entries.push(entry);
    entries.retain(|entry| !entry.is_empty());
    entries
}
