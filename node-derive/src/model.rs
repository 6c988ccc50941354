//! What the derives `Node` and `Edges` know of a type.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Expr, ExprLit, Index, Lit, Member, Type};

use crate::attr::{self, Kind};
use crate::errors::Errors;
use crate::options::{Options, Site};
use crate::region::Region;
use crate::types;

#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Node,
    Edges,
}

pub struct Item<'a> {
    pub derive: Derive,
    pub input: &'a DeriveInput,
    pub options: Options,
    /// One for a struct, and one for each variant of an enum.
    pub records: Vec<Record<'a>>,
    /// The shape was refused: expand just enough to keep the type's uses compiling.
    pub is_stub: bool,
}

/// A struct or a variant.
pub struct Record<'a> {
    /// `None` for a struct.
    pub variant: Option<&'a Ident>,
    pub attributes: &'a [Attribute],
    pub fields: Vec<Field<'a>>,
    /// The key `commutative`, and the fields that it names.
    pub commutative: Option<(Ident, Vec<Member>)>,
}

pub struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub index: usize,
    pub member: Member,
    pub name: String,
    pub kind: Kind,
    pub attribute: Option<&'a Attribute>,
    pub options: Options,
    /// The name of an edge field's constant.
    pub key: Option<Ident>,
}

impl<'a> Item<'a> {
    pub fn new(derive: Derive, input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let site = match (derive, &input.data) {
            (Derive::Node, _) => Site::Node,
            (Derive::Edges, Data::Enum(_)) => Site::EdgesEnum,
            (Derive::Edges, _) => Site::EdgesStruct,
        };
        let mut options = attr::item_options(site, &input.attrs, errors);
        let mut records = Vec::new();
        match &input.data {
            Data::Struct(data) => records.push(Record {
                variant: None,
                attributes: &input.attrs,
                fields: Field::all(&data.fields, errors),
                commutative: options.commutative.take(),
            }),
            Data::Enum(data) if derive == Derive::Edges => {
                for variant in &data.variants {
                    let own = attr::item_options(Site::EdgesVariant, &variant.attrs, errors);
                    records.push(Record {
                        variant: Some(&variant.ident),
                        attributes: &variant.attrs,
                        fields: Field::all(&variant.fields, errors),
                        commutative: own.commutative,
                    });
                }
            }
            _ => {}
        }
        Item {
            derive,
            input,
            options,
            records,
            is_stub: false,
        }
    }

    pub fn name(&self) -> String {
        match &self.options.name {
            Some(name) => name.value(),
            None => self.input.ident.unraw().to_string(),
        }
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// The fields of all records.
    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.records.iter().flat_map(|record| &record.fields)
    }

    pub fn field(&self, member: &Member) -> Option<&Field<'a>> {
        let name = member_name(member);
        self.fields().find(|field| field.name == name)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields().filter(|field| field.kind == Kind::Input)
    }

    pub fn regions(&self) -> impl Iterator<Item = (&Field<'a>, &Region)> {
        let fields = self.fields();
        fields.filter_map(|field| Some((field, &field.options.region.as_ref()?.1)))
    }

    /// Whether the field's type depends on a parameter of this one.
    pub fn is_parameterised(&self, field: &Field) -> bool {
        types::mentions_parameter(field.ty(), &self.input.generics)
    }

    /// Whether the field's type holds this one, which no bound may then lead through.
    pub fn is_inside(&self, field: &Field) -> bool {
        let is_own_name = |name: &Ident| name == "Self" || *name == self.input.ident;
        types::mentions(field.ty(), &is_own_name)
    }

    /// Whether the field holds this very type, and nothing else. It then adds no obstacle to value
    /// numbering, and a constant that asked it would depend on itself.
    pub fn is_only_content_of(&self, field: &Field) -> bool {
        let ident = &self.input.ident;
        let (_, arguments, _) = self.input.generics.split_for_impl();
        let content = types::innermost(field.ty());
        let content = quote!(#content).to_string().replace(' ', "");
        content == "Self" || content == quote!(#ident #arguments).to_string().replace(' ', "")
    }
}

impl Record<'_> {
    /// The path by which it is built and matched.
    pub fn path(&self) -> TokenStream {
        match self.variant {
            Some(variant) => quote!(Self::#variant),
            None => quote!(Self),
        }
    }

    /// A pattern for a reference to it, in which each of `fields` is bound to its `binding`.
    pub fn pattern<'f>(
        &self,
        side: &str,
        fields: impl IntoIterator<Item = &'f Field<'f>>,
    ) -> TokenStream {
        let path = self.path();
        let bindings = fields.into_iter().map(|field| {
            let member = &field.member;
            let binding = field.binding(side);
            quote!(#member: #binding)
        });
        quote!(#path { #(#bindings,)* .. })
    }
}

impl<'a> Field<'a> {
    fn all(fields: &'a syn::Fields, errors: &mut Errors) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, syntax) in fields.iter().enumerate() {
            all.push(Field::new(index, syntax, errors));
        }
        all
    }

    fn new(index: usize, syntax: &'a syn::Field, errors: &mut Errors) -> Self {
        let (marking, options) = attr::field_options(&syntax.attrs, errors);
        let kind = marking.map_or(Kind::Data, |marking| marking.kind);
        let member = match &syntax.ident {
            Some(ident) => Member::from(ident.clone()),
            None => Member::from(index),
        };
        let name = member_name(&member);
        let key = match member {
            Member::Named(_) => name.to_uppercase(),
            Member::Unnamed(_) => format!("_{name}"),
        };
        Field {
            syntax,
            index,
            member,
            name,
            kind,
            attribute: marking.map(|marking| marking.attribute),
            options,
            key: kind.is_edge().then(|| Ident::new(&key, Span::call_site())),
        }
    }

    pub fn ty(&self) -> &'a Type {
        &self.syntax.ty
    }

    pub fn index_literal(&self) -> Literal {
        Literal::usize_unsuffixed(self.index)
    }

    /// The variable for this field in a pattern. `side` tells two values apart.
    pub fn binding(&self, side: &str) -> Ident {
        format_ident!("__{side}{}", self.index)
    }

    pub fn is_skipped(&self) -> bool {
        self.options.skip.is_some()
    }

    /// Whether it is data that is printed and saved.
    pub fn is_shown_data(&self) -> bool {
        self.kind == Kind::Data && !self.is_skipped()
    }

    pub fn is_compared(&self) -> bool {
        !self.is_skipped() && self.options.no_compare.is_none()
    }
}

/// Without `r#`.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The expression itself, where it came through `macro_rules!`.
pub fn without_groups(mut expression: &Expr) -> &Expr {
    while let Expr::Group(group) = expression {
        expression = &group.expr;
    }
    expression
}

/// The field that the expression would name, if it is one word or one number.
pub fn named_member(expression: &Expr) -> Option<Member> {
    match without_groups(expression) {
        Expr::Path(path) if path.qself.is_none() => Some(path.path.get_ident()?.clone().into()),
        Expr::Lit(ExprLit {
            lit: Lit::Int(number),
            ..
        }) => Some(Member::Unnamed(Index {
            index: number.base10_parse().ok()?,
            span: number.span(),
        })),
        _ => None,
    }
}
