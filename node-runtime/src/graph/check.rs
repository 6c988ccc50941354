//! Whether an edge may be made. Every edit that makes one asks here, and `refusals` words the
//! answer. What else an edit needs, such as that a removed node is unused, is checked beside it.

use rustc_hash::FxHashSet;

use super::Graph;
use super::refusals::{Holder, Refusal, Refused};
use crate::schema::{
    Field, FieldKind, Known, Leaf, Node, NodeClass, NodeId, Parts, Port, Result, Skeleton, Visit,
    port_slots, walk, walk_parts,
};
use crate::storage::{Slot, StoredNode};

/// Which nodes a struct may take as children, besides those that have no parent.
#[derive(Clone, Copy, Default)]
pub struct Adoption {
    /// The struct will lie at or below this node, so it cannot own that or one above it.
    pub below: Option<NodeId>,
    /// This node gives up its children.
    pub donor: Option<NodeId>,
    /// This node leaves its parent.
    pub loose: Option<NodeId>,
}

impl Adoption {
    /// For new children of a node that keeps those it has.
    #[inline]
    pub fn by(parent: NodeId) -> Self {
        Adoption {
            below: Some(parent),
            ..Adoption::default()
        }
    }

    /// For all children of a node that is rewritten whole.
    #[inline]
    pub fn anew_by(parent: NodeId) -> Self {
        Adoption {
            donor: Some(parent),
            ..Adoption::by(parent)
        }
    }
}

impl Graph {
    /// For edits, which refuse a dead node.
    #[inline]
    pub(crate) fn live(&self, id: NodeId) -> Result<StoredNode<'_>> {
        self.storage.find(id).ok_or_else(|| self.dead_node(id))
    }

    #[inline]
    pub(super) fn live_as(&self, id: NodeId, class: &NodeClass) -> Result<StoredNode<'_>> {
        match self.storage.find(id) {
            Some(node) if node.class() == class => Ok(node),
            _ => Err(self.not_a(id, class.name())),
        }
    }

    /// The target is alive, and of a class that the field accepts.
    #[inline]
    pub(super) fn check_target(&self, field: &Field, target: NodeId) -> Result<(), Refusal> {
        if !field.is_typed() && self.storage.is_live(target) {
            return Ok(());
        }
        let node = self.storage.find(target).ok_or(Refusal::Dead)?;
        check_class(field, node.class())
    }

    /// The live node `child` is free to be taken.
    #[inline]
    pub(super) fn check_adoption(&self, adoption: Adoption, child: NodeId) -> Result<(), Refusal> {
        if let Some(parent) = self.storage.parent(child) {
            let is_free = adoption.donor == Some(parent) || adoption.loose == Some(child);
            return if is_free {
                Ok(())
            } else {
                Err(Refusal::HasParent(parent))
            };
        }
        match adoption.below {
            Some(node) if self.owns(child, node) => Err(Refusal::Cycle),
            _ => Ok(()),
        }
    }

    /// A slot of a live node may be pointed at `target`.
    #[inline]
    pub(super) fn check_edge(&self, slot: Slot, target: Option<NodeId>) -> Result<()> {
        let Some(target) = target else { return Ok(()) };
        let verdict = self.check_edge_in_field(slot.node, slot.leaf.field, target);
        verdict.map_err(|why| self.refuse(slot, target, why))
    }

    /// Likewise for any slot of a field.
    #[inline(always)]
    pub(super) fn check_edge_in_field(
        &self,
        node: NodeId,
        field: &Field,
        target: NodeId,
    ) -> Result<(), Refusal> {
        self.check_target(field, target)?;
        if field.kind() != FieldKind::Child {
            return Ok(());
        }
        self.check_adoption(Adoption::by(node), target)
    }

    /// The field of each slot accepts `class`, which `target` has or is about to have.
    pub(super) fn check_slots_accept(
        &self,
        slots: impl Iterator<Item = Slot>,
        target: NodeId,
        class: &'static NodeClass,
    ) -> Result<()> {
        for slot in slots {
            check_class(slot.leaf.field, class).map_err(|why| self.refuse(slot, target, why))?;
        }
        Ok(())
    }

    /// Likewise for a node that is yet to be added.
    pub(super) fn check_slots_accept_new(
        &self,
        mut slots: impl Iterator<Item = Slot>,
        class: &NodeClass,
    ) -> Result<()> {
        match slots.find(|slot| !slot.leaf.field.accepts(class)) {
            Some(slot) => Err(self.cannot_hold(slot, class)),
            None => Ok(()),
        }
    }

    /// The live node `child` may go into the field of `destination` once it has left its parent.
    #[inline]
    pub(super) fn check_move(&self, child: NodeId, destination: Slot) -> Result<(), Refusal> {
        self.check_target(destination.leaf.field, child)?;
        if self.owns(child, destination.node) {
            return Err(Refusal::Cycle);
        }
        Ok(())
    }

    /// Whether an edge that accepts `node` might not accept a `class`.
    #[inline]
    pub(super) fn may_be_refused(&self, node: StoredNode<'_>, class: &NodeClass) -> bool {
        self.storage.has_typed_edges() && node.class() != class
    }

    /// `node` may be the struct of `id`, which is alive or the next new id.
    #[inline]
    pub(super) fn check_struct<T: Node>(
        &self,
        id: NodeId,
        node: &T,
        adoption: Adoption,
    ) -> Result<()> {
        self.check_skeleton(id, T::__CLASS, node.__skeleton(), node, adoption)
    }

    /// Likewise, with the struct's skeleton beside it. That is enough unless an edge is refused, or
    /// the children are in no order that rules out a repeat.
    #[inline]
    pub(super) fn check_skeleton(
        &self,
        id: NodeId,
        class: &'static NodeClass,
        skeleton: impl Skeleton,
        value: &dyn Parts,
        adoption: Adoption,
    ) -> Result<()> {
        let mut check = StructCheck::new(self, id, class, adoption);
        walk(class, skeleton, &mut check);
        if check.first_refusal.is_none() && !check.may_repeat {
            return Ok(());
        }
        self.check_parts(id, class, value, adoption)
    }

    /// The whole check of a struct of any class, which also words a refusal.
    #[inline(never)]
    pub(super) fn check_parts(
        &self,
        id: NodeId,
        class: &'static NodeClass,
        value: &dyn Parts,
        adoption: Adoption,
    ) -> Result<()> {
        let mut check = StructCheck::new(self, id, class, adoption);
        walk_parts(value, class.fields(), &mut check);
        check.finish(Holder { class, value })
    }

    /// Whether `node` is `top` or below it.
    #[inline]
    pub(super) fn owns(&self, top: NodeId, node: NodeId) -> bool {
        let may_have_children = || self.node(top).may_have_children();
        top == node || (may_have_children() && self.is_below(node, top))
    }

    /// Climbing from one and descending from the other in step costs the lesser of the depth and
    /// the subtree's size, so building a tree from either end stays linear. A move to a block
    /// nearby ends sooner, where the climb meets an ancestor of `top`.
    fn is_below(&self, node: NodeId, top: NodeId) -> bool {
        let parent_of = |id: Option<NodeId>| self.storage.parent(id?);
        let block = parent_of(Some(top));
        let owner = parent_of(block);
        let nearby = [block, owner, parent_of(owner)];
        if nearby.contains(&Some(node)) {
            return false;
        }
        let mut above = node;
        let mut siblings = self.children(top);
        let mut unopened = Vec::new();
        while let Some(parent) = self.storage.parent(above) {
            if parent == top {
                return true;
            }
            if nearby.contains(&Some(parent)) {
                return false;
            }
            above = parent;
            let descendant = loop {
                if let Some(child) = siblings.next() {
                    break child;
                }
                let Some(next) = unopened.pop() else {
                    return false;
                };
                siblings = self.children(next);
            };
            unopened.push(descendant);
        }
        false
    }
}

#[inline]
pub fn check_class(field: &Field, class: &'static NodeClass) -> Result<(), Refusal> {
    if !field.is_typed() || field.accepts(class) {
        Ok(())
    } else {
        Err(Refusal::WrongClass(class))
    }
}

/// Checks all edges of one struct.
struct StructCheck<'a> {
    graph: &'a Graph,
    id: NodeId,
    class: &'static NodeClass,
    adoption: Adoption,
    first_refusal: Option<Refused>,
    /// A child outside the range of those before it is no repeat. Only if one is inside are they
    /// compared.
    lowest_child: usize,
    highest_child: usize,
    may_repeat: bool,
}

impl<'a> StructCheck<'a> {
    #[inline]
    fn new(graph: &'a Graph, id: NodeId, class: &'static NodeClass, adoption: Adoption) -> Self {
        StructCheck {
            graph,
            id,
            class,
            adoption,
            first_refusal: None,
            lowest_child: usize::MAX,
            highest_child: 0,
            may_repeat: false,
        }
    }

    /// As `check_edge_in_field`, but with what the field's type makes known at compile time.
    #[inline]
    fn check(&mut self, known: Known, field: &Field, target: NodeId) -> Result<(), Refusal> {
        if !self.graph.contains(target) {
            return Err(Refusal::Dead);
        }
        if known.is_typed {
            // A node that is morphed may point at itself, as what it becomes.
            let is_itself = target == self.id;
            let class = if is_itself {
                self.class
            } else {
                self.graph.storage.node(target).class()
            };
            check_class(field, class)?;
        }
        if known.kind != FieldKind::Child {
            return Ok(());
        }
        let index = target.index();
        self.may_repeat |= self.lowest_child <= index && index <= self.highest_child;
        self.lowest_child = self.lowest_child.min(index);
        self.highest_child = self.highest_child.max(index);
        self.graph.check_adoption(self.adoption, target)
    }

    /// `holder` is the struct that has been shown.
    #[inline]
    fn finish(self, holder: Holder<'_>) -> Result<()> {
        let mut refused = self.first_refusal;
        if refused.is_none() && self.may_repeat {
            refused = find_repeated_child(self.id, holder);
        }
        match refused {
            None => Ok(()),
            Some(refused) => Err(self.graph.refuse_in(holder, refused)),
        }
    }
}

impl Visit for StructCheck<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P) {
        for (index, target) in port_slots(port) {
            if let Some(target) = target
                && let Err(why) = self.check(known, leaf.field, target)
                && self.first_refusal.is_none()
            {
                let node = self.id;
                let slot = Slot { node, leaf, index };
                self.first_refusal = Some(Refused { slot, target, why });
            }
        }
    }
}

#[inline(never)]
fn find_repeated_child(id: NodeId, holder: Holder<'_>) -> Option<Refused> {
    let mut search = RepeatSearch {
        id,
        seen: FxHashSet::default(),
        found: None,
    };
    walk_parts(holder.value, holder.class.fields(), &mut search);
    search.found
}

struct RepeatSearch {
    id: NodeId,
    seen: FxHashSet<NodeId>,
    found: Option<Refused>,
}

impl Visit for RepeatSearch {
    fn port<P: Port + ?Sized>(&mut self, known: Known, leaf: Leaf, port: &P) {
        if known.kind != FieldKind::Child {
            return;
        }
        self.seen.reserve(port.slot_count());
        for (index, target) in port_slots(port) {
            if let Some(target) = target
                && !self.seen.insert(target)
            {
                let node = self.id;
                let slot = Slot { node, leaf, index };
                let why = Refusal::HasParent(node);
                self.found.get_or_insert(Refused { slot, target, why });
            }
        }
    }
}
