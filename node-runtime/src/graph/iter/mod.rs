//! The iterators of the graph's queries.
//!
//! They are named types because an `impl Iterator` might have a destructor, and the borrow checker
//! would then refuse `if let Some(edge) = graph.uses(id).next() { graph.set_edge(edge, ..) }`.

mod incoming;
mod nodes;
mod outgoing;
mod slots;
mod tree;

use std::fmt;
use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};

pub use self::incoming::{IncomingEdges, Users, UsesOfKind};
pub use self::nodes::{Nodes, NodesOf};
pub use self::outgoing::{Edges, InputEdges, Targets};
pub use self::slots::Slots;
pub use self::tree::{Ancestors, Descendants};
use crate::schema::AnyId;
pub use crate::schema::SequenceIter;

// They point into the user's structs, but read only the ids there, which no `&Graph` can change.
impl UnwindSafe for Edges<'_> {}
impl UnwindSafe for InputEdges<'_> {}
impl UnwindSafe for Slots<'_> {}
impl UnwindSafe for Targets<'_> {}
impl RefUnwindSafe for Edges<'_> {}
impl RefUnwindSafe for InputEdges<'_> {}
impl RefUnwindSafe for Slots<'_> {}
impl RefUnwindSafe for Targets<'_> {}

macro_rules! usual_traits {
    ($($name:ident $(<$id:ident>)?),*) => {$(
        impl<$($id: AnyId)?> FusedIterator for $name<'_ $(, $id)?> {}

        impl<$($id: AnyId + fmt::Debug)?> fmt::Debug for $name<'_ $(, $id)?> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.clone()).finish()
            }
        }
    )*};
}

usual_traits!(Nodes, NodesOf<I>, Ancestors<I>, Descendants<I>);
usual_traits!(Targets, Slots, Edges, InputEdges);
usual_traits!(IncomingEdges, Users, UsesOfKind);
