//! Side tables, keyed by node id.

mod id_map;
mod node_map;
mod node_set;

pub use self::id_map::IdMap;
pub use self::node_map::NodeMap;
pub use self::node_set::NodeSet;
