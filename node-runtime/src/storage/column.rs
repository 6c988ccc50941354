//! The structs of one class in a `Vec`, behind a trait, so that the graph is not generic code.
//!
//! Each method is compiled once for each of the user's classes. So only what must be quick is here,
//! and the rest goes through [`Parts`].

use std::any::Any;
use std::hash::Hasher;

use super::audit::FieldAudit;
use super::slots::{NextChild, Position, Step};
use super::tables::Linker;
use crate::maps::IdMap;
use crate::schema::{
    FieldKind, Leaf, Node, NodeHasher, NodeId, PartMut, Parts, Port, Visit, port_slots,
    remap_parts, walk,
};

pub trait Column: Any + Send + Sync {
    fn parts(&self, row: usize) -> &dyn Parts;
    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts;

    fn reserve_exact(&mut self, more: usize);
    fn shrink_to_fit(&mut self);
    /// Appends a copy of a row of `from`, or of this column, with its edges led through `map`.
    fn push_copy(&mut self, from: Option<&dyn Column>, row: usize, map: &IdMap);
    fn push_copies_of_all(&mut self, from: &dyn Column);
    fn push_boxed(&mut self, node: Box<dyn Parts>);
    /// Moves the last struct into `row`. The former one is dropped unless it `is_kept`.
    fn swap_remove(&mut self, row: usize, is_kept: bool) -> Option<Box<dyn Parts>>;

    fn link(&self, row: usize, linker: Linker<'_>);
    /// Writes a slot of one of the struct's own fields, and returns what it held.
    fn replace_target(
        &mut self,
        row: usize,
        field: usize,
        index: usize,
        target: Option<NodeId>,
    ) -> Option<NodeId>;
    fn push_children(&self, row: usize, children: &mut Vec<NodeId>);
    fn child_after(&self, row: usize, position: Position) -> Option<Step>;
    fn audit(&self, audit: &mut FieldAudit<'_>);

    fn same_value(&self, row: usize, other_row: usize) -> bool;
    fn value_hash(&self, row: usize) -> u64;
}

const OWN_CLASS: &str = "a column holds its own class";

impl dyn Column {
    #[inline(always)]
    pub fn structs<T: Node>(&self) -> &Vec<T> {
        (self as &dyn Any).downcast_ref().expect(OWN_CLASS)
    }

    #[inline(always)]
    pub fn structs_mut<T: Node>(&mut self) -> &mut Vec<T> {
        (self as &mut dyn Any).downcast_mut().expect(OWN_CLASS)
    }

    /// The hash of a struct, in a graph or not.
    #[inline]
    pub fn hash_of<T: Node>(node: &T) -> u64 {
        let mut hasher = NodeHasher::default();
        node.__hash_value(&mut hasher);
        hasher.0.finish()
    }
}

impl<T: Node> Column for Vec<T> {
    fn parts(&self, row: usize) -> &dyn Parts {
        &self[row]
    }

    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts {
        &mut self[row]
    }

    fn reserve_exact(&mut self, more: usize) {
        Vec::reserve_exact(self, more);
    }

    fn shrink_to_fit(&mut self) {
        Vec::shrink_to_fit(self);
    }

    fn push_copy(&mut self, from: Option<&dyn Column>, row: usize, map: &IdMap) {
        let originals = match from {
            Some(column) => column.structs::<T>(),
            None => &*self,
        };
        let mut copy = originals[row].__copy();
        if const { T::__CLASS.may_have_edges() } {
            remap_parts(&mut copy, &map.or_same());
        }
        self.push(copy);
    }

    fn push_copies_of_all(&mut self, from: &dyn Column) {
        self.extend(from.structs::<T>().iter().map(T::__copy));
    }

    fn push_boxed(&mut self, node: Box<dyn Parts>) {
        self.push(*node.__into_any().downcast().expect(OWN_CLASS));
    }

    fn swap_remove(&mut self, row: usize, is_kept: bool) -> Option<Box<dyn Parts>> {
        let node = Vec::swap_remove(self, row);
        if is_kept { Some(Box::new(node)) } else { None }
    }

    #[inline]
    fn link(&self, row: usize, linker: Linker<'_>) {
        if const { T::__CLASS.may_have_edges() } {
            linker.link(&self[row]);
        }
    }

    fn replace_target(
        &mut self,
        row: usize,
        field: usize,
        index: usize,
        target: Option<NodeId>,
    ) -> Option<NodeId> {
        match self[row].__part_mut(field) {
            PartMut::Port(port) => port.replace_target(index, target),
            _ => unreachable!("only an edge field has slots"),
        }
    }

    fn push_children(&self, row: usize, children: &mut Vec<NodeId>) {
        if const { T::__CLASS.may_have(FieldKind::Child) } {
            walk(&self[row], &mut PushChildren(children));
        }
    }

    fn child_after(&self, row: usize, position: Position) -> Option<Step> {
        if const { !T::__CLASS.has_field(FieldKind::Child) } {
            return None;
        }
        let mut search = NextChild::after(position);
        walk(&self[row], &mut search);
        search.found
    }

    fn audit(&self, audit: &mut FieldAudit<'_>) {
        if const { T::__CLASS.may_have_edges() } {
            for (row, node) in self.iter().enumerate() {
                audit.start_row(row, T::__CLASS.span_count);
                walk(node, audit);
            }
        }
    }

    fn same_value(&self, row: usize, other_row: usize) -> bool {
        self[row].__same_value(&self[other_row])
    }

    fn value_hash(&self, row: usize) -> u64 {
        <dyn Column>::hash_of(&self[row])
    }
}

struct PushChildren<'a>(&'a mut Vec<NodeId>);

impl Visit for PushChildren<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, leaf: Leaf, port: &P) {
        if leaf.field.kind() == FieldKind::Child {
            for (_, target) in port_slots(port) {
                if let Some(child) = target {
                    self.0.push(child);
                }
            }
        }
    }
}
