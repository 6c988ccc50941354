//! The rules that span attributes. Rules about types are left to rustc, through the expansion.

mod meaning;
mod regions;

use quote::ToTokens;
use syn::{Attribute, Data, Meta};

use crate::attr::Kind;
use crate::errors::Errors;
use crate::model::{Derive, Item, Record, member_name};

/// Reports each broken rule, and drops from `item` whatever would cause follow-on errors.
pub fn check(item: &mut Item, errors: &mut Errors) {
    check_shape(item, errors);
    regions::check(item, errors);
    meaning::check(item, errors);
    check_needs_value_number(item, errors);
    check_value_number(item, errors);
    check_distinct_interfaces(item, errors);
    let has_keys = !item.is_enum();
    for record in &mut item.records {
        check_field_keys(record, errors);
        check_commutative(record, errors);
        if has_keys {
            check_distinct_keys(record, errors);
        }
    }
    if item.is_stub {
        item.records.clear();
    }
}

fn check_shape(item: &mut Item, errors: &mut Errors) {
    let input = item.input;
    let (what, shapes) = match item.derive {
        Derive::Node => ("a node class", "a struct"),
        Derive::Edges => ("a type with edges", "a struct or an enum"),
    };
    let mut refuse = |tokens: &dyn ToTokens, complaint: &str| {
        errors.at(tokens, format!("{what} {complaint}"));
        item.is_stub = true;
    };
    match &input.data {
        Data::Enum(data) if item.derive == Derive::Node => {
            let complaint = "is a struct; make a struct of each variant, or derive `Edges` for the \
                             enum and keep it in an `#[edges]` field";
            refuse(&data.enum_token, complaint);
        }
        Data::Union(data) => refuse(&data.union_token, &format!("is {shapes}, not a union")),
        _ => {}
    }
    for lifetime in input.generics.lifetimes() {
        let complaint = "cannot borrow, as the graph owns it; use owned data, `Arc` or `&'static`";
        refuse(lifetime, complaint);
    }
    for attribute in input.attrs.iter().filter(|it| is_packed(it)) {
        let complaint = "cannot be packed, as the graph borrows its fields; remove `packed`";
        refuse(attribute, complaint);
    }
}

fn is_packed(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else {
        return false;
    };
    let mut tokens = list.tokens.clone().into_iter();
    list.path.is_ident("repr") && tokens.any(|token| token.to_string() == "packed")
}

fn check_needs_value_number(item: &mut Item, errors: &mut Errors) {
    if item.derive != Derive::Node || item.options.value_number.is_some() {
        return;
    }
    let merge = item.options.merge.take().map(|(key, _)| key);
    let records = item.records.iter_mut();
    let commutative = records.filter_map(|record| Some(record.commutative.take()?.0));
    for key in commutative.chain(merge) {
        let message = format!(
            "`{key}` matters only when equal nodes merge; remove it, or add `value_number` if \
             equal nodes give equal values"
        );
        errors.at(key, message);
    }
}

fn check_value_number(item: &mut Item, errors: &mut Errors) {
    if item.options.value_number.is_none() {
        return;
    }
    let mut is_refused = false;
    for field in item.fields() {
        if matches!(field.kind, Kind::Successor | Kind::Child) {
            let kind = field.kind.attribute();
            let message = format!(
                "a `value_number` class cannot have a {kind}, as equal nodes are merged; \
                 remove `value_number`"
            );
            errors.at(field.attribute, message);
            is_refused = true;
        }
    }
    if is_refused {
        item.options.value_number = None;
    }
}

fn check_field_keys(record: &Record, errors: &mut Errors) {
    for field in &record.fields {
        let options = &field.options;
        if let (Some(_), Some(no_compare)) = (&options.skip, &options.no_compare) {
            let message = "a `skip` field is never compared; remove `no_compare`";
            errors.at(no_compare, message);
        }
        if let [(first, _), (second, _), ..] = options.input_kinds.as_slice() {
            let message = format!("an input has one kind; keep `{first}` or `{second}`");
            errors.at(second, message);
        }
    }
}

fn check_commutative(record: &mut Record, errors: &mut Errors) {
    let Some((key, members)) = record.commutative.take() else {
        return;
    };
    if !matches!(members.len(), 1 | 2) {
        let message = "`commutative` takes two inputs, or one that is an array of two";
        return errors.at(key, message);
    }
    let mut named = Vec::new();
    for member in &members {
        let name = member_name(member);
        let message = match record.fields.iter().find(|field| field.name == name) {
            None => format!("there is no field `{name}`"),
            Some(field) if field.kind != Kind::Input => {
                format!("only inputs commute; mark `{name}` `#[input]`")
            }
            Some(_) if named.contains(&name) => format!("`{name}` is named twice"),
            Some(_) => {
                named.push(name);
                continue;
            }
        };
        errors.at(member, message);
    }
    if named.len() == members.len() {
        record.commutative = Some((key, members));
    }
}

fn check_distinct_keys(record: &mut Record, errors: &mut Errors) {
    for index in 0..record.fields.len() {
        let (earlier, rest) = record.fields.split_at_mut(index);
        let field = &mut rest[0];
        let Some(key) = &field.key else { continue };
        if let Some(twin) = earlier.iter().find(|twin| twin.key == field.key) {
            let name = &twin.name;
            let message = format!("`{name}` already has the key `{key}`; rename one of the fields");
            errors.at(&field.member, message);
            field.key = None;
        }
    }
}

fn check_distinct_interfaces(item: &mut Item, errors: &mut Errors) {
    let mut seen = Vec::new();
    item.options.implements.retain(|path| {
        let text = path.to_token_stream().to_string();
        let is_new = !seen.contains(&text);
        if !is_new {
            errors.at(path, "this interface is listed twice; keep one");
        }
        seen.push(text);
        is_new
    });
}
