//! Adding nodes.

use super::Graph;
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
        if const { T::__CLASS.may_have_edges() }
            && !self.is_plainly_addable(T::__CLASS, node.__skeleton())
        {
            self.check_new(T::__CLASS, &node)?;
        }
        Ok(typed(self.write(|storage| storage.add(node))))
    }
}
