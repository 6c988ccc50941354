//! The graph: its storage, queries and edits.

mod add;
mod changes;
mod compact;
mod copy;
mod edit;
mod faults;
pub mod iter;
mod layout;
#[cfg(feature = "persist")]
mod load;
mod numbering;
mod print;
mod query;
mod refusals;
mod remove;
mod replace;
mod store;
mod verify;

use std::any::TypeId;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

pub use self::changes::{Change, Replacement, Subscription};
pub use self::faults::{Fault, FaultKind, Faults};
#[cfg(feature = "persist")]
pub(crate) use self::print::write_fields;
pub use self::query::{Cursor, Edge, Mark};
pub use self::verify::run_rule;
use crate::maps::NodeMap;
use crate::schema::Location;
use crate::storage::{EdgeImage, Tables};

/// Owns nodes of any classes, and keeps the reverse of every edge.
///
/// `graph[id]` is the user's struct, or a `&dyn Trait`. An edit either keeps all reverse edges right, or returns an
/// [`Error`](crate::Error) and changes nothing. Every edit gives [`DeadNode`](crate::ErrorKind::DeadNode) for an id
/// that names no live node, and [`WrongClass`](crate::ErrorKind::WrongClass) where a typed id or edge does not
/// accept a node. Indexing and queries panic on a dead id, as slices do; [`get`](Self::get),
/// [`downcast`](Self::downcast) and [`contains`](Self::contains) do not.
///
/// Nodes come in id order and edges in field order. The order of uses and predecessors is unspecified, but depends
/// only on the sequence of edits. Costs are amortised. A clone keeps ids, and has no subscribers.
///
/// ```
/// use node_runtime::prelude::*;
///
/// #[derive(Node)]
/// struct Const(i64);
/// #[derive(Node)]
/// struct Neg { #[input] x: NodeId }
///
/// let mut graph = Graph::new();
/// let (one, two) = (graph.add(Const(1))?, graph.add(Const(2))?);
/// let neg = graph.add(Neg { x: one.into() })?;
/// graph.set(neg, Neg::X, two)?;
/// assert_eq!((graph.use_count(one), graph.use_count(two)), (0, 1));
/// assert_eq!(graph[neg].x, two);
/// # Ok::<(), node_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Graph {
    headers: Vec<store::Header>,
    stores: Vec<store::Store>,
    store_of_type: FxHashMap<TypeId, u32>,
    tables: Tables,
    locations: NodeMap<Location>,
    numbering: numbering::Index,
    watch: changes::Watch,
    /// Kept for its memory.
    scratch: EdgeImage,
    /// Whether any class so far has a typed edge. If not, moving edges needs no checks.
    has_typed_edges: bool,
    dead: usize,
    /// Edits other than adding and removing, which `headers` and `dead` count.
    edits: u64,
    /// The dead ids that compaction has dropped.
    forgotten: u64,
    identity: Identity,
}

/// Tells graphs apart, a clone from its original too.
#[derive(Debug)]
struct Identity(u64);

impl Default for Identity {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Identity(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Identity::default()
    }
}

/// One state of one graph. While [`Graph::version`] stays equal, nothing has been edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub(crate) graph: u64,
    pub(crate) added: u64,
    pub(crate) removed: u64,
    edits: u64,
}

impl Graph {
    /// An empty graph. It allocates nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Identifies this graph as it is now. Every edit changes it; source locations do not count.
    #[inline]
    pub fn version(&self) -> Version {
        let (added, removed) = (
            self.forgotten + self.headers.len() as u64,
            self.forgotten + self.dead as u64,
        );
        Version {
            graph: self.identity.0,
            added,
            removed,
            edits: self.edits,
        }
    }
}
