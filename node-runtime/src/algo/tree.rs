//! Operations on the forest of child edges.

use std::ops::ControlFlow;

use crate::graph::Graph;
use crate::graph::iter::{Ancestors, Descendants};
use crate::schema::{AnyId, Id, IdMap, NodeId, Result, View};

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
/// Parent links are always right. See also [`parent`](Self::parent),
/// [`parent_edge`](Self::parent_edge), [`morph`](Self::morph), [`wrap`](Self::wrap) and
/// [`detach`](Self::detach).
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

    /// `root` and then its [`descendants`](Self::descendants): what to pass to
    /// [`copy_from`](Self::copy_from).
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

    /// Shows `root` and its descendants to `visitor` in pre-order. Returns the node at which it
    /// stopped, if it did.
    #[inline]
    #[track_caller]
    pub fn visit(
        &self,
        root: impl Into<NodeId>,
        mut visitor: impl FnMut(NodeId) -> Walk,
    ) -> ControlFlow<NodeId> {
        let mut pending = Vec::new();
        let mut next = Some(root.into());
        while let Some(id) = next {
            let node = self.node(id);
            match visitor(id) {
                Walk::Continue => node.stack_children(&mut pending),
                Walk::Skip => {}
                Walk::Stop => return ControlFlow::Break(id),
            }
            next = pending.pop();
        }
        ControlFlow::Continue(())
    }

    /// Copies `root` with its descendants, and returns the copy, which has no parent. It costs
    /// their edges.
    ///
    /// Inputs and successors within the subtree lead to the copies, and others to the same nodes as
    /// before.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let parens = graph.add(Parens { inner: one })?;
    /// let copy = graph.deep_copy(parens)?;
    /// assert!(graph[copy].inner != one && graph.same_value(graph[copy].inner, one));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn deep_copy<I: AnyId>(&mut self, root: I) -> Result<I> {
        let map = self.deep_copy_with_map(root)?;
        Ok(map.get(root).expect("the root is copied"))
    }

    /// As [`deep_copy`](Self::deep_copy), but returns the map from each node to its copy.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let parens = graph.add(Parens { inner: one })?;
    /// let map = graph.deep_copy_with_map(parens)?;
    /// assert_eq!(graph.parent(map.get(one).unwrap()), map.get(parens.into()));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn deep_copy_with_map(&mut self, root: impl Into<NodeId>) -> Result<IdMap> {
        let nodes = self.subtree_by_levels(root.into())?;
        Ok(self.copy_subtree(&nodes))
    }

    /// [Detaches](Self::detach) `root`, and removes it with its descendants. It costs their edges.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let parens = graph.add(Parens { inner: one })?.into();
    /// let block = graph.add(Block { code: [parens, two].into() })?;
    /// graph.remove_subtree(parens)?;
    /// assert!(graph.descendants(block).eq([two]) && graph.len() == 2);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InUse`](crate::ErrorKind::InUse) if a node outside has an input or successor inside, and
    /// [`NotOptional`](crate::ErrorKind::NotOptional) if the parent cannot do without `root`.
    pub fn remove_subtree(&mut self, root: impl Into<NodeId>) -> Result<()> {
        let root = root.into();
        if !self.live(root)?.may_have_children() || self.children(root).next().is_none() {
            return self.remove_childless(root);
        }
        self.remove_set(self.subtree_by_levels(root)?, Some(root))
    }

    /// Breadth first, so that the result is its own queue.
    fn subtree_by_levels(&self, root: NodeId) -> Result<Vec<NodeId>> {
        self.live(root)?;
        let mut nodes = vec![root];
        let mut opened = 0;
        while let Some(&id) = nodes.get(opened) {
            self.node(id).push_children(&mut nodes);
            opened += 1;
        }
        Ok(nodes)
    }
}
