//! A pattern as nested tests. What follows a test stands inside it, so that a later failure goes
//! back to the other order of a commutative node, or to the next alternative.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprLit, Lit, Pat, PatIdent, Path};

use crate::errors::Errors;

/// The variable that refers to the id of the node that a pattern starts at.
const ROOT: &str = "__root";

/// Each name so far, with the variable that refers to its value.
#[derive(Clone, Default)]
pub struct Bindings {
    first: Vec<(PatIdent, Ident)>,
    repeats: Vec<Ident>,
}

impl Bindings {
    /// Declares those of the user's variables that pass `test`.
    pub fn by_value(&self, test: impl Fn(&Ident) -> bool) -> TokenStream {
        let mut tokens = TokenStream::new();
        for (
            PatIdent {
                mutability, ident, ..
            },
            place,
        ) in &self.first
        {
            if test(ident) {
                tokens.extend(quote!(let #mutability #ident = __rt::by_value(#place);));
            }
        }
        // A repetition is a use, to the lints and to an editor.
        let repeats = self.repeats.iter().filter(|name| test(name));
        quote!(#tokens #(let _ = &#repeats;)*)
    }
}

/// A pattern, and the variable that refers to what it must fit.
#[derive(Clone)]
struct Goal<'a> {
    pattern: &'a Pat,
    place: Ident,
    /// The variable with the order of the nearest struct around it.
    order: Option<Ident>,
}

/// Gives the code for when all has fitted.
type Then<'a> = &'a dyn Fn(&Bindings) -> TokenStream;

pub struct Matcher<'e> {
    errors: &'e mut Errors,
    variable_count: usize,
}

impl<'e> Matcher<'e> {
    pub fn new(errors: &'e mut Errors) -> Self {
        Matcher {
            errors,
            variable_count: 0,
        }
    }

    pub fn root(&mut self, pattern: &Pat, then: Then<'_>) -> TokenStream {
        let place = format_ident!("{ROOT}");
        let goal = Goal {
            pattern,
            place: place.clone(),
            order: None,
        };
        let code = self.solve(vec![goal], Bindings::default(), then);
        quote!(let #place = &__node; #code)
    }

    fn variable(&mut self) -> Ident {
        self.variable_count += 1;
        format_ident!("__part{}", self.variable_count)
    }

    /// `goals` is a stack.
    fn solve(
        &mut self,
        mut goals: Vec<Goal<'_>>,
        bindings: Bindings,
        then: Then<'_>,
    ) -> TokenStream {
        let Some(goal) = goals.pop() else {
            return then(&bindings);
        };
        let Goal { pattern, place, .. } = &goal;
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => self.solve(goals, bindings, then),
            Pat::Paren(inner) => {
                goals.push(Goal {
                    pattern: &inner.pat,
                    ..goal
                });
                self.solve(goals, bindings, then)
            }
            Pat::Ident(binding) if is_binding(binding) => {
                self.bind(binding, goal, goals, bindings, then)
            }
            Pat::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => {
                let rest = self.solve(goals, bindings, then);
                quote!(if __rt::is_text(#place, #text) { #rest })
            }
            Pat::Lit(ExprLit {
                lit: Lit::Float(number),
                ..
            }) => {
                // To Rust's own patterns, 0.0 is -0.0.
                let is_negative = number.base10_digits().starts_with('-');
                let has_sign = quote!(#place.is_sign_negative() == #is_negative);
                let rest = self.solve(goals, bindings, then);
                quote!(if let #pattern = *#place { if #has_sign { #rest } })
            }
            Pat::Lit(_) | Pat::Range(_) => {
                let rest = self.solve(goals, bindings, then);
                quote!(if let #pattern = *#place { #rest })
            }
            Pat::Or(_) => self.one_of(goal, goals, bindings, then),
            Pat::Ident(_)
            | Pat::Path(_)
            | Pat::Struct(_)
            | Pat::TupleStruct(_)
            | Pat::Tuple(_)
            | Pat::Slice(_) => self.take_apart(goal, goals, bindings, then),
            _ => {
                let message =
                    "a rule takes classes, data, lists, literals, ranges, names, `_` and `|`";
                self.errors.at(pattern, message);
                quote!()
            }
        }
    }

    fn bind<'a>(
        &mut self,
        binding: &'a PatIdent,
        goal: Goal<'a>,
        mut goals: Vec<Goal<'a>>,
        mut bindings: Bindings,
        then: Then<'_>,
    ) -> TokenStream {
        if let Some(by_ref) = binding.by_ref {
            self.errors
                .at(by_ref, "a rule binds by value; remove `ref`");
        }
        let place = goal.place.clone();
        if let Some((_, inner)) = &binding.subpat {
            goals.push(Goal {
                pattern: inner,
                ..goal
            });
        }
        let name = &binding.ident;
        let Some((_, first)) = bindings
            .first
            .iter()
            .find(|(other, _)| other.ident == *name)
        else {
            bindings.first.push((binding.clone(), place));
            return self.solve(goals, bindings, then);
        };
        let span = Span::call_site().located_at(name.span());
        let test = quote_spanned!(span=> (&&__rt::Repeated(#first, #place)).is_same());
        bindings.repeats.push(name.clone());
        let rest = self.solve(goals, bindings, then);
        quote!(if #test { #rest })
    }

    fn one_of<'a>(
        &mut self,
        goal: Goal<'a>,
        goals: Vec<Goal<'a>>,
        bindings: Bindings,
        then: Then<'_>,
    ) -> TokenStream {
        let cases = alternatives(goal.pattern).into_iter();
        let cases = cases.map(|pattern| Goal {
            pattern,
            ..goal.clone()
        });
        if binds(goal.pattern) {
            let with_rest = cases.map(|case| goals.iter().cloned().chain([case]).collect());
            let codes: Vec<_> = with_rest
                .map(|goals| self.solve(goals, bindings.clone(), then))
                .collect();
            return quote!(#({ #codes })*);
        }
        // Which one fits makes no difference, so what follows is written once.
        let label = syn::Lifetime::new(&format!("'{}", self.variable()), Span::call_site());
        let fits = |_: &Bindings| quote!(break #label true;);
        let tests: Vec<_> = cases
            .map(|case| self.solve(vec![case], Bindings::default(), &fits))
            .collect();
        let rest = self.solve(goals, bindings, then);
        quote!(let __fits = #label: { #({ #tests })* false }; if __fits { #rest })
    }

    /// The pattern is matched one level deep, with a variable for each part.
    fn take_apart<'a>(
        &mut self,
        goal: Goal<'a>,
        mut goals: Vec<Goal<'a>>,
        bindings: Bindings,
        then: Then<'_>,
    ) -> TokenStream {
        let mut parts = Vec::new();
        let mut shallow = goal.pattern.clone();
        for (slot, pattern) in parts_mut(&mut shallow)
            .into_iter()
            .zip(self::parts(goal.pattern))
        {
            if matches!(pattern, Pat::Wild(_) | Pat::Rest(_)) {
                continue;
            }
            let place = self.variable();
            let rest = is_named_rest(pattern).then(|| quote!(@ ..));
            *slot = Pat::Verbatim(quote!(ref #place #rest));
            parts.push((pattern, place));
        }
        if let Pat::Struct(pattern) = &mut shallow {
            for field in &mut pattern.fields {
                field.colon_token.get_or_insert_default();
            }
        }

        let whole = self.variable();
        let may_commute =
            matches!(goal.pattern, Pat::Struct(_) | Pat::TupleStruct(_)) && !parts.is_empty();
        let own_order = may_commute.then(|| self.variable());
        let order = own_order.clone().or(goal.order);
        let swapped = parts.iter().filter(|(pattern, _)| !is_named_rest(pattern));
        let swaps = swapped.filter_map(|(_, place)| {
            order
                .as_ref()
                .map(|order| quote!(let #place = #order.get(#place);))
        });
        let swaps: TokenStream = swaps.collect();
        for (pattern, place) in parts.into_iter().rev() {
            goals.push(Goal {
                pattern,
                place,
                order: order.clone(),
            });
        }
        let rest = self.solve(goals, bindings, then);
        let rest = match own_order {
            Some(order) => {
                quote!(for #order in (&__rt::Commuting(#whole)).orders() { #swaps #rest })
            }
            None => quote!(#swaps #rest),
        };

        let span = Span::call_site().located_at(goal.pattern.span());
        let mut place = goal.place.clone();
        place.set_span(span);
        let viewed = match goal.pattern {
            Pat::Slice(_) => quote_spanned!(span=> __rt::as_list(#place)),
            _ if place == ROOT => quote_spanned!(span=> __rt::Look::look(__struct, __graph)),
            _ => quote_spanned!(span=> __rt::Look::look(#place, __graph)),
        };
        quote!(if let __rt::Some(#whole @ &#shallow) = #viewed { #rest })
    }
}

/// As Rust's own naming has it, a capital starts a class, a variant or a constant.
pub fn is_binding(pattern: &PatIdent) -> bool {
    pattern.subpat.is_some() || !pattern.ident.to_string().starts_with(char::is_uppercase)
}

fn is_named_rest(pattern: &Pat) -> bool {
    let Pat::Ident(PatIdent {
        subpat: Some((_, inner)),
        ..
    }) = pattern
    else {
        return false;
    };
    matches!(**inner, Pat::Rest(_))
}

/// The patterns right inside this one.
pub fn parts(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Struct(it) => it.fields.iter().map(|field| &*field.pat).collect(),
        Pat::TupleStruct(it) => it.elems.iter().collect(),
        Pat::Tuple(it) => it.elems.iter().collect(),
        Pat::Slice(it) => it.elems.iter().collect(),
        Pat::Or(it) => it.cases.iter().collect(),
        Pat::Paren(it) => vec![&it.pat],
        Pat::Ident(it) => it.subpat.iter().map(|(_, inner)| &**inner).collect(),
        _ => Vec::new(),
    }
}

fn parts_mut(pattern: &mut Pat) -> Vec<&mut Pat> {
    match pattern {
        Pat::Struct(it) => it.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        Pat::TupleStruct(it) => it.elems.iter_mut().collect(),
        Pat::Tuple(it) => it.elems.iter_mut().collect(),
        Pat::Slice(it) => it.elems.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn binds(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(it) if is_binding(it)) || parts(pattern).into_iter().any(binds)
}

/// The cases of `a | b`, or else the pattern itself.
pub fn alternatives(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Or(_) | Pat::Paren(_) => parts(pattern).into_iter().flat_map(alternatives).collect(),
        _ => vec![pattern],
    }
}

/// The path that the pattern starts with, if it has just one.
pub fn class_of(pattern: &Pat) -> Option<Path> {
    match pattern {
        Pat::Struct(it) => Some(it.path.clone()),
        Pat::TupleStruct(it) => Some(it.path.clone()),
        Pat::Path(it) => Some(it.path.clone()),
        Pat::Ident(it) if !is_binding(it) => Some(it.ident.clone().into()),
        Pat::Ident(it) => class_of(&it.subpat.as_ref()?.1),
        Pat::Paren(it) => class_of(&it.pat),
        _ => None,
    }
}

/// The most structs that lie within each other. Some may be data, so it may be more than the
/// levels of nodes.
pub fn depth(pattern: &Pat) -> usize {
    let is_struct = match pattern {
        Pat::Struct(_) => true,
        Pat::TupleStruct(it) => !it.path.is_ident("Some"),
        _ => false,
    };
    let inside = parts(pattern).into_iter().map(depth).max();
    usize::from(is_struct) + inside.unwrap_or(0)
}

pub fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}
