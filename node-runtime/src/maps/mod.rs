//! Side tables, keyed by node id.

mod node_map;
mod node_set;

pub use self::node_map::NodeMap;
pub use self::node_set::NodeSet;
