//! The graph: its queries, and its edits with their checks.
//!
//! An edit checks first, with `check`, and then runs the storage's primitives inside `write`.

// The reference lists the groups of methods in this order. Blank lines keep rustfmt from sorting.
mod query;

mod edges;

mod effects;
mod meaning;
mod regions;

mod add;

mod numbering;

mod slots;
mod update;

mod siblings;
mod splice;

mod chains;

mod replace;

mod morph;

mod remove;

mod prune;

mod copy;

mod transaction;

mod changes;
mod locations;
mod print;
mod printed;
mod verify;

mod check;
mod cursor;
mod faults;
pub mod iter;
#[cfg(feature = "persist")]
mod load;
mod refusals;
mod version;
mod write;

pub use self::changes::{Change, Replacement, Subscription};
pub use self::cursor::{ChildCursor, Cursor, Mark};
pub use self::edges::Edge;
pub use self::effects::run_effects;
#[cfg(feature = "ssa")]
pub use self::faults::{Explains, Shown};
pub use self::faults::{Fault, FaultKind, Faults};
pub use self::meaning::{run_access, run_update};
pub use self::numbering::run_merge;
#[cfg(feature = "persist")]
pub(crate) use self::print::FieldWriter;
pub use self::printed::{Printed, PrintedLine, printed};
#[cfg(feature = "ssa")]
pub use self::regions::{WayOut, Yield};
pub use self::splice::Spot;
pub use self::verify::run_rule;
pub use self::version::{ControlVersion, Version};

/// Owns nodes of any classes, and keeps the reverse of every edge.
///
/// `graph[id]` is the user's struct, or a `&dyn Trait`. An edit either keeps all reverse edges
/// right, or returns an [`Error`](crate::Error) and changes nothing.
///
/// Every edit gives [`DeadNode`](crate::ErrorKind::DeadNode) for an id that names no live node, and
/// [`WrongClass`](crate::ErrorKind::WrongClass) where a typed edge does not accept a node, or a key
/// or a closure is for another class than the node now has.
/// Indexing and queries panic on a dead id, as slices do; [`get`](Self::get),
/// [`one_of`](Self::one_of), [`downcast`](Self::downcast) and [`contains`](Self::contains) do not.
///
/// Nodes come in id order and edges in field order. The order of uses and predecessors is
/// unspecified, but depends only on the sequence of edits. Costs are amortised. In a node with
/// large `#[edges]` fields, reaching one edge also costs its depth and the logarithm of their size.
/// A clone keeps ids, and has no subscribers. Your closures and hooks may panic, but a node's
/// `Drop` must not.
///
/// | to | see |
/// |---|---|
/// | read | [nodes](#nodes), [edges](#edges), [effects](#effects), [types](#types), [trees](#trees), [walks](#walks) |
/// | build | [adding](#adding), [value numbering](#value-numbering), [copying](#copying) |
/// | change one node | [slots](#changing-edges), [the struct](#changing-a-struct) |
/// | reorder | [siblings](#siblings), [moving](#moving), [chains](#chains-of-successors) |
/// | rewrite | [replacing](#replacing), [morphing](#morphing-and-wrapping) |
/// | delete | [removing](#removing), [pruning](#pruning) |
/// | try an edit | [transactions](#transactions) |
/// | observe | [changes](#watching-changes), [locations](#locations), [printing](#printing) |
/// | check | [verifying](#verifying) |
///
/// The examples on this page share these classes:
///
/// ```
#[doc = include_str!("../../doc/ir.rs")]
/// let (mut graph, [one, two]) = constants([1, 2]);
/// let sum = graph.add(Add { x: one, y: one })?;
/// graph.set(sum, Add::Y, two)?;
/// assert_eq!((graph.use_count(one), graph.use_count(two)), (1, 1));
/// assert_eq!(graph[sum].y, two);
/// # Ok::<(), node_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Graph {
    storage: write::Guarded,
    numbering: numbering::Index,
    watch: changes::Watch,
    identity: version::Identity,
}

/// Its ids are its own, so it may be a data field of a node in another graph.
impl Unpin for Graph {}

impl Graph {
    /// An empty graph. It allocates nothing.
    pub fn new() -> Self {
        Self::default()
    }
}
