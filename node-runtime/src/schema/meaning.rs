//! What a class declares of its values, types and calls, as the derive hands it over.

#![allow(
    missing_docs,
    reason = "much is reachable only through the hidden module"
)]

use std::any::Any;
use std::sync::Arc;

use super::{AnyConstant, Id, Node, NodeId, Parts, Result, StructRef, Type, TypeKind, View};

/// Each hook takes a node of its class.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub is_constant: bool,
    pub returns: bool,
    pub results: Option<fn(StructRef<'_>) -> Results<'_>>,
    /// Whether they are declared by `results`, not by `result`.
    pub has_result_list: bool,
    /// The data field that `result` or `results` names.
    pub result_field: Option<usize>,
    pub types: Option<fn(StructRef<'_>, &mut Vec<Constraint>)>,
    /// That of a constant gives the constant.
    pub fold: Option<fn(StructRef<'_>, KnownConstants<'_>) -> Option<AnyConstant>>,
    pub taken: Option<fn(StructRef<'_>, KnownConstants<'_>) -> Option<usize>>,
    pub callee: Option<fn(StructRef<'_>) -> Option<Callee<'_>>>,
    /// The field that `calls` names.
    pub callee_field: Option<usize>,
    /// `Graph::update`, for a terminator with `#[edges]` fields.
    pub update: Option<Update>,
}

pub type KnownConstants<'a> = &'a dyn Fn(NodeId) -> Option<AnyConstant>;

/// Takes the graph first.
type Update = fn(&mut dyn Any, NodeId, &mut dyn FnMut(&mut dyn Parts)) -> Result<()>;

impl Meaning {
    pub const NONE: Meaning = Meaning {
        is_constant: false,
        returns: false,
        results: None,
        has_result_list: false,
        result_field: None,
        types: None,
        fold: None,
        taken: None,
        callee: None,
        callee_field: None,
        update: None,
    };
}

/// A type, or where to find one.
#[derive(Clone, Copy)]
pub enum Term {
    Type(Type),
    /// That of the node's one value.
    Of(NodeId),
    /// That of one of the node's results.
    Nth(NodeId, usize),
}

/// The values that a node gives.
#[derive(Clone, Copy)]
pub enum Results<'a> {
    One(Term),
    /// It may be empty.
    List(&'a [Type]),
}

impl Results<'_> {
    pub const NONE: Self = Results::List(&[]);

    /// That of a node which is itself a value.
    #[inline]
    pub(crate) fn only(self) -> Option<Term> {
        match self {
            Results::One(term) => Some(term),
            Results::List(&[ty]) => Some(Term::Type(ty)),
            Results::List(_) => None,
        }
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        match self {
            Results::One(_) => 1,
            Results::List(types) => types.len(),
        }
    }
}

/// One `field = wanted` of `types(..)`.
pub struct Constraint {
    #[cfg_attr(
        not(feature = "ssa"),
        expect(dead_code, reason = "only the checker names it")
    )]
    pub(crate) field: usize,
    pub(crate) found: Vec<Term>,
    pub(crate) wanted: Vec<Term>,
}

impl Constraint {
    pub fn new<A: Types + ?Sized, B: Types + ?Sized>(field: usize, found: &A, wanted: &B) -> Self {
        let mut constraint = Constraint {
            field,
            found: Vec::new(),
            wanted: Vec::new(),
        };
        found.push_terms(&mut constraint.found);
        wanted.push_terms(&mut constraint.wanted);
        // One type beside a list holds for each element.
        if !B::IS_LIST {
            constraint.wanted = constraint.wanted.repeat(constraint.found.len());
        }
        constraint
    }
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` is neither one type nor one input",
    label = "give a type, a field that holds one, or an input; for a list, write `results`",
    note = "a struct or enum of your own needs `#[derive(Type)]`"
)]
pub trait OneType {
    fn term(&self) -> Option<Term>;
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` stands for no types",
    label = "give a type, an input, or a list or an `Option` of those",
    note = "a struct or enum of your own needs `#[derive(Type)]`"
)]
pub trait Types {
    const IS_LIST: bool = true;
    fn push_terms(&self, out: &mut Vec<Term>);
}

macro_rules! one_type {
    ($([$($parameters:tt)*] $ty:ty, |$it:ident| $term:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> OneType for $ty {
            #[inline]
            fn term(&self) -> Option<Term> {
                let $it = self;
                Some($term)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Types for $ty {
            const IS_LIST: bool = false;

            fn push_terms(&self, out: &mut Vec<Term>) {
                out.extend(self.term());
            }
        }
    )*};
}

one_type! {
    [] Term, |term| *term;
    [] Type, |ty| Term::Type(*ty);
    [T: TypeKind] T, |value| Term::Type(Type::of(value));
    [] NodeId, |id| Term::Of(*id);
    [T: ?Sized] Id<T>, |id| Term::Of((*id).into());
}

#[diagnostic::do_not_recommend]
impl<T: OneType> OneType for Option<T> {
    #[inline]
    fn term(&self) -> Option<Term> {
        self.as_ref()?.term()
    }
}

macro_rules! list_of_types {
    ($([$($parameters:tt)*] $list:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Types, $($parameters)*> Types for $list {
            fn push_terms(&self, out: &mut Vec<Term>) {
                for element in self.iter() {
                    element.push_terms(out);
                }
            }
        }
    )*};
}

list_of_types!(
    [] Option<T>, [] Vec<T>, [] [T], [] &[T], [] Box<[T]>, [] Arc<[T]>, [const N: usize] [T; N]
);

#[inline]
pub fn one_result(result: &impl OneType) -> Results<'static> {
    result.term().map_or(Results::NONE, Results::One)
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` is no list of types",
    label = "`results` names a field such as a `Vec<Type>`; for one type, write `result`"
)]
pub trait ResultList {
    fn results(&self) -> Results<'_>;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<[Type]>> ResultList for T {
    #[inline]
    fn results(&self) -> Results<'_> {
        Results::List(self.as_ref())
    }
}

/// The function that a call names.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Name(&'a str),
    Number(usize),
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` names no function",
    label = "`calls` takes a name or a number, or an `Option` of one for a call that may be indirect"
)]
pub trait NamesCallee {
    fn callee(&self) -> Option<Callee<'_>>;
}

macro_rules! names_callee {
    ($($ty:ty),* => |$it:ident| $callee:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl NamesCallee for $ty {
            #[inline]
            fn callee(&self) -> Option<Callee<'_>> {
                let $it = self;
                $callee
            }
        }
    )*};
}

names_callee!(String, Box<str>, Arc<str>, &str => |name| Some(Callee::Name(name)));
names_callee!(u16 => |number| Some(Callee::Number(usize::from(*number))));
names_callee!(u32, u64 => |number| usize::try_from(*number).ok().map(Callee::Number));
names_callee!(usize => |number| Some(Callee::Number(*number)));

#[diagnostic::do_not_recommend]
impl<T: NamesCallee> NamesCallee for Option<T> {
    #[inline]
    fn callee(&self) -> Option<Callee<'_>> {
        self.as_ref()?.callee()
    }
}

/// The struct that a hook was called on.
#[inline]
pub fn own_struct<T: Node>(node: StructRef<'_>) -> &T {
    let Some(node) = T::__view(node) else {
        unreachable!("a hook is called on its own class")
    };
    node
}
