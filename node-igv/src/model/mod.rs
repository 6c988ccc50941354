//! A dump in memory. Its parts refer to each other, since a property can hold a whole graph.

mod assemble;
mod interner;
mod names;
mod node;
mod object;
mod properties;
mod snapshot;
mod value;

pub use self::assemble::{RawEdge, keep_last_of_each};
pub use self::interner::Interner;
pub use self::names::Title;
pub use self::node::{
    CHILD_TYPE, DumpEdge, DumpNode, EdgeLabel, Link, SUCCESSOR_TYPE, Slot, XML_INPUTS,
    XML_SUCCESSORS, top_field,
};
pub use self::object::{Entity, NodeClass, Object, Port, SourceRange};
pub use self::properties::{Properties, Property};
pub use self::snapshot::{FileBlock, Group, Markup, Origin, Record, Snapshot};
pub(crate) use self::value::Repr;
pub use self::value::{Text, Value};
