//! The structs of one class in a `Vec`, behind a trait, so that the graph is not generic code.
//!
//! Each method is compiled once for each of the user's classes, and so is each generic function
//! that it calls with the class, down to `Option::map`. That is most of a user's build time. So the
//! methods are few, use no iterator or closure, and leave the work to shared code.

use std::any::Any;
use std::ops::Range;

use super::audit::FieldAudit;
use super::tables::Linker;
use crate::schema::{
    FieldKind, Known, Leaf, Node, NodeClass, NodeId, Parts, Port, Skeleton, Visit, port_slots, walk,
};

pub trait Column: Any + Send + Sync {
    fn parts(&self, row: usize) -> &dyn Parts;
    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts;

    /// Runs a task on the struct's skeleton.
    fn run(&self, row: usize, task: Task<'_, '_>);

    /// Makes room for exactly so many more structs.
    fn reserve(&mut self, more: usize);

    /// Appends copies of rows of `from`, or else of this column.
    fn push_copies(&mut self, from: Option<&dyn Column>, rows: Range<usize>);

    /// Moves the last struct into `row`. The former one is appended to `to`, or else dropped.
    fn swap_remove(&mut self, row: usize, to: Option<&mut dyn Column>);
}

pub fn new_column<T: Node>() -> Box<dyn Column> {
    Box::new(const { Vec::<T>::new() })
}

#[cold]
fn wrong_class() -> ! {
    unreachable!("a column holds its own class")
}

impl dyn Column {
    /// Appends a struct of the column's class.
    #[inline(never)]
    pub fn push<T: Node>(&mut self, node: T) {
        match (self as &mut dyn Any).downcast_mut::<Vec<T>>() {
            Some(structs) => structs.push(node),
            None => wrong_class(),
        }
    }

    /// A struct of the column's class.
    #[inline]
    pub fn struct_mut<T: Node>(&mut self, row: usize) -> &mut T {
        match (self as &mut dyn Any).downcast_mut::<Vec<T>>() {
            Some(structs) => &mut structs.as_mut_slice()[row],
            None => wrong_class(),
        }
    }
}

/// A slice is indexed without a call, and so without more code to compile, but a `Vec` is not.
impl<T: Node> Column for Vec<T> {
    fn parts(&self, row: usize) -> &dyn Parts {
        &self.as_slice()[row]
    }

    fn parts_mut(&mut self, row: usize) -> &mut dyn Parts {
        &mut self.as_mut_slice()[row]
    }

    fn run(&self, row: usize, task: Task<'_, '_>) {
        task.run(T::__CLASS, self.as_slice()[row].__skeleton());
    }

    fn reserve(&mut self, more: usize) {
        self.reserve_exact(more);
    }

    fn push_copies(&mut self, from: Option<&dyn Column>, rows: Range<usize>) {
        let other = match from {
            Some(column) => match (column as &dyn Any).downcast_ref::<Vec<T>>() {
                Some(other) => Some(other),
                None => wrong_class(),
            },
            None => None,
        };
        let mut row = rows.start;
        while row < rows.end {
            let originals = match other {
                Some(other) => other,
                None => &*self,
            };
            let copy = originals.as_slice()[row].__copy();
            self.push(copy);
            row += 1;
        }
    }

    fn swap_remove(&mut self, row: usize, to: Option<&mut dyn Column>) {
        let former = Vec::swap_remove(self, row);
        if let Some(column) = to {
            column.push(former);
        }
    }
}

/// What the storage does with all edge fields of a stored struct.
pub enum Task<'a, 'storage> {
    Link(&'a mut Linker<'storage>),
    Audit(&'a mut FieldAudit<'storage>),
    PushChildren(&'a mut Vec<NodeId>),
}

impl Task<'_, '_> {
    #[inline(never)]
    fn run(self, class: &NodeClass, skeleton: impl Skeleton) {
        match self {
            Task::Link(linker) => linker.link_stored(skeleton),
            Task::Audit(audit) => audit.audit_next_row(skeleton),
            Task::PushChildren(children) => _ = walk(class, skeleton, children),
        }
    }
}

/// Appends the children.
impl Visit for Vec<NodeId> {
    #[inline(always)]
    fn port<P: Port + ?Sized>(&mut self, known: Known, _: Leaf, port: &P) {
        if known.kind != FieldKind::Child {
            return;
        }
        for (_, target) in port_slots(port) {
            if let Some(child) = target {
                self.push(child);
            }
        }
    }
}
