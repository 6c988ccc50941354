//! Moving children from one list to another.

use super::Graph;
use super::refusals::Refusal;
use crate::schema::{
    EdgeList, Error, ErrorKind, Field, FieldKind, Id, Key, Node, NodeClass, NodeId, Result,
};
use crate::storage::{Slot, Storage};

/// A place in a list of children, for [`Graph::move_to`] and [`Graph::splice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    /// A child, or with `list` the parent.
    anchor: NodeId,
    list: Option<&'static Field>,
    is_after: bool,
}

impl Spot {
    /// Right before a child.
    pub fn before(child: impl Into<NodeId>) -> Spot {
        Spot {
            anchor: child.into(),
            list: None,
            is_after: false,
        }
    }

    /// Right after a child.
    pub fn after(child: impl Into<NodeId>) -> Spot {
        Spot {
            is_after: true,
            ..Spot::before(child)
        }
    }

    /// Before all children in a list.
    pub fn start_of<N: Node>(parent: Id<N>, key: Key<N, impl EdgeList>) -> Spot {
        Spot {
            list: Some(key.field()),
            ..Spot::before(parent)
        }
    }

    /// After all children in a list.
    pub fn end_of<N: Node>(parent: Id<N>, key: Key<N, impl EdgeList>) -> Spot {
        Spot {
            list: Some(key.field()),
            ..Spot::after(parent)
        }
    }

    /// As `end_of` or `start_of`, where the class is not known statically.
    pub(crate) fn at_an_end(parent: NodeId, list: &'static Field, is_after: bool) -> Spot {
        Spot {
            anchor: parent,
            list: Some(list),
            is_after,
        }
    }

    /// Whether the anchor is another child in the field that holds `child`.
    #[inline]
    fn is_by_sibling_of(self, storage: &Storage, child: NodeId) -> bool {
        self.list.is_none() && self.anchor != child && storage.are_in_one_field(self.anchor, child)
    }

    /// The index of the slot that follows the spot now, in the list of `slot`.
    #[inline]
    fn next_index(self, storage: &Storage, slot: Slot) -> Option<usize> {
        let port = || storage.node(slot.node).port(slot.leaf.number);
        match (self.list, self.is_after) {
            (Some(_), false) => port().first_index(),
            (Some(_), true) => None,
            (None, false) => Some(storage.index_in_parent(self.anchor)),
            (None, true) => port().index_after(storage.index_in_parent(self.anchor), 1),
        }
    }
}

/// # Moving
///
/// Among [`Sequence`](crate::Sequence)s this costs the nodes moved. In a `Vec` it also costs the
/// elements after each place, once.
impl Graph {
    /// Takes a node from its parent, if it has one, and puts it at `spot`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two]) = constants([1, 2]);
    /// let block = graph.add(Block { code: [one, two].into() })?;
    /// graph.move_to(one, Spot::end_of(block, Block::CODE))?;
    /// assert!(graph.children(block).eq([two, one]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotInList`](ErrorKind::NotInList) if `spot` is in no list of children,
    /// [`Cycle`](ErrorKind::Cycle) if it is below the node, and as [`detach`](Self::detach).
    pub fn move_to(&mut self, node: impl Into<NodeId>, spot: Spot) -> Result<()> {
        self.move_one(node.into(), spot)
    }

    fn move_one(&mut self, node: NodeId, spot: Spot) -> Result<()> {
        let parent_slot = self.check_detach(node)?;
        if let Some(slot) = parent_slot
            && slot.leaf.field.is_sequence()
            && spot.is_by_sibling_of(&self.storage, node)
        {
            let before = spot.next_index(&self.storage, slot);
            self.write(|storage| storage.reorder_child(node, slot, before));
            return Ok(());
        }
        let destination = self.list_at(spot)?;
        if spot.list.is_none() && spot.anchor == node {
            return Ok(());
        }
        let verdict = self.check_move(node, destination);
        verdict.map_err(|why| self.refuse_move(node, spot, why))?;
        self.write(|storage| {
            if let Some(slot) = parent_slot {
                storage.detach(slot);
            }
            let before = spot.next_index(storage, destination);
            storage.insert_slot(destination.node, destination.leaf, before, Some(node));
        });
        Ok(())
    }

    /// Moves the siblings from `first` to `last`, both included, to `spot`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two, three]) = constants([1, 2, 3]);
    /// let from = graph.add(Block { code: [one, two].into() })?;
    /// let to = graph.add(Block { code: [three].into() })?;
    /// graph.splice(one, two, Spot::before(three))?;
    /// assert!(graph.children(to).eq([one, two, three]) && graph[from].code.is_empty());
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`NotInList`](ErrorKind::NotInList) unless `first` is `last` or comes before it in a list,
    /// or if `spot` lies between them; also as [`move_to`](Self::move_to).
    pub fn splice(
        &mut self,
        first: impl Into<NodeId>,
        last: impl Into<NodeId>,
        spot: Spot,
    ) -> Result<()> {
        let range = self.siblings_from(first.into(), Some(last.into()))?;
        self.move_children(&range, spot)
    }

    /// Adds `parent`, and moves `first` and all siblings after it to the end of its list `key`.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// let (mut graph, [one, two, three]) = constants([1, 2, 3]);
    /// let head = graph.add(Block { code: [one, two, three].into() })?;
    /// let tail = graph.split_before(two, Block::default(), Block::CODE)?;
    /// assert!(graph.children(head).eq([one]) && graph.children(tail).eq([two, three]));
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`add`](Self::add) and [`splice`](Self::splice).
    pub fn split_before<N: Node>(
        &mut self,
        first: impl Into<NodeId>,
        parent: N,
        key: Key<N, impl EdgeList>,
    ) -> Result<Id<N>> {
        let tail = self.siblings_from(first.into(), None)?;
        self.check_new_list_takes(N::__CLASS, key.field(), &tail)?;
        let id = self.add(parent)?;
        let moved = self.move_children(&tail, Spot::end_of(id, key));
        moved.expect("the list accepts them, and a new node is below none of them");
        Ok(id)
    }

    /// A list of a node of `class`, which is yet to be added, may hold `children`.
    fn check_new_list_takes(
        &self,
        class: &NodeClass,
        list: &Field,
        children: &[NodeId],
    ) -> Result<()> {
        let description = || format!("`{}` of a new {class}", list.name());
        if list.kind() != FieldKind::Child {
            let message = format!("{} holds no children", description());
            return Err(Error::new(ErrorKind::NotInList, message));
        }
        for &child in children {
            if !list.accepts(self.class_of(child)) {
                let message = format!("{} cannot hold {}", description(), self.label(child));
                return Err(Error::new(ErrorKind::WrongClass, message).about([child]));
            }
        }
        Ok(())
    }

    /// As [`detach`](Self::detach) for each node, but a `Vec` that loses many costs its length only
    /// once. With [`remove_all`](Self::remove_all), it deletes any set of instructions.
    ///
    /// ```
    /// # mod ir { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doc/ir.rs")); } use ir::*;
    /// #[derive(Node)]
    /// struct List(#[child] Vec<NodeId>);
    ///
    /// let (mut graph, [a, b, c, d]) = constants([1, 2, 3, 4]);
    /// let list = graph.add(List(vec![a, b, c, d]))?;
    /// graph.detach_all([c, a])?;
    /// assert_eq!(graph[list].0, [b, d]);
    /// # Ok::<(), node_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    /// As `detach`.
    pub fn detach_all(&mut self, ids: impl IntoIterator<Item: Into<NodeId>>) -> Result<()> {
        let mut slots = Vec::new();
        for id in ids {
            slots.extend(self.check_detach(id.into())?);
        }
        self.detach_slots(slots);
        Ok(())
    }

    fn detach_slots(&mut self, mut slots: Vec<Slot>) {
        let place = |slot: &Slot| (slot.node, slot.leaf.number, slot.index);
        slots.sort_unstable_by_key(place);
        slots.dedup_by_key(|slot| place(slot));
        for siblings in slots.chunk_by(|a, &b| a.is_beside(b)) {
            self.write(|storage| take_out_scattered(storage, siblings));
        }
    }

    /// Up to `last`, or else to the end of the list.
    fn siblings_from(&self, first: NodeId, last: Option<NodeId>) -> Result<Vec<NodeId>> {
        self.list_slot(first)?;
        if let Some(last) = last {
            self.live(last)?;
            if first != last && !self.comes_before(first, last) {
                let [from, to] = [first, last].map(|id| self.label(id));
                let message = format!("{from} does not come before {to} in one list");
                return Err(Error::new(ErrorKind::NotInList, message).about([first, last]));
            }
        }
        let mut range = vec![first];
        let mut current = first;
        while Some(current) != last
            && let Some(next) = self.next_sibling(current)
        {
            range.push(next);
            current = next;
        }
        Ok(range)
    }

    /// `children` are one node that can be detached, or a run of siblings in a list.
    fn move_children(&mut self, children: &[NodeId], spot: Spot) -> Result<()> {
        let destination = self.list_at(spot)?;
        if spot.list.is_none() && children.contains(&spot.anchor) {
            return self.check_is_at_an_end(children, spot);
        }
        for &child in children {
            let verdict = self.check_move(child, destination);
            verdict.map_err(|why| self.refuse_move(child, spot, why))?;
        }
        self.write(|storage| {
            take_out(storage, children);
            let before = spot.next_index(storage, destination);
            put_in(storage, destination, before, children);
        });
        Ok(())
    }

    /// Nodes that are moved to one of their own ends stay where they are.
    fn check_is_at_an_end(&self, children: &[NodeId], spot: Spot) -> Result<()> {
        let end = if spot.is_after {
            children.last()
        } else {
            children.first()
        };
        if end == Some(&spot.anchor) {
            return Ok(());
        }
        let anchor = self.label(spot.anchor);
        let message = format!("the place beside {anchor} is among the nodes to be moved");
        Err(Error::new(ErrorKind::NotInList, message).about([spot.anchor]))
    }

    /// The slot of the spot's anchor, or else the first of its list, which need not exist.
    #[inline(always)]
    fn list_at(&self, spot: Spot) -> Result<Slot> {
        let Some(field) = spot.list else {
            return self.list_slot(spot.anchor);
        };
        let parent = self.live(spot.anchor)?;
        if parent.class().type_id != field.owner || field.kind() != FieldKind::Child {
            return Err(self.no_list_of_children(parent.id, field));
        }
        Ok(Slot {
            node: parent.id,
            leaf: parent.own_leaf(field.index()),
            index: 0,
        })
    }

    #[cold]
    fn no_list_of_children(&self, parent: NodeId, field: &Field) -> Error {
        let label = self.label(parent);
        let name = field.name();
        let error = if self.class_of(parent).type_id == field.owner {
            Error::new(
                ErrorKind::NotInList,
                format!("`{name}` of {label} holds no children"),
            )
        } else {
            Error::new(
                ErrorKind::WrongClass,
                format!("node {label} has no `{name}`"),
            )
        };
        error.about([parent])
    }

    #[cold]
    fn refuse_move(&self, child: NodeId, spot: Spot, why: Refusal) -> Error {
        let mut slot = self.list_at(spot).expect("the spot has been checked");
        if spot.list.is_some() && spot.is_after {
            slot.index = self.node(slot.node).len_of(slot.leaf);
        }
        self.refuse(slot, child, why)
    }
}

/// Detaches a run of siblings, or one node.
fn take_out(storage: &mut Storage, children: &[NodeId]) {
    let Some(last) = children.last().and_then(|&id| storage.parent_slot(id)) else {
        return;
    };
    let field = last.leaf.field;
    let would_shift_often = children.len() > 1 && !field.is_sequence() && !field.is_optional();
    let tail = would_shift_often.then(|| pop_from(storage, last, last.index + 1));
    for &child in children.iter().rev() {
        storage.detach(storage.parent_slot(child).expect("siblings have a parent"));
    }
    for target in tail.into_iter().flatten() {
        storage.insert_slot(last.node, last.leaf, None, target);
    }
}

/// Detaches the children in some slots of one field, which are in order.
fn take_out_scattered(storage: &mut Storage, slots: &[Slot]) {
    let first = slots[0];
    if first.leaf.field.is_sequence() || first.leaf.field.is_optional() {
        for &slot in slots {
            storage.detach(slot);
        }
        return;
    }
    let mut leaving = slots.iter().map(|slot| slot.index).peekable();
    for (index, target) in (first.index..).zip(pop_from(storage, first, first.index)) {
        if leaving.next_if_eq(&index).is_none() {
            storage.insert_slot(first.node, first.leaf, None, target);
        }
    }
}

/// Inserts into the list of `slot`: before the given index, or else at the end.
fn put_in(storage: &mut Storage, slot: Slot, mut before: Option<usize>, children: &[NodeId]) {
    let mut tail = Vec::new();
    let would_shift_often = children.len() > 1 && !slot.leaf.field.is_sequence();
    if would_shift_often && let Some(index) = before.take() {
        tail = pop_from(storage, slot, index);
    }
    for target in children.iter().copied().map(Some).chain(tail) {
        storage.insert_slot(slot.node, slot.leaf, before, target);
    }
}

/// Takes the end off the `Vec` of `slot`, so that a run of edits there shifts nothing.
fn pop_from(storage: &mut Storage, slot: Slot, first: usize) -> Vec<Option<NodeId>> {
    let len = storage.node(slot.node).len_of(slot.leaf);
    let mut tail = Vec::new();
    for index in (first..len).rev() {
        tail.push(storage.remove_slot(Slot { index, ..slot }));
    }
    tail.reverse();
    tail
}
