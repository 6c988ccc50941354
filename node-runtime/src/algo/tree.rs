//! Operations on the forest of child edges.

use std::ops::ControlFlow;

use crate::graph::Graph;
use crate::graph::iter::{Ancestors, Descendants};
use crate::schema::{AnyId, Id, NodeId, Result, View};

/// A visitor's answer to [`Graph::visit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Walk {
    /// Go on into this node's children.
    Continue,
    /// Go on, but leave this node's subtree out.
    Skip,
    /// End the visit.
    Stop,
}

/// # Trees
///
/// Parent links are always right. See also [`parent`](Self::parent), [`parent_edge`](Self::parent_edge),
/// [`morph`](Self::morph), [`wrap`](Self::wrap) and [`detach`](Self::detach).
impl Graph {
    /// The parent, its parent and so on.
    #[track_caller]
    pub fn ancestors(&self, id: impl Into<NodeId>) -> Ancestors<'_> {
        Ancestors::new(self, id.into())
    }

    /// The ancestors of a class or interface, the nearest first.
    #[track_caller]
    pub fn ancestors_of<T: View + ?Sized>(&self, id: impl Into<NodeId>) -> Ancestors<'_, Id<T>> {
        Ancestors::new(self, id.into())
    }

    /// The nodes below `id`, in pre-order. It costs those nodes.
    #[inline]
    #[track_caller]
    pub fn descendants(&self, id: impl Into<NodeId>) -> Descendants<'_> {
        Descendants::new(self, id.into())
    }

    /// `root` and then its [`descendants`](Self::descendants): what to pass to [`copy_from`](Self::copy_from).
    #[track_caller]
    pub fn subtree(&self, root: impl Into<NodeId>) -> Descendants<'_> {
        Descendants::including(self, root.into())
    }

    /// The descendants of a class or interface, in pre-order.
    #[track_caller]
    pub fn descendants_of<T: View + ?Sized>(
        &self,
        id: impl Into<NodeId>,
    ) -> Descendants<'_, Id<T>> {
        Descendants::new(self, id.into())
    }

    /// Shows `root` and its descendants to `visitor` in pre-order. Returns the node at which it stopped, if it did.
    #[inline]
    #[track_caller]
    pub fn visit(
        &self,
        root: impl Into<NodeId>,
        mut visitor: impl FnMut(NodeId) -> Walk,
    ) -> ControlFlow<NodeId> {
        let mut stack = vec![root.into()];
        while let Some(id) = stack.pop() {
            let children = self.children(id);
            match visitor(id) {
                Walk::Continue => children.rev().for_each(|child| stack.push(child)),
                Walk::Skip => {}
                Walk::Stop => return ControlFlow::Break(id),
            }
        }
        ControlFlow::Continue(())
    }

    /// Copies `root` with its descendants, and returns the copy, which has no parent. It costs their edges.
    ///
    /// Inputs and successors within the subtree lead to the copies, and others to the same nodes as before.
    pub fn deep_copy<I: AnyId>(&mut self, root: I) -> Result<I> {
        let copy = NodeId::from_index(self.id_bound());
        self.copy_subtree(&self.subtree_by_levels(root.into())?);
        Ok(I::__from_node(copy))
    }

    /// [Detaches](Self::detach) `root`, and removes it with its descendants. It costs their edges.
    ///
    /// # Errors
    /// [`InUse`](crate::ErrorKind::InUse) if a node outside has an input or successor inside, and
    /// [`NotOptional`](crate::ErrorKind::NotOptional) if the parent cannot do without `root`.
    pub fn remove_subtree(&mut self, root: impl Into<NodeId>) -> Result<()> {
        let root = root.into();
        self.remove_set(self.subtree_by_levels(root)?, Some(root))
    }

    fn subtree_by_levels(&self, root: NodeId) -> Result<Vec<NodeId>> {
        if !self.contains(root) {
            return Err(self.dead_node(root));
        }
        // Breadth first, so that the result is its own queue.
        let (mut nodes, mut next) = (vec![root], 0);
        while let Some(&id) = nodes.get(next) {
            self.children(id).for_each(|child| nodes.push(child));
            next += 1;
        }
        Ok(nodes)
    }
}
