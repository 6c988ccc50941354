//! Putting one node in the place of another.

use rustc_hash::FxHashSet;

use super::check::Adoption;
use super::refusals::Refusal;
use super::{Edge, Graph};
use crate::schema::{Error, ErrorKind, FieldKind, NodeId, Result};
use crate::storage::{Slot, Storage};

/// What becomes of a new node that cannot move, if the old one has a place to give: it is the child
/// of some node outside the old one, or a shared value. If not, the new one stays either way.
#[derive(Clone, Copy, PartialEq)]
enum IfPlaced {
    Refuse,
    Stay,
}

/// Where the new node is before it replaces the old one, and whether it is to stay there.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// Not below the old node. It must be free to take that one's place, if there is one.
    Outside,
    /// Not below the old node either, and it stays where it is.
    Staying,
    Child,
    /// Below a child.
    Deeper,
}

/// How a descendant is taken from where it is, deep inside a node that it replaces.
#[derive(Default)]
struct Lift {
    /// The nodes above it, the nearest first, that cannot do without the one below.
    doomed: Vec<NodeId>,
    /// The slot that lets go of the highest doomed node, or of the descendant if none is doomed.
    /// `None` if that slot is the replaced node's.
    cut: Option<Slot>,
}

/// # Replacing
impl Graph {
    /// Points every input edge that holds `old` at `new`, those of `new` itself included. It costs
    /// the edges moved.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let call = graph.add(Call { args: vec![one, one] })?;
    /// graph.replace_uses(one, two)?;
    /// assert_eq!(graph[call].args, [two, two]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn replace_uses(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        self.move_uses(old.into(), new.into())
    }

    fn move_uses(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        let old_node = self.live(old)?;
        let new_class = self.live(new)?.class();
        if old == new {
            return Ok(());
        }
        if self.may_be_refused(old_node, new_class) {
            self.check_slots_accept(self.incoming_slots(old, FieldKind::Input), new, new_class)?;
        }
        self.write(|storage| storage.move_incoming(FieldKind::Input, old, new));
        Ok(())
    }

    /// As [`replace_uses`](Self::replace_uses), for the uses that pass `test`. It costs the uses of
    /// `old`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let sum = graph.add(Add { x: one, y: one })?;
    /// graph.replace_uses_if(one, two, |_, edge| edge.field == Add::Y)?;
    /// assert!(graph.inputs(sum).eq([one, two]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    pub fn replace_uses_if(
        &mut self,
        old: impl Into<NodeId>,
        new: impl Into<NodeId>,
        mut test: impl FnMut(&Graph, Edge) -> bool,
    ) -> Result<()> {
        let old = old.into();
        let new = new.into();
        self.live(old)?;
        let new_class = self.live(new)?.class();
        if old == new {
            return Ok(());
        }
        let uses = self.incoming_slots(old, FieldKind::Input);
        let moved: Vec<_> = uses.filter(|&it| test(self, Edge::new(it, old))).collect();
        self.check_slots_accept(moved.iter().copied(), new, new_class)?;
        self.write(|storage| {
            for slot in moved {
                storage.set_slot(slot, Some(new));
            }
        });
        Ok(())
    }

    /// Gives `new` the uses, the predecessors and the place in the parent of `old`, then removes
    /// `old`. It costs the edges from and to `old`. `replace(a, a)` does nothing. If `new`
    /// uses `old`, it then uses itself: [`replace_with`](Self::replace_with) avoids that.
    ///
    /// `new` may be any descendant of `old`. A node between them that cannot do without its child
    /// is removed too. Other children of the removed nodes live on without a parent. Lifting `new`
    /// also costs a [`detach`](Self::detach), and the edges of those nodes. Finding out whether one
    /// node is below another costs the lesser of its depth and the other's subtree.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one]) = constants([1]);
    /// let inner = graph.add(Parens { inner: one })?.into();
    /// let outer = graph.add(Parens { inner })?.into();
    /// let block = graph.add(Block { code: [outer].into() })?;
    /// graph.replace(outer, one)?;
    /// assert!(graph.children(block).eq([one]) && graph.len() == 2);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `old` has a parent: [`HasParent`](crate::ErrorKind::HasParent) if `new` is a child
    /// elsewhere, and [`Cycle`](crate::ErrorKind::Cycle) if it is the root above `old`. Between
    /// instructions in blocks, use [`supersede`](Self::supersede).
    /// [`InUse`](crate::ErrorKind::InUse) if `new` is a floating `value_number` node that is in
    /// use, since that place may be below its users; or a floating `constant`, if that place is in a list; or if a node between them must be removed and
    /// is still pointed at.
    #[inline]
    pub fn replace(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        self.replace_node(old.into(), new.into(), IfPlaced::Refuse)
    }

    /// As [`replace`](Self::replace), except that a `new` that has a place outside `old` stays
    /// there, and `old` is [detached](Self::detach). So does a floating `value_number` node that is
    /// in use, and a `constant`. So one call serves both `x + 0` to `x` and `1 + 2` to `3`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [x, zero]) = constants([7, 0]);
    /// let sum = graph.add(Add { x, y: zero })?.into();
    /// let call = graph.add(Call { args: vec![sum] })?.into();
    /// let block = graph.add(Block { code: [x, sum, call].into() })?;
    /// graph.supersede(sum, x)?;
    /// assert!(graph.children(block).eq([x, call]) && graph.inputs(call).eq([x]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As `replace` and `detach`.
    #[inline]
    pub fn supersede(&mut self, old: impl Into<NodeId>, new: impl Into<NodeId>) -> Result<()> {
        self.replace_node(old.into(), new.into(), IfPlaced::Stay)
    }

    fn replace_node(&mut self, old: NodeId, new: NodeId, if_placed: IfPlaced) -> Result<()> {
        let old_node = self.live(old)?;
        let new_class = self.live(new)?.class();
        if old == new {
            return Ok(());
        }
        let origin = self.origin(old, new, if_placed);
        match origin {
            Origin::Deeper => return self.replace_by_descendant(old, new),
            Origin::Staying => return self.replace_by_staying(old, new),
            Origin::Outside | Origin::Child => {}
        }
        let parent_slot = self.storage.parent_slot(old);
        if origin == Origin::Outside
            && let Some(slot) = parent_slot
            && self.must_float(new, old)
        {
            return Err(self.shared_value(slot, new));
        }
        if self.may_be_refused(old_node, new_class) {
            self.check_others_accept(old, new)?;
            if let Some(slot) = parent_slot {
                self.check_parent_accepts(slot, old, new)?;
            }
        }
        if origin == Origin::Outside
            && let Some(slot) = parent_slot
        {
            self.check_is_free_for(slot, new)?;
        }
        self.write(|storage| {
            storage.unlink(old);
            take_place_of(storage, old, new, parent_slot);
        });
        Ok(())
    }

    #[inline]
    fn origin(&self, old: NodeId, new: NodeId, if_placed: IfPlaced) -> Origin {
        match self.storage.parent(new) {
            Some(parent) if parent == old => Origin::Child,
            Some(parent) if self.owns(old, parent) => Origin::Deeper,
            Some(_) if if_placed == IfPlaced::Stay => Origin::Staying,
            None if if_placed == IfPlaced::Stay && self.must_float(new, old) => Origin::Staying,
            _ => Origin::Outside,
        }
    }

    /// Whether `new` floats, and may not have the place of `old`: it is a value whose users may be
    /// anywhere, or it is a constant and that place is in a list.
    #[inline]
    fn must_float(&self, new: NodeId, old: NodeId) -> bool {
        let class = self.class_of(new);
        if !class.is_value_numbered() || self.storage.parent(new).is_some() {
            return false;
        }
        let is_in_list = |slot: Slot| slot.leaf.field.is_list();
        self.use_count(new) > 0
            || (class.is_constant() && self.storage.parent_slot(old).is_some_and(is_in_list))
    }

    /// The inputs and successors of other nodes that point at `old` accept the class of `new`.
    fn check_others_accept(&self, old: NodeId, new: NodeId) -> Result<()> {
        let slots = self.uses_and_predecessors(old);
        let of_others = slots.filter(|slot| slot.node != old);
        self.check_slots_accept(of_others, new, self.node(new).class())
    }

    /// The `slot` that holds `old` accepts the class of `new`.
    fn check_parent_accepts(&self, slot: Slot, old: NodeId, new: NodeId) -> Result<()> {
        let verdict = self.check_slots_accept([slot].into_iter(), new, self.node(new).class());
        let could_just_go = || {
            let has_predecessor = self.storage.incoming_count(old, FieldKind::Successor) > 0;
            slot.can_be_left() && !has_predecessor && !self.owns(old, new)
        };
        if verdict.is_ok() || !could_just_go() {
            return verdict;
        }
        let hint = "to leave it outside, use `replace_uses` and then `remove_subtree`";
        verdict.map_err(|error| error.with_hint(hint))
    }

    /// `new` has no parent, and is not above the node of `slot`.
    #[inline]
    fn check_is_free_for(&self, slot: Slot, new: NodeId) -> Result<()> {
        let Err(why) = self.check_adoption(Adoption::by(slot.node), new) else {
            return Ok(());
        };
        let error = self.refuse(slot, new, why);
        if matches!(why, Refusal::HasParent(_)) && slot.can_be_left() {
            return Err(error.with_hint("`supersede` leaves it there"));
        }
        Err(error)
    }

    #[cold]
    fn shared_value(&self, slot: Slot, new: NodeId) -> Error {
        let place = self.describe(slot);
        let value = self.label(new);
        let cause = match self.use_count(new) {
            0 => "a constant that floats is never put into a list",
            _ => "it floats, and is in use",
        };
        let message = format!("{place} cannot point at {value}: {cause}");
        let hint = if slot.can_be_left() {
            "`supersede` leaves it floating"
        } else {
            "`supersede` cannot leave this place empty either, so `add` an equal node"
        };
        let error = Error::new(ErrorKind::InUse, message).about([slot.node, new]);
        error.with_hint(hint)
    }

    fn replace_by_staying(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        let new_class = self.node(new).class();
        if self.may_be_refused(self.node(old), new_class) {
            self.check_others_accept(old, new)?;
        }
        let parent_slot = self.check_detach(old)?;
        self.write(|storage| {
            if let Some(slot) = parent_slot {
                storage.detach(slot);
            }
            storage.unlink(old);
            take_place_of(storage, old, new, None);
        });
        Ok(())
    }

    #[cold]
    fn replace_by_descendant(&mut self, old: NodeId, new: NodeId) -> Result<()> {
        let Lift { doomed, cut } = self.plan_lift(old, new);
        let members = FxHashSet::from_iter(doomed.iter().copied());
        let is_removed = |id: NodeId| id == old || members.contains(&id);
        let slots = self.all_incoming_slots(old);
        let moved = slots.filter(|slot| !is_removed(slot.node));
        self.check_slots_accept(moved, new, self.node(new).class())?;
        self.check_unreferenced(&doomed, |slot, _| {
            slot.kind() == FieldKind::Child || is_removed(slot.node)
        })?;
        let parent_slot = self.storage.parent_slot(old);
        self.write(|storage| {
            if let Some(slot) = cut {
                storage.detach(slot);
            }
            storage.unlink(old);
            for &id in &doomed {
                storage.unlink(id);
            }
            take_place_of(storage, old, new, parent_slot);
            for &id in &doomed {
                storage.remove_unlinked(id);
            }
        });
        Ok(())
    }

    fn plan_lift(&self, old: NodeId, new: NodeId) -> Lift {
        let mut lift = Lift::default();
        let mut below = new;
        while let Some(slot) = self.storage.parent_slot(below)
            && slot.node != old
        {
            if slot.can_be_left() {
                lift.cut = Some(slot);
                break;
            }
            lift.doomed.push(slot.node);
            below = slot.node;
        }
        lift
    }
}

/// `old` must be unlinked. Gives `new` its incoming edges, place and location, then removes `old`.
#[inline]
pub fn take_place_of(storage: &mut Storage, old: NodeId, new: NodeId, parent_slot: Option<Slot>) {
    storage.move_incoming(FieldKind::Input, old, new);
    storage.move_incoming(FieldKind::Successor, old, new);
    if let Some(slot) = parent_slot {
        storage.set_slot(slot, Some(new));
    }
    pass_location(storage, old, new);
    storage.note_replacement(old, new);
    storage.remove_unlinked(old);
}

/// Gives `new` the location of `old`, unless it has one.
#[inline]
pub fn pass_location(storage: &mut Storage, old: NodeId, new: NodeId) {
    if let Some(location) = storage.location(old)
        && storage.location(new).is_none()
    {
        storage.set_location(new, Some(location.clone()));
    }
}
