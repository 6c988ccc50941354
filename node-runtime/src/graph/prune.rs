//! Removing what an edit leaves dead.

use rustc_hash::FxHashSet;

use super::Graph;
use super::iter::Ancestors;
use crate::schema::{FieldKind, NodeId, Result};

/// # Pruning
///
/// A node is *left dead* when nothing points at it any more, and it was either a child of a removed
/// node, or an input of one whose [effects](Self::effects) let it go. Such an input may be in a list
/// of children, as an instruction is. Pruning removes such nodes, and then those that they leave
/// dead. It costs their edges, and in a `Vec` the children after each. A dead cycle stays;
/// see [`retain_reachable`](Self::retain_reachable).
impl Graph {
    /// [Supersedes](Self::supersede) `old` by `new`, and prunes. `new` always stays. Returns how
    /// many nodes were pruned.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two, three]) = constants([1, 2, 3]);
    /// let sum = graph.add(Add { x: one, y: two })?;
    /// assert_eq!(graph.supersede_and_prune(sum, three)?, 2);
    /// assert!(graph.nodes().eq([three]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As `supersede`.
    pub fn supersede_and_prune(
        &mut self,
        old: impl Into<NodeId>,
        new: impl Into<NodeId>,
    ) -> Result<usize> {
        self.prune_after_superseding(old.into(), new.into())
    }

    fn prune_after_superseding(&mut self, old: NodeId, new: NodeId) -> Result<usize> {
        self.live(old)?;
        self.live(new)?;
        if old == new {
            return Ok(0);
        }
        // The nodes between them may go with `old`.
        let mut may_go = vec![(old, Targets::of(self, old))];
        if self.owns(old, new) {
            let between = Ancestors::<NodeId>::new(self, new).take_while(|&id| id != old);
            may_go.extend(between.map(|id| (id, Targets::of(self, id))));
        }
        self.supersede(old, new)?;
        let mut suspects = Suspects::default();
        for (id, targets) in may_go {
            if !self.contains(id) {
                suspects.add(targets);
            }
        }

        let mut count = 0;
        while let Some(id) = suspects.pending.pop() {
            if id == new || !self.contains(id) || self.is_linked_to(id) {
                continue;
            }
            let is_dead = match self.storage.parent_slot(id) {
                None if suspects.former_children.contains(&id) => true,
                Some(slot) if !slot.leaf.field.is_list() => false,
                _ => suspects.former_inputs.contains(&id) && self.is_removable(id),
            };
            if is_dead {
                suspects.add(Targets::of(self, id));
                self.detach(id)?;
                self.erase(&[id]);
                count += 1;
            }
        }
        Ok(count)
    }
}

/// The edges of a node that is about to go.
struct Targets(Vec<(FieldKind, NodeId)>);

impl Targets {
    fn of(graph: &Graph, id: NodeId) -> Self {
        let edges = graph.edges(id);
        Targets(edges.map(|edge| (edge.field.kind(), edge.target)).collect())
    }
}

/// The nodes that removed ones pointed at.
#[derive(Default)]
struct Suspects {
    /// Those that have lost an edge since they were last looked at.
    pending: Vec<NodeId>,
    former_inputs: FxHashSet<NodeId>,
    former_children: FxHashSet<NodeId>,
}

impl Suspects {
    fn add(&mut self, Targets(edges): Targets) {
        for (kind, target) in edges {
            self.pending.push(target);
            match kind {
                FieldKind::Input => _ = self.former_inputs.insert(target),
                FieldKind::Child => _ = self.former_children.insert(target),
                _ => {}
            }
        }
    }
}
