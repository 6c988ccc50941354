//! What the printer and the reader must agree on.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::registry;
use crate::schema::{Arity, Field, FieldKind, NodeClass, Type};

/// What the names of the ready classes start with.
pub const READY: &str = "ssa.";

/// Names are stricter here than where they are read, so that what is printed always reads back.
fn is_plain(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    !name.is_empty() && name.chars().all(is_allowed)
}

/// In quotes, unless it is a plain word.
pub fn quoted(name: &str) -> Cow<'_, str> {
    if is_plain(name) {
        return name.into();
    }
    format!("{name:?}").into()
}

pub fn with_sigil(sigil: char, name: &str) -> String {
    let name = quoted(name);
    let mut text = String::with_capacity(1 + name.len());
    text.push(sigil);
    text.push_str(&name);
    text
}

/// The name in the registry, or else the Rust name if that one is shared or there is none.
pub fn class_name(class: &NodeClass) -> Cow<'static, str> {
    static REGISTERED: LazyLock<FxHashMap<&NodeClass, Cow<'_, str>>> = LazyLock::new(|| {
        let names = unambiguous_names().into_iter();
        names
            .map(|(class, name)| (class, spelled_as_class(name)))
            .collect()
    });

    let registered = REGISTERED.get(class).cloned();
    registered.unwrap_or_else(|| spelled_as_class(class.type_name()))
}

fn spelled_as_class(name: &str) -> Cow<'_, str> {
    // With no sigil, these would read as an absent operand and as a number.
    if name == "_" || name.starts_with(|c: char| c.is_ascii_digit()) {
        return format!("{name:?}").into();
    }
    quoted(name)
}

fn unambiguous_names() -> FxHashMap<&'static NodeClass, &'static str> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for class in registry::classes() {
        *counts.entry(class.name()).or_default() += 1;
    }
    let unique = registry::classes().filter(|class| counts[class.name()] == 1);
    let shorten = |name: &'static str| {
        let short = name.strip_prefix(READY);
        short
            .filter(|short| !counts.contains_key(short))
            .unwrap_or(name)
    };
    unique.map(|class| (class, shorten(class.name()))).collect()
}

/// The fields that go by position: all but the caches, the regions, and that of the result.
pub fn positional(class: &NodeClass) -> impl Iterator<Item = &'static Field> + Clone + use<> {
    let result_field = class.meaning.result_field;
    let regions = class.meaning.regions;
    let fields = class.fields().iter();
    fields.filter(move |field| {
        let is_region = regions.iter().any(|region| region.field == field.index());
        !field.is_skipped() && Some(field.index()) != result_field && !is_region
    })
}

/// The list that has no brackets, since it is the only field, as in `return %a, %b`.
pub fn bare_list(class: &NodeClass) -> Option<&'static Field> {
    let mut fields = positional(class);
    let only = fields.next().filter(|_| fields.next().is_none())?;
    is_list_of_inputs(only).then_some(only)
}

/// The list that stands in parentheses after the callee, as in `call @f(%a, %b)`.
pub fn argument_list(class: &NodeClass) -> Option<&'static Field> {
    let callee = class.meaning.callee_field?;
    let next = positional(class).find(|field| field.index() > callee)?;
    is_list_of_inputs(next).then_some(next)
}

fn is_list_of_inputs(field: &Field) -> bool {
    field.kind() == FieldKind::Input && field.arity() == Arity::List
}

pub fn type_text(ty: Type) -> String {
    #[cfg(feature = "persist")]
    if let Ok(text) = crate::persist::types::write(ty, crate::persist::types::Spelling::Shortest) {
        return text;
    }
    ty.to_string()
}
