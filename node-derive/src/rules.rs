//! The rules that span attributes. Rules about types are left to rustc, through the expansion.

use quote::ToTokens;
use syn::{Data, Meta};

use crate::attr::Kind;
use crate::errors::Errors;
use crate::model::Class;

/// Reports each broken rule, and drops from `class` whatever would cause follow-on errors.
pub fn check(class: &mut Class, errors: &mut Errors) {
    check_shape(class, errors);
    check_value_number(class, errors);
    check_data_keys(class, errors);
    check_distinct_keys(class, errors);
    check_distinct_interfaces(class, errors);
}

fn check_shape(class: &mut Class, errors: &mut Errors) {
    let input = class.input;
    let mut refuse = |tokens: &dyn ToTokens, message: &str| {
        errors.at(tokens, message);
        class.is_stub = true;
    };
    match &input.data {
        Data::Struct(_) => {}
        Data::Enum(data) => refuse(
            &data.enum_token,
            "a node class is a struct; make a struct of each variant, or keep the enum in a data field",
        ),
        Data::Union(data) => refuse(&data.union_token, "a node class is a struct, not a union"),
    }
    for lifetime in input.generics.lifetimes() {
        refuse(
            lifetime,
            "a node class cannot borrow, as the graph owns it; use owned data, `Arc` or `&'static`",
        );
    }
    for attribute in &input.attrs {
        if let Meta::List(list) = &attribute.meta
            && list.path.is_ident("repr")
            && list
                .tokens
                .clone()
                .into_iter()
                .any(|token| token.to_string() == "packed")
        {
            refuse(
                attribute,
                "a node class cannot be packed, as the graph borrows its fields; remove `packed`",
            );
        }
    }
}

fn check_value_number(class: &mut Class, errors: &mut Errors) {
    if class.options.value_number.is_none() {
        return;
    }
    for field in class
        .fields
        .iter()
        .filter(|field| matches!(field.kind, Kind::Successor | Kind::Child))
    {
        let kind = field.kind.attribute();
        let message = format!(
            "a `value_number` class cannot have a {kind}, as equal nodes are merged; \
             remove `value_number`, or make `{}` an `#[input]`",
            field.name
        );
        errors.at(field.attribute, message);
        class.options.value_number = None;
    }
}

fn check_data_keys(class: &Class, errors: &mut Errors) {
    for field in &class.fields {
        if let (Some(_), Some(no_compare)) = (&field.options.skip, &field.options.no_compare) {
            errors.at(
                no_compare,
                "a `skip` field is never compared; remove `no_compare`",
            );
        }
    }
}

fn check_distinct_keys(class: &mut Class, errors: &mut Errors) {
    for index in 0..class.fields.len() {
        let (earlier, [field, ..]) = class.fields.split_at_mut(index) else {
            continue;
        };
        if let Some(twin) = earlier
            .iter()
            .find(|twin| twin.key.is_some() && twin.key == field.key)
        {
            let key = field.key.take().to_token_stream();
            errors.at(
                &field.member,
                format!(
                    "`{}` already has the key `{key}`; rename one of the fields",
                    twin.name
                ),
            );
        }
    }
}

fn check_distinct_interfaces(class: &mut Class, errors: &mut Errors) {
    let mut seen = Vec::new();
    class.options.implements.retain(|path| {
        let text = path.to_token_stream().to_string();
        let is_new = !seen.contains(&text);
        if !is_new {
            errors.at(path, "this interface is listed twice; keep one");
        }
        seen.push(text);
        is_new
    });
}
