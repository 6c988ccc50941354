//! What the derive knows of a struct.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Member};

use crate::attr::{self, Kind};
use crate::errors::Errors;
use crate::options::Options;

pub struct Class<'a> {
    pub input: &'a DeriveInput,
    pub options: Options,
    pub runtime: TokenStream,
    pub fields: Vec<Field<'a>>,
    /// The shape was refused: expand just enough to keep the type's uses compiling.
    pub is_stub: bool,
}

pub struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub index: usize,
    pub member: Member,
    pub name: String,
    pub kind: Kind,
    pub attribute: Option<&'a Attribute>,
    pub options: Options,
    /// The name of an edge field's key.
    pub key: Option<Ident>,
}

impl<'a> Class<'a> {
    pub fn new(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let options = attr::class_options(&input.attrs, errors);
        let fields = match &input.data {
            Data::Struct(data) => data
                .fields
                .iter()
                .enumerate()
                .map(|(i, it)| Field::new(i, it, errors))
                .collect(),
            _ => Vec::new(),
        };
        Class {
            input,
            runtime: options.runtime(),
            options,
            fields,
            is_stub: false,
        }
    }

    pub fn name(&self) -> String {
        self.options
            .name
            .as_ref()
            .map_or_else(|| self.input.ident.unraw().to_string(), |name| name.value())
    }

    pub fn edges(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| field.kind != Kind::Data)
    }

    /// The data that is printed and saved.
    pub fn data(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields
            .iter()
            .filter(|field| field.kind == Kind::Data && field.options.skip.is_none())
    }

    pub fn compared_data(&self) -> impl Iterator<Item = &Field<'a>> {
        self.data()
            .filter(|field| field.options.no_compare.is_none())
    }
}

impl<'a> Field<'a> {
    fn new(index: usize, syntax: &'a syn::Field, errors: &mut Errors) -> Self {
        let (found, options) = attr::field_options(&syntax.attrs, errors);
        let kind = found.map_or(Kind::Data, |(kind, _)| kind);
        let (member, name, key) = match &syntax.ident {
            Some(ident) => {
                let name = ident.unraw().to_string();
                (
                    Member::from(ident.clone()),
                    name.clone(),
                    name.to_uppercase(),
                )
            }
            None => (Member::from(index), index.to_string(), format!("_{index}")),
        };
        let key = (kind != Kind::Data).then(|| Ident::new(&key, Span::call_site()));
        Field {
            syntax,
            index,
            member,
            name,
            kind,
            attribute: found.map(|(_, it)| it),
            options,
            key,
        }
    }
}
