//! The structs of one class in a `Vec`, behind a trait, so that the graph is not generic code.
//!
//! Each method is compiled once for each of the user's classes. So only what must be quick is here,
//! and the rest goes through [`Parts`].

use std::any::Any;
use std::hash::Hasher;

use super::audit::FieldAudit;
use super::spans::field_at;
use super::tables::Linker;
use super::targets::{Few, FewChildren};
use crate::maps::IdMap;
use crate::schema::{
    FieldKind, Leaf, Node, NodeHasher, NodeId, Part, PartMut, Parts, Port, Visit, port_slots,
    remap_parts, walk,
};

pub trait Column: Any + Send + Sync {
    fn parts(&self, row: usize) -> &dyn Parts;
    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts;

    fn reserve_exact(&mut self, more: usize);
    fn shrink_to_fit(&mut self);
    fn clear(&mut self);
    /// Appends and links a copy of a row of `from`, or of this column, with its edges led through
    /// `map`.
    fn push_copy(&mut self, from: Option<&dyn Column>, row: usize, map: &IdMap, linker: Linker<'_>);
    fn push_copies_of_all(&mut self, from: &dyn Column);
    fn push_boxed(&mut self, node: Box<dyn Parts>);
    /// Moves the last struct into `row`, and drops the former one.
    fn swap_remove(&mut self, row: usize);
    /// Likewise, but returns it.
    fn swap_take(&mut self, row: usize) -> Box<dyn Parts>;

    fn link(&self, row: usize, linker: Linker<'_>);
    /// Writes a slot of one of the struct's own fields, and returns what it held.
    fn replace_target(
        &mut self,
        row: usize,
        field: usize,
        index: usize,
        target: Option<NodeId>,
    ) -> Option<NodeId>;
    /// Writes the input or successor at `offset`, in a class that has a fixed layout.
    fn replace_at(&mut self, row: usize, kind: FieldKind, offset: usize, target: NodeId);
    fn push_children(&self, row: usize, children: &mut Vec<NodeId>);
    /// Appends the children in the struct's own fields, the last first.
    fn stack_children(&self, row: usize, stack: &mut Vec<NodeId>);
    /// All children, or [`Few::TOO_MANY`]. For a class without `#[edges]` fields.
    fn few_children(&self, row: usize) -> Few;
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

    #[inline(always)]
    pub fn push_linked<T: Node>(&mut self, node: T, linker: Linker<'_>) {
        linker.link(&node);
        self.structs_mut().push(node);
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

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn push_copy(
        &mut self,
        from: Option<&dyn Column>,
        row: usize,
        map: &IdMap,
        linker: Linker<'_>,
    ) {
        let originals = match from {
            Some(column) => column.structs::<T>(),
            None => &*self,
        };
        let mut copy = originals[row].__copy();
        if const { T::__CLASS.may_have_edges() } {
            remap_parts(&mut copy, &map.or_same());
        }
        self.push(copy);
        self.link(self.len() - 1, linker);
    }

    fn push_copies_of_all(&mut self, from: &dyn Column) {
        self.extend(from.structs::<T>().iter().map(T::__copy));
    }

    fn push_boxed(&mut self, node: Box<dyn Parts>) {
        self.push(*node.__into_any().downcast().expect(OWN_CLASS));
    }

    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn swap_take(&mut self, row: usize) -> Box<dyn Parts> {
        Box::new(Vec::swap_remove(self, row))
    }

    #[inline]
    fn link(&self, row: usize, linker: Linker<'_>) {
        if const { T::__CLASS.may_have_edges() } {
            linker.link(&self[row]);
        }
    }

    #[inline]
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

    fn replace_at(&mut self, row: usize, kind: FieldKind, offset: usize, target: NodeId) {
        if const { !T::__CLASS.has_fixed_layout() } {
            unreachable!("the caller knows the class");
        }
        let found = field_at(T::__CLASS.fields(), kind, &[], offset);
        let (field, index) = found.expect("each slot in a range belongs to a field");
        self.replace_target(row, field.index(), index, Some(target));
    }

    fn push_children(&self, row: usize, children: &mut Vec<NodeId>) {
        if const { T::__CLASS.may_have(FieldKind::Child) } {
            walk(&self[row], &mut PushChildren(children));
        }
    }

    fn stack_children(&self, row: usize, stack: &mut Vec<NodeId>) {
        if const { !T::__CLASS.has_field(FieldKind::Child) } {
            return;
        }
        let node = &self[row];
        for field in T::__CLASS.fields().iter().rev() {
            if let (FieldKind::Child, Part::Port(port)) = (field.kind(), node.__part(field.index()))
            {
                port.stack_targets(stack);
            }
        }
    }

    fn few_children(&self, row: usize) -> Few {
        let mut children = FewChildren::default();
        if const { T::__CLASS.has_field(FieldKind::Child) && !T::__CLASS.is_nested() } {
            walk(&self[row], &mut children);
        }
        children.finish()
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
