//! A struct's edges from before it was handed to the user's closure: to see afterwards whether they
//! have changed, and to put them back.

use std::any::Any;

use crate::schema::{
    Chain, Field, FieldKind, Known, Leaf, Node, NodeClass, NodeId, Part, PartMut, Parts, Port,
    Skeleton, Visit, port_slots, walk,
};

/// ```text
/// ports:   [ x, ends at 1 | arguments, ends at 3 | cases[0].block, ends at 4 ]
/// slots:   [ %1           | %2, %3               | %7                        ]
/// copies:  [ cases ]      each `#[edges]` field, whole
/// chains:  [ code ]       each `Sequence`, so that its children keep their slots
/// ```
#[derive(Default)]
pub struct EdgeBackup {
    ports: Vec<SavedPort>,
    slots: Vec<(u32, Option<NodeId>)>,
    copies: Vec<Box<dyn Any + Send + Sync>>,
    chains: Vec<Chain>,
}

struct SavedPort {
    leaf: Leaf,
    end: usize,
}

impl Clone for EdgeBackup {
    fn clone(&self) -> Self {
        EdgeBackup::default()
    }
}

impl EdgeBackup {
    /// Takes this one's memory, if a `T` needs any.
    #[inline]
    pub fn take_for<T: Node>(&mut self) -> Self {
        if const { T::__CLASS.may_have_edges() } {
            std::mem::take(self)
        } else {
            EdgeBackup::default()
        }
    }

    /// Keeps the memory of one that has served, but none of the user's values.
    #[inline]
    pub fn put_back<T: Node>(&mut self, mut used: Self) {
        if const { T::__CLASS.may_have_edges() } {
            used.ports.clear();
            used.slots.clear();
            used.copies.clear();
            used.chains.clear();
            *self = used;
        }
    }

    #[inline]
    pub fn save<T: Node>(&mut self, node: &T) {
        debug_assert!(self.ports.is_empty());
        self.save_ports(T::__CLASS, node.__skeleton());
        if const { T::__CLASS.is_nested() || T::__CLASS.has_sequence() } {
            self.save_whole_values(node, T::__CLASS.fields());
        }
    }

    fn save_ports(&mut self, class: &NodeClass, skeleton: impl Skeleton) {
        walk(class, skeleton, self);
    }

    fn save_whole_values(&mut self, node: &dyn Parts, fields: &[Field]) {
        // From the back, so that they are popped in field order.
        for field in fields.iter().rev() {
            match (node.__part(field.index()), field.ty.nested) {
                (Part::Nested(value), Some(shape)) => {
                    self.copies.push((shape.copy)(value.__as_any()))
                }
                (Part::Port(port), _) if field.is_sequence() => {
                    let chain = (port as &dyn Any).downcast_ref::<Chain>();
                    self.chains.extend(chain.cloned());
                }
                _ => {}
            }
        }
    }

    /// Whether the struct has the same edges in the same slots.
    #[inline]
    pub fn matches<T: Node>(&self, node: &T) -> bool {
        self.matches_ports(T::__CLASS, node.__skeleton())
    }

    fn matches_ports(&self, class: &NodeClass, skeleton: impl Skeleton) -> bool {
        let mut comparison = Comparison {
            ports: &self.ports,
            slots: &self.slots,
            start: 0,
            is_same: true,
        };
        walk(class, skeleton, &mut comparison);
        comparison.is_same && comparison.ports.is_empty()
    }

    /// Each saved port, with its slots.
    fn saved(&self) -> impl Iterator<Item = (Leaf, &[(u32, Option<NodeId>)])> {
        let mut start = 0;
        self.ports.iter().map(move |port| {
            let slots = &self.slots[start..port.end];
            start = port.end;
            (port.leaf, slots)
        })
    }

    pub(super) fn all_slots(&self) -> impl Iterator<Item = (Leaf, Option<NodeId>)> {
        let ports = self.saved();
        ports.flat_map(|(leaf, slots)| slots.iter().map(move |&(_, target)| (leaf, target)))
    }

    pub(super) fn push_children(&self, children: &mut Vec<NodeId>) {
        for (leaf, slots) in self.saved() {
            if leaf.field.kind() == FieldKind::Child {
                children.extend(slots.iter().filter_map(|&(_, target)| target));
            }
        }
    }

    /// Puts back each edge field, and each `#[edges]` field whole.
    pub(super) fn restore(&mut self, node: &mut dyn Parts, fields: &[Field]) {
        for field in fields {
            match (node.__part_mut(field.index()), field.ty.nested) {
                (PartMut::Nested(value), Some(shape)) => {
                    let copy = self.copies.pop().expect("the field was saved");
                    (shape.restore)(value.__as_any_mut(), copy);
                }
                (PartMut::Port(port), _) if field.is_sequence() => {
                    let chain = (port as &mut dyn Any).downcast_mut();
                    *chain.expect("the port of a sequence is a chain") =
                        self.chains.pop().expect("the field was saved");
                }
                _ => {}
            }
        }
        for (leaf, slots) in self.saved() {
            if let PartMut::Port(port) = node.__part_mut(leaf.top.index())
                && !leaf.field.is_sequence()
            {
                refill(port, slots);
            }
        }
    }
}

fn refill(port: &mut dyn Port, slots: &[(u32, Option<NodeId>)]) {
    for surplus in (slots.len()..port.slot_count()).rev() {
        port.remove_slot(surplus);
    }
    for (index, &(_, target)) in slots.iter().enumerate() {
        if port.has_slot(index) {
            port.set_target(index, target);
        } else {
            port.insert_slot(None, target);
        }
    }
}

impl Visit for EdgeBackup {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, _: Known, leaf: Leaf, port: &P) {
        for (index, target) in port_slots(port) {
            self.slots.push((index as u32, target));
        }
        let end = self.slots.len();
        self.ports.push(SavedPort { leaf, end });
    }
}

struct Comparison<'a> {
    /// Those that have yet to be compared.
    ports: &'a [SavedPort],
    slots: &'a [(u32, Option<NodeId>)],
    start: usize,
    is_same: bool,
}

impl Visit for Comparison<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, _: Known, leaf: Leaf, port: &P) {
        let Some(saved) = self.ports.split_off_first() else {
            self.is_same = false;
            return;
        };
        let slots = self.slots[self.start..saved.end].iter().copied();
        self.start = saved.end;
        // A node's own fields stay the same, but an `#[edges]` field may have taken another shape.
        let is_nested = leaf.top.kind() == FieldKind::Nested;
        self.is_same &= saved.leaf.number == leaf.number && (!is_nested || saved.leaf == leaf);
        self.is_same &= slots.eq(port_slots(port).map(|(index, target)| (index as u32, target)));
    }
}
