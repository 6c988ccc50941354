//! What a class declares of its values, types and calls, as the derive hands it over.

#![allow(
    missing_docs,
    reason = "much is reachable only through the hidden module"
)]

use std::any::Any;
use std::sync::Arc;

use super::{
    Access, AnyConstant, AnyId, Id, Node, NodeId, Parts, Result, Sequence, StructRef, Type,
    TypeKind, View,
};

/// Each hook takes a node of its class.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub is_constant: bool,
    pub returns: bool,
    pub traps: bool,
    pub results: Option<fn(StructRef<'_>) -> Results<'_>>,
    /// Whether they are declared by `results`, not by `result`.
    pub has_result_list: bool,
    /// The data field that `result` or `results` names.
    pub result_field: Option<usize>,
    pub types: Option<fn(StructRef<'_>, &mut Constraints)>,
    /// That of a constant gives the constant.
    pub fold: Option<fn(StructRef<'_>, KnownConstants<'_>) -> Option<AnyConstant>>,
    pub taken: Option<fn(StructRef<'_>, KnownConstants<'_>) -> Option<usize>>,
    pub implies: Option<fn(StructRef<'_>, usize) -> Option<AnyConstant>>,
    pub access: Option<AccessHook>,
    pub callee: Option<fn(StructRef<'_>) -> Option<Callee<'_>>>,
    /// The field that `calls` names.
    pub callee_field: Option<usize>,
    /// `Graph::update`, for a terminator with `#[edges]` fields, and beside `result_list`.
    pub update: Option<Update>,
    /// In field order.
    pub regions: &'static [Region],
    /// Gives the field that `results` names, if the class has regions.
    pub result_list: Option<fn(&mut dyn Parts) -> &mut dyn Any>,
}

/// A `#[child(region)]`. Fields are named by their index.
#[derive(Clone, Copy)]
pub struct Region {
    pub field: usize,
    pub kind: RegionKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RegionKind {
    Opaque,
    Choice,
    Repeats {
        carried: Option<usize>,
        condition: Option<usize>,
    },
}

pub type KnownConstants<'a> = &'a dyn Fn(NodeId) -> Option<AnyConstant>;

/// Takes the graph first.
type AccessHook = fn(&dyn Any, NodeId) -> Option<Access>;

/// Takes the graph first.
type Update = fn(&mut dyn Any, NodeId, &mut dyn FnMut(&mut dyn Parts)) -> Result<()>;

impl Meaning {
    pub const NONE: Meaning = Meaning {
        is_constant: false,
        returns: false,
        traps: false,
        results: None,
        has_result_list: false,
        result_field: None,
        types: None,
        fold: None,
        taken: None,
        implies: None,
        access: None,
        callee: None,
        callee_field: None,
        update: None,
        regions: &[],
        result_list: None,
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
#[derive(Default)]
pub struct Constraint {
    pub(crate) field: usize,
    pub(crate) found: Vec<Term>,
    pub(crate) wanted: Vec<Term>,
    /// Whether `wanted` is one type, which holds for each of `found`.
    pub(crate) is_for_each: bool,
}

impl Constraint {
    /// The types that `found` must have, one for one.
    #[inline]
    pub(crate) fn wanted_for_each(&self) -> impl ExactSizeIterator<Item = Term> {
        let copies = if self.is_for_each {
            self.found.len()
        } else {
            1
        };
        let step = usize::from(!self.is_for_each);
        (0..self.wanted.len() * copies).map(move |position| self.wanted[position * step])
    }
}

/// Those of one node. It keeps its memory for the next.
#[derive(Default)]
pub struct Constraints {
    room: Vec<Constraint>,
    len: usize,
}

impl Constraints {
    #[inline(never)]
    pub fn add<A: Types + ?Sized, B: Types + ?Sized>(
        &mut self,
        field: usize,
        found: &A,
        wanted: &B,
    ) {
        let constraint = self.start(field, !B::IS_LIST);
        found.push_terms(&mut constraint.found);
        wanted.push_terms(&mut constraint.wanted);
    }

    fn start(&mut self, field: usize, is_for_each: bool) -> &mut Constraint {
        if self.len == self.room.len() {
            self.room.push(Constraint::default());
        }
        let constraint = &mut self.room[self.len];
        self.len += 1;
        constraint.field = field;
        constraint.is_for_each = is_for_each;
        constraint.found.clear();
        constraint.wanted.clear();
        constraint
    }

    /// Gives those that `fill` adds.
    pub(crate) fn refill(&mut self, fill: impl FnOnce(&mut Self)) -> &mut [Constraint] {
        self.len = 0;
        fill(self);
        &mut self.room[..self.len]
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
                let $it = self;
                out.push($term);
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

/// A region stands for the parameters of its first block.
#[diagnostic::do_not_recommend]
impl<I: AnyId> Types for Sequence<I> {
    fn push_terms(&self, out: &mut Vec<Term>) {
        out.extend(self.first().map(|block| Term::Of(block.into())));
    }
}

macro_rules! joined_types {
    ($(($($index:tt $element:ident),*)),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($element: Types + ?Sized),*> Types for ($(&$element,)*) {
            fn push_terms(&self, out: &mut Vec<Term>) {
                $(self.$index.push_terms(out);)*
            }
        }
    )*};
}

joined_types!((0 A), (0 A, 1 B), (0 A, 1 B, 2 C), (0 A, 1 B, 2 C, 3 D));

#[inline(never)]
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
    match T::__view(node) {
        Some(node) => node,
        None => of_another_class(),
    }
}

#[cold]
pub fn of_another_class() -> ! {
    unreachable!("a hook is called on its own class")
}

pub fn own_struct_mut<T: Node>(node: &mut dyn Parts) -> &mut T {
    let own = node.__as_any_mut().downcast_mut();
    own.expect("a hook is called on its own class")
}
