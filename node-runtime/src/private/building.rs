//! What the right sides of `#[rules]` call. The types of the expressions choose among these.

use crate::phase::PhaseResult;
use crate::rewrite::{Building, Replacement};
use crate::schema::{AnyConstant, AnyId, Id, Node, NodeId, Type, TypeKind, View, typed};

pub fn replacement(
    build: impl FnOnce(&mut Building<'_>) -> PhaseResult + 'static,
) -> Replacement<'static> {
    Replacement::Built(Box::new(build))
}

/// Turns a value into what a field of the type `F` takes. A node is added, and gives its id.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` does not fit a field of the type `{F}`",
    label = "give an id or a node for an edge, and for data a value of the field's own type"
)]
pub trait Fit<F> {
    fn fit(self, site: &mut Building<'_>) -> PhaseResult<F>;
}

/// Each is an impl: its parameters, from which type to which, and how.
macro_rules! fit {
    ($([$($parameters:tt)*] $from:ty => $to:ty, |$it:ident, $site:pat_param| $value:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Fit<$to> for $from {
            #[inline]
            fn fit(self, $site: &mut Building<'_>) -> PhaseResult<$to> {
                let $it = self;
                Ok($value)
            }
        }
    )*};
}

// The graph checks the class of a typed edge when the node that holds it is added.
fit! {
    [T] T => T, |value, _| value;
    [T: TypeKind] T => Type, |value, _| value.into();
    [T: Node] T => NodeId, |node, site| site.add(node)?;
    [T: Node, V: View + ?Sized] T => Id<V>, |node, site| typed(site.add(node)?);
    [T: Node, I: AnyId] T => Option<I>, |node, site| Some(I::__from_node(site.add(node)?));
    [] AnyConstant => NodeId, |constant, site| site.add_constant(&constant)?;
    [V: View + ?Sized] Id<V> => NodeId, |id, _| id.into();
    [V: View + ?Sized] NodeId => Id<V>, |id, _| typed(id);
    [I: AnyId] NodeId => Option<I>, |id, _| Some(I::__from_node(id));
    [V: View + ?Sized, I: AnyId] Id<V> => Option<I>, |id, _| Some(I::__from_node(id.into()));
}

/// What an arm may give.
#[diagnostic::on_unimplemented(
    message = "a rule cannot give a `{Self}`",
    label = "give an id, a node, or a tuple or a `Vec` of those for several results",
    note = "for an `Option`, add `?`, which leaves the node alone if it is `None`"
)]
pub trait Outcome: Sized + 'static {
    fn give(self, site: &mut Building<'_>) -> PhaseResult;

    /// When it is the whole right side.
    fn alone(self) -> Replacement<'static> {
        replacement(move |site| self.give(site))
    }
}

macro_rules! existing {
    ($([$($parameters:tt)*] $id:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Outcome for $id {
            fn give(self, site: &mut Building<'_>) -> PhaseResult {
                give_one(self, site)
            }

            #[inline]
            fn alone(self) -> Replacement<'static> {
                Replacement::Existing(self.into())
            }
        }
    )*};
}

existing! {
    [] NodeId;
    [V: View + ?Sized] Id<V>;
}

#[diagnostic::do_not_recommend]
impl<T: Node> Outcome for T {
    fn give(self, site: &mut Building<'_>) -> PhaseResult {
        give_one(self, site)
    }
}

#[diagnostic::do_not_recommend]
impl Outcome for AnyConstant {
    fn give(self, site: &mut Building<'_>) -> PhaseResult {
        give_one(self, site)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Fit<NodeId> + 'static> Outcome for Vec<T> {
    fn give(self, site: &mut Building<'_>) -> PhaseResult {
        self.into_iter().try_for_each(|it| give_one(it, site))
    }
}

fn give_one(result: impl Fit<NodeId>, site: &mut Building<'_>) -> PhaseResult {
    let id = result.fit(site)?;
    site.give(id);
    Ok(())
}
