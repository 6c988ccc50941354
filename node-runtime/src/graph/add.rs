//! Adding nodes.

use super::Graph;
use super::check::Adoption;
use crate::schema::{Id, Node, Result, typed};

/// # Adding
impl Graph {
    /// Adds a node, without value numbering. It costs the node's edges.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let sum = graph.add(Add { x: one, y: one })?;
    /// assert!(graph.users(one).all(|user| user == sum));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`HasParent`](crate::ErrorKind::HasParent) if one of its children has a parent or is listed
    /// twice.
    #[inline]
    pub fn add<T: Node>(&mut self, node: T) -> Result<Id<T>> {
        self.check_struct(self.storage.next_id(), &node, Adoption::default())?;
        Ok(typed(self.write(|storage| storage.add(node))))
    }
}
