//! Putting a new struct in the place of a node, or around it.

use super::Graph;
use super::check::Adoption;
use super::replace::{pass_location, take_place_of};
use crate::schema::{AnyId, FieldKind, Id, Node, NodeClass, NodeId, Result, typed};
use crate::storage::{Slot, Storage};

/// What a node that is built from an old one does with that.
#[derive(Clone, Copy, PartialEq)]
enum Keeps {
    Nothing,
    AsChild,
    AsInput,
    AsSuccessor,
}

/// # Morphing and wrapping
impl Graph {
    /// Turns a node into another class in place. It keeps its id, its location and the edges that
    /// point at it.
    ///
    /// `node` may take over any of the children; the rest live on without a parent. It costs the
    /// node's own edges, and if the graph has typed edges, those that point at it. Repeated morphs
    /// do not grow the graph.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let sum = graph.add(Add { x: one, y: two })?;
    /// let three = graph.morph(sum, Const(3))?;
    /// assert!(three.index() == sum.index() && graph.use_count(one) == 0);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`WrongClass`](crate::ErrorKind::WrongClass) if a typed edge to the node does not accept
    /// `T`; also as [`set`](Self::set) for each new edge.
    pub fn morph<T: Node>(&mut self, id: impl Into<NodeId>, node: T) -> Result<Id<T>> {
        let id = id.into();
        self.check_may_become(id, T::__CLASS)?;
        self.check_struct(id, &node, Adoption::anew_by(id))?;
        self.write(|storage| storage.morph(id, node));
        Ok(typed(id))
    }

    fn check_may_become(&self, id: NodeId, class: &'static NodeClass) -> Result<()> {
        if self.may_be_refused(self.live(id)?, class) {
            let slots = self.all_incoming_slots(id).filter(|slot| slot.node != id);
            self.check_slots_accept(slots, id, class)?;
        }
        Ok(())
    }

    /// Puts a new node between a child and its parent. `make` is given the child, and should keep
    /// it as its own. It costs the new node's edges.
    ///
    /// If the child has no parent, this only adds the new node. Uses of the child stay as they are.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let block = graph.add(Block { code: [one].into() })?;
    /// let parens = graph.wrap(one, |inner| Parens { inner })?;
    /// assert!(graph.ancestors(one).eq([NodeId::from(parens), block.into()]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`add`](Self::add) for the new node, and as [`set`](Self::set) for the parent's edge.
    pub fn wrap<I: AnyId, T: Node>(
        &mut self,
        child: I,
        make: impl FnOnce(I) -> T,
    ) -> Result<Id<T>> {
        let inner = self.live(child.into())?.id;
        let wrapper = make(child);
        let Some(parent_slot) = self.storage.parent_slot(inner) else {
            return self.add(wrapper);
        };
        self.check_slots_accept_new([parent_slot].into_iter(), T::__CLASS)?;
        let adoption = Adoption {
            loose: Some(inner),
            ..Adoption::by(parent_slot.node)
        };
        self.check_struct(self.storage.next_id(), &wrapper, adoption)?;
        Ok(typed(self.write(|storage| {
            let id = storage.add(wrapper);
            storage.set_slot(parent_slot, Some(id));
            id
        })))
    }

    /// Replaces a node by a new one that `make` builds from it. The new node gets its uses, its
    /// predecessors and its place in its parent, and its location too. It costs those edges.
    ///
    /// If the new node does not point at the old one, it may take over its children, and the old
    /// one is removed. Otherwise the old one lives on: as the new node's child, or else, in a list
    /// of children, beside it. That is before a node that uses it, and after one that leads to it.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [x, one]) = constants([7, 1]);
    /// let call = graph.add(Call { args: vec![x] })?.into();
    /// let block = graph.add(Block { code: [x, call].into() })?;
    /// let sum = graph.replace_with(x, |_, x| Add { x, y: one })?.into();
    /// assert!(graph.inputs(call).eq([sum]) && graph.children(block).eq([x, sum, call]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`WrongClass`](crate::ErrorKind::WrongClass) if a typed edge to the old node does not
    /// accept `T`; also as [`set`](Self::set) for each new edge.
    pub fn replace_with<I: AnyId, T: Node>(
        &mut self,
        old: I,
        make: impl FnOnce(&Graph, I) -> T,
    ) -> Result<Id<T>> {
        let id = self.live(old.into())?.id;
        let node = make(self, old);
        let keeps = if node.children().any(|child| child == id) {
            Keeps::AsChild
        } else if node.inputs().any(|input| input == id) {
            Keeps::AsInput
        } else if node.successors().any(|next| next == id) {
            Keeps::AsSuccessor
        } else {
            Keeps::Nothing
        };
        let moved = self.all_incoming_slots(id).filter(|slot| slot.node != id);
        self.check_slots_accept_new(moved, T::__CLASS)?;
        let adoption = Adoption {
            below: self.storage.parent(id),
            donor: (keeps == Keeps::Nothing).then_some(id),
            loose: Some(id),
        };
        self.check_struct(self.storage.next_id(), &node, adoption)?;

        let parent_slot = self.storage.parent_slot(id);
        let others = self
            .uses_and_predecessors(id)
            .filter(|slot| slot.node != id);
        let moved: Vec<_> = others.collect();
        Ok(typed(self.write(|storage| {
            if keeps == Keeps::Nothing {
                storage.unlink(id);
                let new = storage.add(node);
                take_place_of(storage, id, new, parent_slot);
                return new;
            }
            let new = storage.add(node);
            for slot in moved {
                storage.set_slot(slot, Some(new));
            }
            if let Some(slot) = parent_slot {
                share_place(storage, slot, new, keeps);
            }
            pass_location(storage, id, new);
            new
        })))
    }
}

/// Puts `new` in or beside the slot of the old node, which lives on.
fn share_place(storage: &mut Storage, slot: Slot, new: NodeId, keeps: Keeps) {
    debug_assert!(slot.kind() == FieldKind::Child);
    if keeps == Keeps::AsChild || !slot.leaf.field.is_list() {
        return storage.set_slot(slot, Some(new));
    }
    let port = storage.node(slot.node).port(slot.leaf.number);
    let before = port.index_after(slot.index, usize::from(keeps == Keeps::AsInput));
    storage.insert_slot(slot.node, slot.leaf, before, Some(new));
}
