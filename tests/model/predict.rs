//! What each edit should do, said in terms of the naive graph.

use std::collections::BTreeMap;

use node_runtime::ErrorKind::{self, *};
use node_runtime::FieldKind::{Child, Input, Successor};
use node_runtime::prelude::*;

use crate::classes::{Block, Const, Pair, Struct};
use crate::edit::{Edit, List, Place, is_even};
use crate::naive::{Naive, NaiveNode, Slot};

/// The graph after the edit, or each kind of error that the edit gives cause for.
pub fn predict(before: &Naive, edit: &Edit) -> Result<Naive, Vec<ErrorKind>> {
    let mut prediction = Prediction {
        before,
        graph: before.clone(),
        objections: Vec::new(),
    };
    if let Err(kind) = prediction.apply(edit) {
        prediction.objections.push(kind);
        return Err(prediction.objections);
    }
    let Prediction {
        graph,
        mut objections,
        ..
    } = prediction;
    objections.extend(graph.faults(before));
    if objections.is_empty() {
        Ok(graph)
    } else {
        Err(objections)
    }
}

struct Prediction<'a> {
    before: &'a Naive,
    graph: Naive,
    /// Causes for refusal that do not keep the edit from being carried on.
    objections: Vec<ErrorKind>,
}

/// The error is a cause after which the edit makes no sense.
type Step<T = ()> = Result<T, ErrorKind>;

fn require(condition: bool, otherwise: ErrorKind) -> Step {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl Prediction<'_> {
    fn apply(&mut self, edit: &Edit) -> Step {
        match *edit {
            Edit::Add(ref node) => _ = self.graph.add(node.naive()),
            Edit::Unique(ref node) => self.unique(node.naive()),
            Edit::Update(id, ref node) | Edit::Morph(id, ref node) => {
                self.live([id])?;
                self.graph.nodes.insert(id, node.naive());
            }
            Edit::ReplaceWith(id, ref node) => self.replace_with(id, node.naive())?,
            Edit::Wrap(id, other) => self.wrap(id, other)?,
            Edit::Push(list, target) => self.list_mut(list).push(Some(target)),
            Edit::Insert(list, index, target) => {
                require(index <= self.list_mut(list).len(), OutOfRange)?;
                self.list_mut(list).insert(index, Some(target));
            }
            Edit::SetAt(list, index, target) => {
                *self.list_mut(list).get_mut(index).ok_or(OutOfRange)? = Some(target);
            }
            Edit::RemoveAt(list, index) => {
                require(index < self.list_mut(list).len(), OutOfRange)?;
                self.list_mut(list).remove(index);
            }
            Edit::SetEdge(id, number, target) => {
                self.set(self.before.edges_of(id)[number].slot, target);
            }
            Edit::Detach(id) => {
                self.live([id])?;
                self.detach(id);
            }
            Edit::DetachAll(ref ids) => {
                for &id in ids {
                    self.live([id])?;
                    self.detach(id);
                }
            }
            Edit::InsertBefore(anchor, id) => self.insert(Place::Before(anchor), &[id])?,
            Edit::InsertAfter(anchor, id) => self.insert(Place::After(anchor), &[id])?,
            Edit::MoveTo(id, place) => {
                self.live([id])?;
                self.relocate(&[id], place)?;
            }
            Edit::Splice(first, last, place) => {
                let range = self.range(first, Some(last))?;
                self.relocate(&range, place)?;
            }
            Edit::Split(first) => self.split(first)?,
            Edit::ChainAfter(anchor, id) => self.chain_after(anchor, id)?,
            Edit::ChainBefore(anchor, id) => self.chain_before(anchor, id)?,
            Edit::Unchain(id) => {
                let own = self.bypass(id)?;
                self.set(own, None);
            }
            Edit::RemoveFromChain(id) => self.remove_from_chain(id)?,
            Edit::ReplaceUses(old, new) => self.replace_uses(old, new, |_| true)?,
            Edit::ReplaceUsesIf(old, new) => self.replace_uses(old, new, is_even)?,
            Edit::Replace(old, new) => self.replace(old, new)?,
            Edit::Supersede(old, new) => self.supersede(old, new)?,
            Edit::SupersedeAndPrune(old, new) => {
                self.supersede(old, new)?;
                if self.objections.is_empty() && self.graph.faults(self.before).is_empty() {
                    self.prune(new);
                }
            }
            Edit::Merge(gone, kept) => self.merge(gone, kept)?,
            Edit::Remove(id) => self.remove_all(&[id])?,
            Edit::RemoveAll(ref ids) => self.remove_all(ids)?,
            Edit::RemoveSubtree(id) => {
                self.live([id])?;
                self.detach(id);
                self.remove_all(&self.before.subtree(id))?;
            }
            Edit::DeepCopy(id) => {
                self.live([id])?;
                let mut by_levels = self.before.subtree(id);
                by_levels.sort_by_key(|&id| self.before.ancestors(id).len());
                self.copy(&by_levels, BTreeMap::new());
            }
            Edit::Copy(ref ids, (old, new)) => {
                self.live(ids.iter().copied().chain([old, new]))?;
                self.copy(ids, BTreeMap::from([(old, new)]));
            }
            Edit::SetLocation(id, ref location) => {
                self.live([id])?;
                self.graph.locations.remove(&id);
                self.graph
                    .locations
                    .extend(location.clone().map(|it| (id, it)));
            }
            Edit::Clear => self.graph = Naive::default(),
            Edit::Compact => {
                self.graph = Naive::default();
                self.copy(
                    &Vec::from_iter(self.before.nodes.keys().copied()),
                    BTreeMap::new(),
                );
            }
        }
        Ok(())
    }

    fn live(&self, ids: impl IntoIterator<Item = NodeId>) -> Step {
        require(ids.into_iter().all(|id| self.before.contains(id)), DeadNode)
    }

    fn set(&mut self, slot: Slot, target: Option<NodeId>) {
        if target.is_none() && !self.graph.port(slot).is_optional() {
            self.objections.push(NotOptional);
        }
        self.graph.set(slot, target);
    }

    fn list_start(&self, list: List) -> Slot {
        let (node, name) = list.node_and_name();
        let ports = &self.graph.nodes[&node].ports;
        Slot {
            node,
            port: ports.iter().position(|port| port.path == name).unwrap(),
            position: 0,
        }
    }

    fn list_mut(&mut self, list: List) -> &mut Vec<Option<NodeId>> {
        self.graph.slots_mut(self.list_start(list))
    }

    fn unique(&mut self, node: NaiveNode) {
        let mut twins = self
            .before
            .nodes
            .iter()
            .filter(|(_, it)| it.same_value(&node));
        if !twins.any(|(&id, _)| self.before.parent(id).is_none()) {
            self.graph.add(node);
        }
    }

    fn detach(&mut self, id: NodeId) {
        let Some(slot) = self.graph.place(id) else {
            return;
        };
        let port = self.graph.port(slot);
        if port.is_list() && !port.is_optional() {
            self.graph.slots_mut(slot).remove(slot.position);
        } else {
            self.set(slot, None);
        }
    }

    fn remove_all(&mut self, ids: &[NodeId]) -> Step {
        self.live(ids.iter().copied())?;
        for &id in ids {
            self.graph.remove(id);
        }
        Ok(())
    }

    /// `map` has the substitutes.
    fn copy(&mut self, ids: &[NodeId], mut map: BTreeMap<NodeId, NodeId>) {
        let mut copies = Vec::new();
        for id in ids {
            if !map.contains_key(id) {
                let copy = self.graph.add(self.before.nodes[id].clone());
                let location = self.before.locations.get(id).cloned();
                self.graph.locations.extend(location.map(|it| (copy, it)));
                map.insert(*id, copy);
                copies.push(copy);
            }
        }
        for edge in copies
            .iter()
            .flat_map(|&id| self.graph.edges_of(id))
            .collect::<Vec<_>>()
        {
            let target = map.get(&edge.target).unwrap_or(&edge.target);
            self.graph.set(edge.slot, Some(*target));
        }
    }
}

/// Lists of children.
impl Prediction<'_> {
    fn slot_in_list(&self, id: NodeId) -> Step<Slot> {
        self.live([id])?;
        let slot = self.graph.place(id);
        slot.filter(|&it| self.graph.port(it).is_list())
            .ok_or(NotInList)
    }

    fn slot_at(&self, place: Place) -> Step<Slot> {
        let mut slot = match place {
            Place::Before(id) | Place::After(id) => self.slot_in_list(id)?,
            Place::StartOf(list) | Place::EndOf(list) => self.list_start(list),
        };
        require(self.graph.port(slot).kind == Child, NotInList)?;
        match place {
            Place::After(_) => slot.position += 1,
            Place::EndOf(_) => slot.position = self.graph.port(slot).slots.len(),
            _ => {}
        }
        Ok(slot)
    }

    fn insert(&mut self, place: Place, ids: &[NodeId]) -> Step {
        let slot = self.slot_at(place)?;
        let gap = slot.position..slot.position;
        let slots = self.graph.slots_mut(slot);
        slots.splice(gap, ids.iter().copied().map(Some));
        Ok(())
    }

    fn range(&self, first: NodeId, last: Option<NodeId>) -> Step<Vec<NodeId>> {
        let slot = self.slot_in_list(first)?;
        self.live(last)?;
        let rest = &self.graph.port(slot).slots[slot.position..];
        let mut ids: Vec<_> = rest.iter().flatten().copied().collect();
        if let Some(last) = last {
            let position = ids.iter().position(|&id| id == last);
            ids.truncate(position.ok_or(NotInList)? + 1);
        }
        Ok(ids)
    }

    fn relocate(&mut self, ids: &[NodeId], place: Place) -> Step {
        match place {
            Place::Before(anchor) if anchor == ids[0] => {}
            Place::After(anchor) if Some(&anchor) == ids.last() => {}
            _ => {
                for &id in ids {
                    self.detach(id);
                }
                return self.insert(place, ids);
            }
        }
        // They stay where they are, which must be a list.
        let whole = self.graph.clone();
        self.detach(ids[0]);
        self.graph = whole;
        self.slot_at(place).map(drop)
    }

    fn split(&mut self, first: NodeId) -> Step {
        let tail = self.range(first, None)?;
        for &id in &tail {
            self.detach(id);
        }
        self.graph.add(Struct::Block(Block(tail.into())).naive());
        Ok(())
    }
}

/// Chains of successors.
impl Prediction<'_> {
    fn next_of(&self, id: NodeId) -> Step<(Slot, Option<NodeId>)> {
        self.live([id])?;
        let mut slots = self.before.slots_of(id);
        slots.retain(|&slot| self.before.port(slot).kind == Successor);
        let [slot] = slots[..] else {
            return Err(NotInChain);
        };
        Ok((slot, self.before.port(slot).slots[slot.position]))
    }

    /// Gives a node that is in no chain its next.
    fn join(&mut self, id: NodeId, anchor: NodeId, next: Option<NodeId>) -> Step {
        let (own, own_next) = self.next_of(id)?;
        require(
            id != anchor && self.before.incoming(id, Successor).is_empty(),
            NotInChain,
        )?;
        require(own_next.is_none() || own_next == next, NotInChain)?;
        self.set(own, next);
        Ok(())
    }

    fn chain_after(&mut self, anchor: NodeId, id: NodeId) -> Step {
        let (slot, next) = self.next_of(anchor)?;
        self.set(slot, Some(id));
        self.join(id, anchor, next)
    }

    fn chain_before(&mut self, anchor: NodeId, id: NodeId) -> Step {
        self.live([anchor])?;
        self.graph
            .redirect(id, |edge| edge.kind == Successor && edge.target == anchor);
        self.join(id, anchor, Some(anchor))
    }

    /// Returns the node's own slot.
    fn bypass(&mut self, id: NodeId) -> Step<Slot> {
        let (own, next) = self.next_of(id)?;
        if next == Some(id) {
            self.objections.push(NotInChain);
        }
        for slot in self.before.incoming(id, Successor) {
            self.set(slot, next);
        }
        Ok(own)
    }

    fn remove_from_chain(&mut self, id: NodeId) -> Step {
        self.bypass(id)?;
        self.graph.remove(id);
        Ok(())
    }
}

/// Replacing.
impl Prediction<'_> {
    fn replace_uses(&mut self, old: NodeId, new: NodeId, passes: fn(NodeId) -> bool) -> Step {
        self.live([old, new])?;
        self.graph.redirect(new, |edge| {
            edge.kind == Input && edge.target == old && passes(edge.slot.node)
        });
        Ok(())
    }

    fn pass_location(&mut self, old: NodeId, new: NodeId) {
        if let Some(location) = self.before.locations.get(&old) {
            self.graph.locations.entry(new).or_insert(location.clone());
        }
    }

    fn replace(&mut self, old: NodeId, new: NodeId) -> Step {
        self.live([old, new])?;
        if old == new {
            return Ok(());
        }
        let has_place = self.graph.place(old).is_some();
        require(!has_place || !self.is_shared(new), InUse)?;
        if self.before.ancestors(new).contains(&old) {
            self.lift(new, old);
        }
        self.pass_location(old, new);
        self.graph.remove(old);
        self.graph.redirect(new, |edge| edge.target == old);
        Ok(())
    }

    fn is_shared(&self, id: NodeId) -> bool {
        let before = self.before;
        before.nodes[&id].class.is_value_numbered()
            && before.place(id).is_none()
            && !before.incoming(id, Input).is_empty()
    }

    /// Takes `id` from its parent below `top`. A parent that cannot do without it goes too.
    fn lift(&mut self, id: NodeId, top: NodeId) {
        let slot = self.before.place(id).unwrap();
        let port = self.before.port(slot);
        if slot.node == top {
            return;
        }
        if port.is_list() || port.is_optional() {
            return self.detach(id);
        }
        self.lift(slot.node, top);
        self.graph.remove(slot.node);
    }

    fn supersede(&mut self, old: NodeId, new: NodeId) -> Step {
        self.live([old, new])?;
        let above = self.before.ancestors(new);
        let is_placed_outside = !above.is_empty() && !above.contains(&old);
        if old != new && (is_placed_outside || self.is_shared(new)) {
            self.detach(old);
        }
        self.replace(old, new)
    }

    fn merge(&mut self, gone: NodeId, kept: NodeId) -> Step {
        self.live([gone, kept])?;
        let nodes = &self.before.nodes;
        require(nodes[&gone].same_value(&nodes[&kept]), NotEqual)?;
        self.supersede(gone, kept)?;
        let location = |id| self.before.locations.get(&id).cloned();
        if let Some((first, second)) = location(kept).zip(location(gone)) {
            self.graph.locations.insert(kept, first.fused_with(second));
        }
        Ok(())
    }

    fn prune(&mut self, kept: NodeId) {
        loop {
            let mut candidates = self.graph.nodes.keys().copied();
            let Some(dead) = candidates.find(|&id| id != kept && self.is_left_dead(id)) else {
                return;
            };
            self.detach(dead);
            self.graph.remove(dead);
        }
    }

    fn is_left_dead(&self, id: NodeId) -> bool {
        let graph = &self.graph;
        let has_lost = |kind| {
            let former = self.before.incoming(id, kind);
            former.iter().any(|slot| !graph.contains(slot.node))
        };
        let is_pure_input = has_lost(Input) && graph.nodes[&id].class.is_value_numbered();
        let is_declared_pure = graph.nodes[&id].class.is::<Const>();
        let is_dead = match graph.place(id) {
            Some(slot) => is_pure_input && is_declared_pure && graph.port(slot).is_list(),
            None => is_pure_input || has_lost(Child),
        };
        is_dead && graph.incoming(id, Input).is_empty() && graph.incoming(id, Successor).is_empty()
    }

    fn wrap(&mut self, id: NodeId, other: NodeId) -> Step {
        self.live([id])?;
        let wrapper = self.graph.next_id();
        self.graph
            .redirect(wrapper, |edge| edge.kind == Child && edge.target == id);
        self.graph.add(Struct::Pair(Pair([id, other])).naive());
        Ok(())
    }

    fn replace_with(&mut self, old: NodeId, node: NaiveNode) -> Step {
        self.live([old])?;
        let [is_child, is_input, is_next] =
            [Child, Input, Successor].map(|kind| node.targets(kind).contains(&old));
        let new = self.graph.next_id();
        let stays_in_list = !is_child && (is_input || is_next) && self.slot_in_list(old).is_ok();
        self.graph.redirect(new, |edge| {
            edge.target == old && edge.slot.node != old && !(edge.kind == Child && stays_in_list)
        });
        if stays_in_list {
            let place = if is_input {
                Place::After(old)
            } else {
                Place::Before(old)
            };
            self.insert(place, &[new])?;
        }
        self.graph.add(node);
        self.pass_location(old, new);
        if !(is_child || is_input || is_next) {
            self.graph.remove(old);
        }
        Ok(())
    }
}
