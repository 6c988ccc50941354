//! The rules for the keys that say what a class means.

use proc_macro2::Ident;
use syn::{Expr, Member};

use crate::attr::Kind;
use crate::errors::Errors;
use crate::model::{Item, member_name, named_member, without_groups};
use crate::options::Effects;

const EFFECTS: [&str; 5] = ["may_trap", "reads", "writes", "allocates", "observable"];

/// Reports each broken rule, and drops the key that breaks it.
pub fn check(item: &mut Item, errors: &mut Errors) {
    if item.is_stub {
        item.options.forget_meaning();
        return;
    }
    check_effect_names(item, errors);
    check_constant(item, errors);
    check_returns(item, errors);
    check_traps(item, errors);
    check_pure(item, errors);
    check_results(item, errors);
    check_types(item, errors);
    check_calls(item, errors);
    check_fold(item, errors);
    check_implies(item, errors);
    check_taken(item, errors);
    check_access(item, errors);
}

fn check_effect_names(item: &mut Item, errors: &mut Errors) {
    let Some((_, Effects::Listed(names))) = &mut item.options.effects else {
        return;
    };
    let mut known: Vec<Ident> = Vec::new();
    for name in names.drain(..) {
        if !EFFECTS.iter().any(|effect| name == effect) {
            let choices = EFFECTS.map(|effect| format!("`{effect}`")).join(", ");
            errors.at(
                &name,
                format!("unknown effect `{name}`; choose from {choices}"),
            );
        } else if known.contains(&name) {
            errors.at(&name, format!("`{name}` is given twice; keep one"));
        } else {
            known.push(name);
        }
    }
    *names = known;
}

/// A class that passes, and has no children, is value-numbered from here on.
fn check_pure(item: &mut Item, errors: &mut Errors) {
    let Some(pure) = item.options.pure.clone() else {
        return;
    };
    let successor = item.fields().find(|field| field.kind == Kind::Successor);
    let mut conflict = successor.map(|field| {
        let name = &field.name;
        format!("a `pure` node may be deleted, but control leaves this one by `{name}`")
    });
    if item.options.terminator.is_some() {
        conflict = Some("a `pure` node may be deleted, but a terminator never is".to_owned());
    }
    if item.options.effects.is_some() {
        conflict = Some("a `pure` node has no effects, but this one declares some".to_owned());
    }
    if let Some(conflict) = conflict {
        errors.at(&pure, format!("{conflict}; remove `pure`"));
        // What needs `value_number` would be reported as well.
        item.options.merge = None;
        for record in &mut item.records {
            record.commutative = None;
        }
    } else if item.fields().all(|field| field.kind != Kind::Child) {
        item.options.value_number.get_or_insert(pure);
    }
}

/// A class that passes is `pure` from here on.
fn check_constant(item: &mut Item, errors: &mut Errors) {
    let Some(key) = item.options.constant.clone() else {
        return;
    };
    let options = &item.options;
    let edge = item.fields().find(|field| field.kind != Kind::Data);
    let effects = options.effects.as_ref().map(|(key, _)| key);
    let fold = options.fold.as_ref().map(|(key, _)| key);
    let calls = options.calls.as_ref().map(|(key, _)| key);
    let results = options.results.as_ref().map(|(key, _)| key);
    let ends = options.ending();
    if let Some(field) = edge {
        let message = "a constant has no edges; remove this one, or write `pure` for `constant`";
        errors.at(field.attribute, message);
    } else if let Some(other) = effects.or(fold).or(calls).or(results).or(ends) {
        errors.at(
            other,
            format!("a constant is one value, and does nothing; remove `{other}`"),
        );
    } else {
        item.options.pure.get_or_insert(key);
        return;
    }
    item.options.constant = None;
}

/// A class that passes is a `terminator` from here on.
fn check_returns(item: &mut Item, errors: &mut Errors) {
    let Some(key) = item.options.returns.clone() else {
        return;
    };
    if let Some(field) = item.fields().find(|field| field.kind == Kind::Successor) {
        errors.at(
            field.attribute,
            "a return leaves the function, so it has no successor",
        );
    }
    let terminator = Ident::new("terminator", key.span());
    item.options.terminator.get_or_insert(terminator);
}

/// A class that passes is a `terminator` from here on, and by default has no other effect.
fn check_traps(item: &mut Item, errors: &mut Errors) {
    let Some(key) = item.options.traps.clone() else {
        return;
    };
    if item.options.returns.is_some() {
        errors.at(&key, "a class has `returns` or `traps`; keep one");
    }
    if let Some(field) = item.fields().find(|field| field.kind == Kind::Successor) {
        errors.at(
            field.attribute,
            "nothing runs after a trap, so it has no successor",
        );
    }
    let word = |word| Ident::new(word, key.span());
    item.options.terminator.get_or_insert(word("terminator"));
    let effects = Effects::Listed(vec![word("may_trap")]);
    item.options
        .effects
        .get_or_insert((word("effects"), effects));
}

/// The kind of the field that `member` names. If there is none, that is reported.
pub fn kind_of(item: &Item, member: &Member, errors: &mut Errors) -> Option<Kind> {
    let field = item.field(member);
    if field.is_none() {
        errors.at(
            member,
            format!("there is no field `{}`", member_name(member)),
        );
    }
    field.map(|field| field.kind)
}

fn check_results(item: &mut Item, errors: &mut Errors) {
    if let Some((key, member)) = item.options.results.take() {
        match kind_of(item, &member, errors) {
            _ if item.options.result.is_some() => {
                errors.at(key, "a class has `result` or `results`; keep one");
            }
            Some(Kind::Data) => item.options.results = Some((key, member)),
            Some(_) => errors.at(member, "`results` names a data field that lists types"),
            None => {}
        }
    }
    if let Some((key, ty)) = item.options.result.take()
        && stands_for_types(item, &ty, errors)
    {
        item.options.result = Some((key, ty));
    }
}

/// Only a bare field can be judged here. Any other expression is left to rustc.
fn stands_for_types(item: &Item, expression: &Expr, errors: &mut Errors) -> bool {
    match named_member(expression) {
        Some(member @ Member::Unnamed(_)) => has_types(item, &member, errors),
        Some(member) if item.field(&member).is_some() => has_types(item, &member, errors),
        _ => true,
    }
}

fn has_types(item: &Item, member: &Member, errors: &mut Errors) -> bool {
    match kind_of(item, member, errors) {
        Some(Kind::Input | Kind::Data | Kind::Child) => true,
        Some(kind) => {
            let name = member_name(member);
            let attribute = kind.attribute();
            errors.at(
                member,
                format!("`{name}` is `#[{attribute}]`, and so has no type"),
            );
            false
        }
        None => false,
    }
}

fn check_types(item: &mut Item, errors: &mut Errors) {
    let mut constraints = std::mem::take(&mut item.options.types);
    constraints.retain(|it| {
        has_types(item, &it.field, errors) & stands_for_types(item, &it.wanted, errors)
    });
    item.options.types = constraints;
}

fn check_calls(item: &mut Item, errors: &mut Errors) {
    let Some((key, member)) = item.options.calls.take() else {
        return;
    };
    match kind_of(item, &member, errors) {
        Some(Kind::Data) => item.options.calls = Some((key, member)),
        Some(_) => errors.at(
            member,
            "`calls` names a data field with the callee's name or number",
        ),
        None => {}
    }
}

fn check_fold(item: &mut Item, errors: &mut Errors) {
    let Some((key, hook)) = item.options.fold.take() else {
        return;
    };
    if item.options.terminator.is_some() {
        errors.at(
            key,
            "a terminator is never folded to a value; write `taken`",
        );
    } else if item.options.results.is_some() {
        errors.at(
            key,
            "`fold` gives one constant, so it needs `result`, not `results`",
        );
    } else if takes_the_inputs(item, &key, &hook, errors) {
        item.options.fold = Some((key, hook));
    }
}

fn check_taken(item: &mut Item, errors: &mut Errors) {
    let Some((key, hook)) = item.options.taken.take() else {
        return;
    };
    let mut kinds = item.fields().map(|field| field.kind);
    let has_choice = kinds.any(|it| matches!(it, Kind::Successor | Kind::Nested | Kind::Child));
    drop(kinds);
    if !has_choice {
        errors.at(key, "`taken` picks a successor, and this class has none");
    } else if takes_the_inputs(item, &key, &hook, errors) {
        item.options.taken = Some((key, hook));
    }
}

fn check_implies(item: &mut Item, errors: &mut Errors) {
    let is_sound = item.options.taken.is_some() && item.inputs().count() == 1;
    if let Some((key, _)) = item.options.implies.take_if(|_| !is_sound) {
        let message = "`implies` is `taken` turned around, so it needs that, and one `#[input]`";
        errors.at(key, message);
    }
}

fn check_access(item: &mut Item, errors: &mut Errors) {
    let has_effects = item.options.pure.is_some() || item.options.effects.is_some();
    if let Some((key, _)) = item.options.access.take_if(|_| !has_effects) {
        let message =
            "`access` says where a node reads or writes; say which it does in `effects(..)`";
        errors.at(key, message);
    }
}

fn takes_the_inputs(item: &Item, key: &Ident, hook: &Expr, errors: &mut Errors) -> bool {
    let closure = match without_groups(hook) {
        Expr::Closure(closure) => closure,
        Expr::Path(_) => return true,
        _ => {
            errors.at(
                hook,
                format!("`{key}` takes a closure, or the path of a function"),
            );
            return false;
        }
    };
    let names: Vec<_> = item
        .inputs()
        .map(|field| format!(", {}: &C", field.name))
        .collect();
    let is_typed = |pattern| matches!(pattern, &syn::Pat::Type(_));
    if closure.inputs.len() == 1 + names.len() && closure.inputs.iter().skip(1).all(is_typed) {
        return true;
    }
    let form = format!("|node{}|", names.concat());
    let message =
        format!("`{key}` takes the node, and a class of constants for each input: `{form}`");
    let parameters = &closure.inputs;
    if parameters.is_empty() {
        errors.at(closure, message);
    } else {
        errors.at(parameters, message);
    }
    false
}
