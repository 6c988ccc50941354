//! What the patterns of `#[rules]` call. The types of the fields choose among these.

use std::any::Any;

use super::data::Bits;
use crate::graph::Graph;
use crate::rewrite::{Arm, Replacement};
use crate::schema::{AnyId, Id, Node, NodeClass, NodeId, Parts, StructRef, View};

pub fn arm(
    depth: usize,
    reads_graph: bool,
    may_build_effects: bool,
    matcher: impl Fn(&Graph, NodeId, &StructRef<'_>) -> Option<Replacement<'static>> + 'static,
) -> Arm<'static> {
    Arm {
        matcher: Box::new(matcher),
        depth,
        reads_graph,
        may_build_effects,
    }
}

pub fn is_class<T: Node>(class: &NodeClass) -> bool {
    class.is::<T>()
}

/// Gives a field as the `T` that a pattern is for. An edge is looked through, and data is itself.
#[diagnostic::on_unimplemented(
    message = "a pattern for a `{T}` cannot match a `{Self}`",
    label = "on an edge, write the pattern of a class"
)]
pub trait Look<T> {
    fn look<'a>(&'a self, graph: &'a Graph) -> Option<&'a T>;
}

#[diagnostic::do_not_recommend]
impl<T> Look<T> for T {
    #[inline]
    fn look<'a>(&'a self, _: &'a Graph) -> Option<&'a T> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Look<T> for Box<T> {
    #[inline]
    fn look<'a>(&'a self, _: &'a Graph) -> Option<&'a T> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Node> Look<T> for StructRef<'_> {
    #[inline]
    fn look<'a>(&'a self, _: &'a Graph) -> Option<&'a T> {
        T::__view(*self)
    }
}

macro_rules! look_through {
    ($([$($parameters:tt)*] $edge:ty, |$it:ident| $id:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Node, $($parameters)*> Look<T> for $edge {
            #[inline]
            fn look<'a>(&'a self, graph: &'a Graph) -> Option<&'a T> {
                let $it = *self;
                graph.get($id)
            }
        }
    )*};
}

look_through! {
    [] NodeId, |id| id;
    [V: View + ?Sized] Id<V>, |id| id;
    [I: AnyId] Option<I>, |id| id?;
}

#[inline]
pub fn as_list<T>(list: &(impl AsRef<[T]> + ?Sized)) -> Option<&[T]> {
    Some(list.as_ref())
}

#[inline]
pub fn is_text(field: &(impl AsRef<str> + ?Sized), text: &str) -> bool {
    field.as_ref() == text
}

#[inline]
pub fn by_value<T: ToOwned + ?Sized>(value: &T) -> T::Owned {
    value.to_owned()
}

/// A struct or a variant that a pattern has matched.
pub struct Commuting<'a, T>(pub &'a T);

/// One of the orders in which the inputs of a struct are tried. It holds those to swap.
#[derive(Clone, Copy)]
pub struct Order<'a>(Option<[&'a dyn Any; 2]>);

impl<'a> Order<'a> {
    /// The field itself, or in the other order the one that it commutes with.
    #[inline(always)]
    pub fn get<F: Any>(self, field: &'a F) -> &'a F {
        let Some([Some(first), Some(second)]) =
            self.0.map(|pair| pair.map(<dyn Any>::downcast_ref::<F>))
        else {
            return field;
        };
        if std::ptr::eq(field, first) {
            second
        } else if std::ptr::eq(field, second) {
            first
        } else {
            field
        }
    }
}

pub struct Orders<'a> {
    has_begun: bool,
    swap: Option<[&'a dyn Any; 2]>,
}

impl<'a> Iterator for Orders<'a> {
    type Item = Order<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Order<'a>> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return Some(Order(None));
        }
        self.swap.take().map(|pair| Order(Some(pair)))
    }
}

impl<'a, T: Parts> Commuting<'a, T> {
    #[inline(always)]
    pub fn orders(&self) -> Orders<'a> {
        Orders {
            has_begun: false,
            swap: self.0.__commuting(),
        }
    }
}

/// The two values of a name that a pattern repeats. A call on `&&Repeated` prefers ids, then
/// floats by their bits, and then `PartialEq`.
pub struct Repeated<'a, A: ?Sized, B: ?Sized>(pub &'a A, pub &'a B);

pub mod fallbacks {
    use super::{AnyId, Bits, Commuting, NodeId, Orders, Repeated};

    pub trait __OneOrder<'a> {
        #[inline(always)]
        fn orders(&self) -> Orders<'a> {
            Orders {
                has_begun: false,
                swap: None,
            }
        }
    }

    impl<'a, T> __OneOrder<'a> for Commuting<'a, T> {}

    pub trait __SameNode {
        fn is_same(&self) -> bool;
    }

    impl<A: AnyId, B: AnyId> __SameNode for &Repeated<'_, A, B> {
        #[inline]
        fn is_same(&self) -> bool {
            let [first, second]: [NodeId; 2] = [(*self.0).into(), (*self.1).into()];
            first == second
        }
    }

    pub trait __SameBits {
        fn is_same(&self) -> bool;
    }

    impl<A: Bits> __SameBits for &Repeated<'_, A, A> {
        fn is_same(&self) -> bool {
            self.0.same(self.1)
        }
    }

    pub trait __SameData<A: ?Sized, B: ?Sized> {
        fn is_same(&self) -> bool
        where
            A: PartialEq<B>;
    }

    impl<A: ?Sized, B: ?Sized> __SameData<A, B> for Repeated<'_, A, B> {
        #[inline]
        fn is_same(&self) -> bool
        where
            A: PartialEq<B>,
        {
            self.0 == self.1
        }
    }
}
