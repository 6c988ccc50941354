//! The one parser for the keys inside an attribute's parentheses.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Nothing, Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprPath, LitStr, Member, Path, Token};

use crate::errors::Errors;
use crate::region::Region;

/// An attribute, and what it is on.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Node,
    Type,
    EdgesStruct,
    EdgesEnum,
    EdgesVariant,
    EdgesField,
    Input,
    Successor,
    Child,
    Data,
    OneOf,
    Interface,
    InterfaceImpl,
    Phase,
    Rules,
}

impl Site {
    pub fn attribute(self) -> &'static str {
        match self {
            Site::Node | Site::Type => "node",
            Site::EdgesStruct | Site::EdgesEnum | Site::EdgesVariant | Site::EdgesField => "edges",
            Site::Input => "input",
            Site::Successor => "successor",
            Site::Child => "child",
            Site::Data => "data",
            Site::OneOf => "one_of",
            Site::Interface | Site::InterfaceImpl => "interface",
            Site::Phase => "phase",
            Site::Rules => "rules",
        }
    }

    pub fn holder(self) -> &'static str {
        match self {
            Site::Node | Site::EdgesStruct => "the struct",
            Site::EdgesEnum | Site::OneOf => "the enum",
            Site::Type => "a type",
            Site::Rules => "the function",
            Site::EdgesVariant => "a variant",
            Site::Interface => "the trait",
            Site::InterfaceImpl | Site::Phase => "the impl",
            _ => "a field",
        }
    }
}

struct Key {
    name: &'static str,
    /// How it is written.
    form: &'static str,
    sites: &'static [Site],
}

const KEYS: &[Key] = {
    use Site::*;
    const fn key(name: &'static str, form: &'static str, sites: &'static [Site]) -> Key {
        Key { name, form, sites }
    }
    const ITEMS: &[Site] = &[
        Node,
        Type,
        EdgesStruct,
        EdgesEnum,
        OneOf,
        Interface,
        InterfaceImpl,
        Phase,
        Rules,
    ];
    &[
        key("name", "name = \"..\"", &[Node, Phase]),
        key("pure", "pure", &[Node]),
        key("value_number", "value_number", &[Node]),
        key("effects", "effects(..)` or `effects = path", &[Node]),
        key("terminator", "terminator", &[Node]),
        key("constant", "constant", &[Node]),
        key("result", "result = type", &[Node]),
        key("results", "results = field", &[Node]),
        key("types", "types(field = type, ..)", &[Node]),
        key("fold", "fold = function", &[Node]),
        key("taken", "taken = function", &[Node]),
        key("implies", "implies = function", &[Node]),
        key("access", "access = function", &[Node]),
        key("calls", "calls = field", &[Node]),
        key("returns", "returns", &[Node]),
        key("traps", "traps", &[Node]),
        key(
            "commutative",
            "commutative(x, y)",
            &[Node, EdgesStruct, EdgesVariant],
        ),
        key("merge", "merge = path", &[Node]),
        key("implements", "implements(Trait, ..)", &[Node, Interface]),
        key("verify", "verify = path", &[Node]),
        key("persist", "persist", &[Node, EdgesStruct, EdgesEnum]),
        key("required", "required", &[Input, Successor, Child, Phase]),
        key("region", "region` or `region(..)", &[Child]),
        key("memory", "memory", &[Input]),
        key("guard", "guard", &[Input]),
        key("kind", "kind = CONSTANT", &[Input]),
        key("no_compare", "no_compare", &[Data]),
        key("skip", "skip", &[Data]),
        key("crate", "crate = path", ITEMS),
    ]
};

/// The value of the key `effects`.
pub enum Effects {
    Listed(Vec<Ident>),
    Computed(ExprPath),
}

/// One `field = wanted` of the key `types`.
pub struct Constraint {
    pub field: Member,
    pub wanted: Expr,
}

impl Parse for Constraint {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let field = input.parse()?;
        input.parse::<Token![=]>()?;
        let wanted = input.parse()?;
        Ok(Constraint { field, wanted })
    }
}

/// A key keeps its token, for errors to point at.
#[derive(Default)]
pub struct Options {
    pub name: Option<LitStr>,
    pub pure: Option<Ident>,
    pub value_number: Option<Ident>,
    pub effects: Option<(Ident, Effects)>,
    pub terminator: Option<Ident>,
    pub constant: Option<Ident>,
    pub result: Option<(Ident, Expr)>,
    pub results: Option<(Ident, Member)>,
    pub types: Vec<Constraint>,
    pub fold: Option<(Ident, Expr)>,
    pub taken: Option<(Ident, Expr)>,
    pub implies: Option<(Ident, Expr)>,
    pub access: Option<(Ident, Expr)>,
    pub calls: Option<(Ident, Member)>,
    pub returns: Option<Ident>,
    pub traps: Option<Ident>,
    pub commutative: Option<(Ident, Vec<Member>)>,
    pub merge: Option<(Ident, ExprPath)>,
    pub implements: Vec<Path>,
    pub verify: Option<ExprPath>,
    pub persist: Option<Ident>,
    pub required: Option<Ident>,
    pub region: Option<(Ident, Region)>,
    /// Each of `memory`, `guard` and `kind` that is given, with the expression for it.
    pub input_kinds: Vec<(Ident, TokenStream)>,
    pub no_compare: Option<Ident>,
    pub skip: Option<Ident>,
    runtime: Option<Path>,
    seen: Vec<&'static str>,
}

impl Options {
    /// Adds the keys in `tokens`, the contents of an attribute's parentheses.
    pub fn read(&mut self, site: Site, tokens: TokenStream, errors: &mut Errors) {
        for entry in split_at_commas(tokens) {
            self.read_entry(site, &entry, errors);
        }
        if let Some(name) = self.name.take_if(|name| name.value().trim().is_empty()) {
            let message = "the name is empty; give one, or leave the key out to use the type's";
            errors.at(name, message);
        }
    }

    fn read_entry(&mut self, site: Site, entry: &[TokenTree], errors: &mut Errors) {
        let whole = quote!(#(#entry)*);
        let Some((TokenTree::Ident(ident), value)) = entry.split_first() else {
            return errors.at(whole, format!("expected a key; {}", accepted_at(site)));
        };
        let Some(key) = KEYS.iter().find(|key| ident == key.name) else {
            let message = format!("unknown key `{ident}`; {}", accepted_at(site));
            return errors.at(ident, message);
        };
        if !key.sites.contains(&site) {
            errors.at(ident, misplaced(key, site));
        } else if self.seen.contains(&key.name) {
            errors.at(ident, format!("`{ident}` is given twice; keep one"));
        } else if self.set(key.name, ident, quote!(#(#value)*)).is_ok() {
            self.seen.push(key.name);
        } else {
            let form = if ident == "region" {
                Region::FORMS
            } else {
                key.form
            };
            errors.at(whole, format!("expected `{form}`"));
        }
    }

    /// Drops the keys that name fields, for a stub, which has none.
    pub fn forget_meaning(&mut self) {
        self.result = None;
        self.results = None;
        self.types.clear();
        self.fold = None;
        self.taken = None;
        self.implies = None;
        self.access = None;
        self.calls = None;
        self.effects = None;
        self.constant = None;
    }

    /// The key that makes the class a terminator, if any does.
    pub fn ending(&self) -> Option<&Ident> {
        let keys = [&self.terminator, &self.returns, &self.traps];
        keys.into_iter().flatten().next()
    }

    /// The path of `node-runtime` in the user's crate.
    pub fn runtime(&self) -> TokenStream {
        match &self.runtime {
            Some(path) => quote!(#path),
            None => quote!(::node_runtime),
        }
    }

    fn set(&mut self, name: &str, key: &Ident, value: TokenStream) -> syn::Result<()> {
        let key = key.clone();
        let flag = || syn::parse2::<Nothing>(value.clone()).map(|_| key.clone());
        match name {
            "name" => self.name = Some(assigned(value)?),
            "pure" => self.pure = Some(flag()?),
            "value_number" => self.value_number = Some(flag()?),
            "effects" => {
                let computed = assigned(value.clone()).map(Effects::Computed);
                let effects = computed.or_else(|_| listed(value).map(Effects::Listed))?;
                self.effects = Some((key, effects));
            }
            "terminator" => self.terminator = Some(flag()?),
            "constant" => self.constant = Some(flag()?),
            "result" => self.result = Some((key, assigned(value)?)),
            "results" => self.results = Some((key, assigned(value)?)),
            "types" => self.types = listed(value)?,
            "fold" => self.fold = Some((key, assigned(value)?)),
            "taken" => self.taken = Some((key, assigned(value)?)),
            "implies" => self.implies = Some((key, assigned(value)?)),
            "access" => self.access = Some((key, assigned(value)?)),
            "calls" => self.calls = Some((key, assigned(value)?)),
            "returns" => self.returns = Some(flag()?),
            "traps" => self.traps = Some(flag()?),
            "commutative" => self.commutative = Some((key, listed(value)?)),
            "merge" => self.merge = Some((key, assigned(value)?)),
            "implements" => self.implements = listed(value)?,
            "verify" => self.verify = Some(assigned(value)?),
            "persist" => self.persist = Some(flag()?),
            "required" => self.required = Some(flag()?),
            "region" => self.region = Some((key, syn::parse2(value)?)),
            "memory" => self
                .input_kinds
                .push((flag()?, quote!(__rt::InputKind::MEMORY))),
            "guard" => self
                .input_kinds
                .push((flag()?, quote!(__rt::InputKind::GUARD))),
            "kind" => {
                let kind: Expr = assigned(value)?;
                self.input_kinds.push((key, quote!(#kind)));
            }
            "no_compare" => self.no_compare = Some(flag()?),
            "skip" => self.skip = Some(flag()?),
            "crate" => self.runtime = Some(assigned(value)?),
            _ => unreachable!("each key in the table is read"),
        }
        Ok(())
    }
}

/// Reads `= value`.
fn assigned<T: Parse>(tokens: TokenStream) -> syn::Result<T> {
    let parse = |input: ParseStream| {
        input.parse::<Token![=]>()?;
        input.parse()
    };
    parse.parse2(tokens)
}

/// Reads `(value, ..)`.
fn listed<T: Parse>(tokens: TokenStream) -> syn::Result<Vec<T>> {
    let parse = |input: ParseStream| {
        let list;
        syn::parenthesized!(list in input);
        Punctuated::<T, Token![,]>::parse_terminated(&list)
    };
    Ok(parse.parse2(tokens)?.into_iter().collect())
}

fn accepted_at(site: Site) -> String {
    let attribute = site.attribute();
    let keys = KEYS.iter().filter(|key| key.sites.contains(&site));
    let forms: Vec<_> = keys.map(|key| format!("`{}`", key.form)).collect();
    if forms.is_empty() {
        return format!("`#[{attribute}]` on {} takes none", site.holder());
    }
    format!("`#[{attribute}]` takes {}", forms.join(", "))
}

/// Says where a key belongs: in the same attribute elsewhere, if it can be.
fn misplaced(key: &Key, site: Site) -> String {
    let Key { name, form, sites } = key;
    let attribute = site.attribute();
    if let Some(home) = sites.iter().rfind(|other| other.attribute() == attribute) {
        let here = site.holder();
        let there = match site {
            Site::EdgesField => "its type",
            _ => home.holder(),
        };
        return format!("`{name}` does not belong on {here}; write it on {there}");
    }
    let home = sites[0];
    let is_on_edges_type = matches!(
        site,
        Site::EdgesStruct | Site::EdgesEnum | Site::EdgesVariant
    );
    let holder = match home {
        Site::Node if is_on_edges_type => "the class",
        _ => home.holder(),
    };
    let right = format!("`#[{}({form})]` on {holder}", home.attribute());
    format!("`{name}` is no key of `#[{attribute}]`; write {right}")
}

/// Splitting first lets one malformed entry be reported without hiding the rest.
fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let mut entries = Vec::new();
    let mut entry = Vec::new();
    let mut angle_depth = 0usize;
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match &token {
            // An expression may have commas and angle brackets of its own.
            TokenTree::Punct(punct) if punct.as_char() == '=' && takes_expression(&entry) => {
                entry.push(token);
                if let Ok((expression, rest)) = leading_expression(tokens.clone().collect()) {
                    entry.extend(quote!(#expression));
                    tokens = rest.into_iter();
                }
                continue;
            }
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
                angle_depth = angle_depth.saturating_sub(1);
            }
            _ => {}
        }
        entry.push(token);
    }
    entries.push(entry);
    entries.retain(|entry| !entry.is_empty());
    entries
}

fn takes_expression(entry: &[TokenTree]) -> bool {
    const KEYS: [&str; 5] = ["result", "fold", "taken", "implies", "access"];
    matches!(entry, [TokenTree::Ident(key)] if KEYS.iter().any(|it| key == it))
}

/// An expression, and the tokens after it.
fn leading_expression(tokens: TokenStream) -> syn::Result<(Expr, TokenStream)> {
    let parse = |input: ParseStream| Ok((input.parse()?, input.parse()?));
    parse.parse2(tokens)
}
