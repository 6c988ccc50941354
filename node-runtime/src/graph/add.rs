//! Adding nodes.

use super::Graph;
use super::check::Adoption;
use crate::schema::{Id, Node, NodeClass, NodeId, Parts, Result, Skeleton, typed};
use crate::storage::Column;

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
        // This much is compiled for each class, so it has no `?` and no closure.
        match self.begin_add(T::__CLASS, node.__skeleton(), &node) {
            Ok(column) => column.push(node),
            Err(refusal) => return Err(refusal),
        }
        Ok(typed(self.finish_add()))
    }

    /// The struct must be appended to the column next, and then `finish_add` called.
    #[inline(never)]
    fn begin_add(
        &mut self,
        class: &'static NodeClass,
        skeleton: impl Skeleton,
        value: &dyn Parts,
    ) -> Result<&mut dyn Column> {
        let id = self.storage.next_id();
        if let Err(refusal) = self.check_skeleton(id, class, skeleton, value, Adoption::default()) {
            self.numbering.expect(None);
            return Err(refusal);
        }
        Ok(self
            .begin_write()
            .add_all_but_struct(class, skeleton, value))
    }

    #[inline(never)]
    fn finish_add(&mut self) -> NodeId {
        let id = self
            .storage
            .stamped(NodeId::from_index(self.id_bound() - 1));
        self.finish_write();
        id
    }
}
