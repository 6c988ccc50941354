//! What loading needs of the graph.

use super::Graph;
use super::check::Adoption;
use super::iter::Ancestors;
use super::refusals::Refusal;
use crate::maps::NodeMap;
use crate::schema::{Error, Field, FieldKind, Location, NodeClass, NodeId, Result};
use crate::storage::Column;

impl Graph {
    /// The classes that have live nodes.
    pub(crate) fn classes(&self) -> impl Iterator<Item = &'static NodeClass> {
        let used = self.storage.stores().filter(|store| !store.ids.is_empty());
        used.map(|store| store.class)
    }

    /// The locations of the live nodes that have one.
    pub(crate) fn locations(&self) -> &NodeMap<Location> {
        self.storage.locations()
    }

    /// The node's parent, and the field of that one's own which holds it.
    pub(crate) fn holder_of(&self, child: NodeId) -> Option<(NodeId, &'static Field)> {
        let slot = self.storage.parent_slot(child)?;
        Some((slot.node, slot.leaf.top))
    }

    /// Adds the node whose struct `push` appends to its column. Its edges may point forwards, so
    /// the graph is not usable until `link_loaded` has passed, and never after an error.
    pub(crate) fn push_loaded<E>(
        &mut self,
        class: &'static NodeClass,
        push: impl FnOnce(&mut dyn Column) -> Result<(), E>,
    ) -> Result<NodeId, E> {
        let mut pushed = Ok(());
        let id = self.storage.next_id();
        debug_assert!(!self.storage.is_in_transaction());
        self.write(|storage| storage.add_unlinked(id, class, |column| pushed = push(column)));
        pushed.map(|()| id)
    }

    /// Checks every edge as an edit would, and builds the reverse edges. An error's first node
    /// holds the bad edge.
    pub(crate) fn link_loaded(&mut self) -> Result<()> {
        let mut may_have_children = false;
        for id in (0..self.id_bound()).map(NodeId::from_index) {
            let id = self.stamped(id);
            let node = self.storage.node(id);
            let class = node.class();
            if !class.may_have_edges() {
                continue;
            }
            // Cycles are sought once, at the end: the children below a child are not checked yet.
            self.check_parts(id, class, node.parts(), Adoption::default())?;
            self.write(|storage| storage.link(id));
            may_have_children |= class.may_have(FieldKind::Child);
        }
        if may_have_children && let Some(&member) = self.storage.ownership_cycles().first() {
            return Err(self.refuse_cycle(member));
        }
        Ok(())
    }

    /// Blames the last node of the cycle, whose edge closes it.
    #[cold]
    fn refuse_cycle(&self, member: NodeId) -> Error {
        let others = Ancestors::<NodeId>::new(self, member).take_while(|&id| id != member);
        let cycle = others.chain([member]);
        let child = cycle.max_by_key(|&id| self.parent(id)).unwrap_or(member);
        let slot = self.storage.parent_slot(child).expect("it is on a cycle");
        self.refuse(slot, child, Refusal::Cycle)
    }
}
