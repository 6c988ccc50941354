//! The rules for a class that has regions.

use syn::Member;

use super::meaning::kind_of;
use crate::attr::Kind;
use crate::errors::Errors;
use crate::model::{Derive, Item, member_name};
use crate::region::Region;

/// If a rule is broken, the regions are plain children from here on.
pub fn check(item: &mut Item, errors: &mut Errors) {
    if item.is_stub || item.regions().next().is_none() {
        return;
    }
    let is_sound = check_holder(item, errors) && check_kinds(item, errors);
    if !is_sound {
        for field in item.records.iter_mut().flat_map(|it| &mut it.fields) {
            field.options.region = None;
        }
    }
}

fn check_holder(item: &Item, errors: &mut Errors) -> bool {
    let options = &item.options;
    if item.derive == Derive::Edges {
        for (key, _) in item.fields().filter_map(|it| it.options.region.as_ref()) {
            errors.at(key, "a region is a field of the node class itself");
        }
        return false;
    }
    let ends = options.ending();
    let calls = options.calls.as_ref().map(|(key, _)| key);
    let fold = options.fold.as_ref().map(|(key, _)| key);
    if let Some(key) = ends.or(calls).or(fold) {
        errors.at(key, format!("a class with regions cannot have `{key}`"));
        return false;
    }
    let mut others = item.fields().filter(|it| it.options.region.is_none());
    let Some(other) = others.find(|it| matches!(it.kind, Kind::Child | Kind::Successor)) else {
        return true;
    };
    let message = match other.kind {
        Kind::Child => "in a class with regions each child is one; write `#[child(region)]`",
        _ => "a class with regions has no successor; the next instruction runs after it",
    };
    errors.at(other.attribute, message);
    false
}

fn check_kinds(item: &Item, errors: &mut Errors) -> bool {
    let mut is_sound = true;
    let mut first: Option<&Region> = None;
    for (field, region) in item.regions() {
        match (first, region) {
            (_, Region::Opaque) | (Some(Region::Choice), Region::Choice) => {}
            (None, _) => first = Some(region),
            _ => {
                let message = "the results come from one `repeats` region, or from `choice` \
                               regions; write a bare `region` here";
                errors.at(field.attribute, message);
                is_sound = false;
            }
        }
        if let Region::Repeats { carried, condition } = region {
            for member in carried.iter().chain(condition) {
                is_sound &= names_an_input(item, member, errors);
            }
            if let Some(member) = condition.as_ref().filter(|_| condition == carried) {
                errors.at(member, format!("`{}` is named twice", member_name(member)));
                is_sound = false;
            }
        }
    }
    is_sound
}

fn names_an_input(item: &Item, member: &Member, errors: &mut Errors) -> bool {
    let kind = kind_of(item, member, errors);
    if kind.is_some_and(|kind| kind != Kind::Input) {
        let name = member_name(member);
        errors.at(
            member,
            format!("a loop starts from inputs; mark `{name}` `#[input]`"),
        );
    }
    kind == Some(Kind::Input)
}
