//! Finding an arm that an earlier one plainly hides. It goes by how the patterns are written, so it
//! may miss one, but never blames an arm that could fire.

use std::collections::BTreeMap;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Pat, PatIdent};

use super::Arm;
use super::pattern::{alternatives, class_of, is_binding, parts, text};
use crate::errors::Errors;

pub fn check(arms: &[Arm<'_>], errors: &mut Errors) {
    // By class: the patterns that take all that they fit.
    let mut earlier: BTreeMap<Option<String>, Vec<&Pat>> = BTreeMap::new();
    for arm in arms {
        let roots = alternatives(arm.pattern);
        let class = |root| class_of(root).map(|path| text(&path));
        for &root in &roots {
            let mut rivals = earlier.get(&class(root)).into_iter().flatten();
            if rivals.any(|rival| covers(rival, Some(root), &mut BTreeMap::new())) {
                errors.at(
                    root,
                    "an earlier arm takes every node that this one fits; move this one above it",
                );
            }
        }
        let is_conditional = arm.attributes.iter().any(|it| it.path().is_ident("cfg"));
        if arm.guard.is_none() && !is_conditional && !may_decline(arm.body.to_token_stream()) {
            for root in roots {
                earlier.entry(class(root)).or_default().push(root);
            }
        }
    }
}

/// Whether it has a `?` or a `return`, or a macro that might.
fn may_decline(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '?' | '!'),
        TokenTree::Ident(ident) => ident == "return",
        TokenTree::Group(group) => may_decline(group.stream()),
        TokenTree::Literal(_) => false,
    })
}

/// By name in the earlier pattern: the name that the later one has at its first place, if any.
type Names = BTreeMap<String, Option<String>>;

/// Whether `earlier` fits all that `later` does. `None` is a field that `later` leaves out.
fn covers(earlier: &Pat, later: Option<&Pat>, names: &mut Names) -> bool {
    let later_binding = match later {
        Some(Pat::Ident(binding)) if is_binding(binding) => Some(binding),
        _ => None,
    };
    match (earlier, later) {
        (Pat::Wild(_), _) => true,
        (Pat::Ident(binding), _) if is_binding(binding) => {
            let name = later_binding.map(|it| it.ident.to_string());
            let agrees = match names.insert(binding.ident.to_string(), name.clone()) {
                Some(first) => name.is_some() && first == name,
                None => true,
            };
            agrees
                && parts(earlier)
                    .into_iter()
                    .all(|inner| covers(inner, later, names))
        }
        (_, None) => false,
        (
            _,
            Some(Pat::Ident(PatIdent {
                subpat: Some((_, inner)),
                ..
            })),
        ) => covers(earlier, Some(inner), names),
        (Pat::Or(_) | Pat::Paren(_), Some(later))
        | (_, Some(later @ (Pat::Or(_) | Pat::Paren(_)))) => covers_each_case(earlier, later),
        (Pat::Struct(ours), Some(Pat::Struct(theirs))) => {
            text(&ours.path) == text(&theirs.path)
                && ours.fields.iter().all(|field| {
                    let other = theirs.fields.iter().find(|it| it.member == field.member);
                    covers(&field.pat, other.map(|it| &*it.pat), names)
                })
        }
        (Pat::TupleStruct(_) | Pat::Tuple(_) | Pat::Slice(_), Some(later)) => {
            let path = |pattern| class_of(pattern).map(|path| text(&path));
            std::mem::discriminant(earlier) == std::mem::discriminant(later)
                && path(earlier) == path(later)
                && covers_in_order(&parts(earlier), &parts(later), names)
        }
        (_, Some(later)) => text(earlier) == text(later),
    }
}

/// A name inside a case may be repeated outside it, so only cases without names are judged.
fn covers_each_case(earlier: &Pat, later: &Pat) -> bool {
    let is_covered = |case| {
        alternatives(earlier).into_iter().any(|ours| {
            let mut names = Names::new();
            covers(ours, Some(case), &mut names) && names.is_empty()
        })
    };
    alternatives(later).into_iter().all(is_covered)
}

fn covers_in_order(earlier: &[&Pat], later: &[&Pat], names: &mut Names) -> bool {
    let has_rest =
        |pattern: &&Pat| text(pattern).ends_with("..") && !matches!(pattern, Pat::Range(_));
    if let [Pat::Rest(_)] = earlier {
        return true;
    }
    let mut pairs = earlier.iter().zip(later);
    earlier.len() == later.len()
        && !earlier.iter().chain(later).any(has_rest)
        && pairs.all(|(ours, theirs)| covers(ours, Some(theirs), names))
}
