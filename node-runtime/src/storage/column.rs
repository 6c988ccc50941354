//! The structs of one class in a `Vec`, behind a trait, so that the graph is not generic code.
//!
//! Each method is compiled once for each of the user's classes, and so is each generic function
//! that it calls with the class. So the methods are few and plain: they hand the struct's skeleton
//! to shared code, and what need not be quick goes through [`Parts`].

use std::any::Any;
use std::hash::Hasher;

use super::audit::FieldAudit;
use super::tables::Linker;
use super::targets::{Few, FewChildren};
use crate::schema::{
    FieldKind, IdMap, Known, Leaf, Node, NodeClass, NodeHasher, NodeId, PartMut, Parts, Port,
    Skeleton, Visit, port_slots, walk,
};

/// A struct of a column's class.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Row(usize),
    /// One that is in no graph.
    Loose(&'a dyn Any),
}

pub trait Column: Any + Send + Sync {
    fn parts(&self, row: usize) -> &dyn Parts;
    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts;

    /// Makes room for so many structs in all.
    fn reserve_for(&mut self, total: usize);
    fn shrink_to_fit(&mut self);
    fn truncate(&mut self, len: usize);
    /// Appends copies of rows of `from`, or of this column, with their edges led through `map`.
    fn push_copies(&mut self, from: Option<&dyn Column>, rows: &[u32], map: Option<&IdMap>);
    fn push_copies_of_all(&mut self, from: &dyn Column);
    /// Moves the last struct into `row`, and drops the former one.
    fn swap_remove(&mut self, row: usize);
    /// Likewise, but appends the former one to `to`.
    fn swap_out(&mut self, row: usize, to: &mut dyn Column);

    /// Returns whether the node needs a guide.
    fn link(&self, row: usize, linker: &mut Linker<'_>) -> bool;
    /// Writes a slot of one of the struct's own fields, and returns what it held.
    fn replace_target(
        &mut self,
        row: usize,
        field: usize,
        index: usize,
        target: Option<NodeId>,
    ) -> Option<NodeId>;
    fn push_children(&self, row: usize, children: &mut Vec<NodeId>);
    /// All children, or [`Few::TOO_MANY`], which a class with `#[edges]` fields always gives.
    fn few_children(&self, row: usize) -> Few;
    fn audit(&self, audit: &mut FieldAudit<'_>);

    fn same_value(&self, row: usize, other: Which<'_>) -> bool;
    fn value_hash(&self, row: usize) -> u64;
}

pub fn new_column<T: Node>() -> Box<dyn Column> {
    Box::new(Vec::<T>::new())
}

#[cold]
fn wrong_class() -> ! {
    unreachable!("a column holds its own class")
}

impl dyn Column {
    #[inline]
    pub fn structs<T: Node>(&self) -> &[T] {
        match (self as &dyn Any).downcast_ref::<Vec<T>>() {
            Some(structs) => structs.as_slice(),
            None => wrong_class(),
        }
    }

    #[inline]
    pub fn structs_mut<T: Node>(&mut self) -> &mut Vec<T> {
        match (self as &mut dyn Any).downcast_mut() {
            Some(structs) => structs,
            None => wrong_class(),
        }
    }
}

/// The hash of a struct, in a graph or not.
#[inline]
pub fn hash_of<T: Node>(node: &T) -> u64 {
    let mut hasher = NodeHasher::default();
    node.__hash_value(&mut hasher);
    hasher.0.finish()
}

/// A slice is indexed without a call, and so without more code to compile, but a `Vec` is not.
impl<T: Node> Column for Vec<T> {
    fn parts(&self, row: usize) -> &dyn Parts {
        &self.as_slice()[row]
    }

    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts {
        &mut self.as_mut_slice()[row]
    }

    fn reserve_for(&mut self, total: usize) {
        self.reserve_exact(total - self.len());
    }

    fn shrink_to_fit(&mut self) {
        Vec::shrink_to_fit(self);
    }

    fn truncate(&mut self, len: usize) {
        Vec::truncate(self, len);
    }

    fn push_copies(&mut self, from: Option<&dyn Column>, rows: &[u32], map: Option<&IdMap>) {
        let others = from.map(<dyn Column>::structs::<T>);
        for &row in rows {
            let mut copy = others.unwrap_or(self)[row as usize].__copy();
            if const { T::__CLASS.may_have_edges() }
                && let Some(map) = map
            {
                for field in 0..const { T::__CLASS.fields().len() } {
                    copy.__part_mut(field).remap(map);
                }
            }
            self.push(copy);
        }
    }

    fn push_copies_of_all(&mut self, from: &dyn Column) {
        self.extend(from.structs::<T>().iter().map(T::__copy));
    }

    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn swap_out(&mut self, row: usize, to: &mut dyn Column) {
        to.structs_mut().push(Vec::swap_remove(self, row));
    }

    fn link(&self, row: usize, linker: &mut Linker<'_>) -> bool {
        linker.link_again(self.as_slice()[row].__skeleton())
    }

    fn replace_target(
        &mut self,
        row: usize,
        field: usize,
        index: usize,
        target: Option<NodeId>,
    ) -> Option<NodeId> {
        match self.as_mut_slice()[row].__part_mut(field) {
            PartMut::Port(port) => port.replace_target(index, target),
            _ => no_edge_field(),
        }
    }

    fn push_children(&self, row: usize, children: &mut Vec<NodeId>) {
        if const { T::__CLASS.may_have(FieldKind::Child) } {
            push_children(T::__CLASS, self.as_slice()[row].__skeleton(), children);
        }
    }

    fn few_children(&self, row: usize) -> Few {
        if const { T::__CLASS.is_nested() } {
            return Few::TOO_MANY;
        }
        if const { T::__CLASS.has_field(FieldKind::Child) } {
            let mut children = FewChildren::default();
            walk(T::__CLASS, self.as_slice()[row].__skeleton(), &mut children);
            return children.finish();
        }
        Few::NONE
    }

    fn audit(&self, audit: &mut FieldAudit<'_>) {
        if const { T::__CLASS.may_have_edges() } {
            let structs = self.as_slice();
            // An iterator over the structs would be compiled again for each class.
            let mut row = 0;
            while row < structs.len() {
                audit.audit_row(row, structs[row].__skeleton());
                row += 1;
            }
        }
    }

    fn same_value(&self, row: usize, other: Which<'_>) -> bool {
        if const { !T::__CLASS.is_value_numbered() } {
            return false;
        }
        let structs = self.as_slice();
        let other = match other {
            Which::Row(other) => &structs[other],
            Which::Loose(other) => match other.downcast_ref() {
                Some(other) => other,
                None => wrong_class(),
            },
        };
        structs[row].__same_value(other)
    }

    fn value_hash(&self, row: usize) -> u64 {
        if const { !T::__CLASS.is_value_numbered() } {
            return 0;
        }
        hash_of(&self.as_slice()[row])
    }
}

#[cold]
fn no_edge_field() -> ! {
    unreachable!("only an edge field has slots")
}

#[inline]
fn push_children(class: &NodeClass, skeleton: impl Skeleton, children: &mut Vec<NodeId>) {
    walk(class, skeleton, &mut PushChildren(children));
}

struct PushChildren<'a>(&'a mut Vec<NodeId>);

impl Visit for PushChildren<'_> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, _: Leaf, port: &P) {
        if known.kind == FieldKind::Child {
            for (_, target) in port_slots(port) {
                if let Some(child) = target {
                    self.0.push(child);
                }
            }
        }
    }
}
