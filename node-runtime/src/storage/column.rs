//! The structs of one class in a `Vec`, behind a trait so that the graph is not generic code.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hasher;

use crate::maps::IdMap;
use crate::schema::{
    EdgeField, EdgeSlot, Field, FieldKind, Node, NodeClass, NodeHasher, NodeId, Visit, VisitMut,
};
use crate::storage::{Appender, NodeSlots, Span, Tables};

pub trait Column: Any + Send + Sync {
    fn copy(&self) -> Box<dyn Column>;
    /// Appends a copy of a row of `from`, or of this column, with its edges led through `map`.
    fn push_copy(
        &mut self,
        from: Option<&dyn Column>,
        row: usize,
        map: &IdMap,
        edges: Appender<'_>,
    );
    fn reserve_exact(&mut self, more: usize);
    fn swap_remove(&mut self, row: usize);
    fn shrink_to_fit(&mut self);
    fn read_edges(&self, row: usize, into: &mut EdgeImage);
    fn write_edges(&mut self, row: usize, from: &EdgeImage);
    fn write_slot(&mut self, row: usize, field: usize, index: usize, edit: SlotEdit);
    fn data(&self, row: usize, field: usize) -> Option<&dyn Debug>;
    fn same_data(&self, row: usize, other: &dyn Column, other_row: usize) -> bool;
    fn has_edges(&self, row: usize, slots: NodeSlots<'_>) -> bool;
    /// The rows whose edges differ from those in the tables.
    fn disagreements(&self, tables: &Tables, ids: &[NodeId], spans: &[Span]) -> Vec<usize>;
    fn value_hash(&self, row: usize) -> u64;
}

#[derive(Clone, Copy)]
pub enum SlotEdit {
    Set(Option<NodeId>),
    Insert(Option<NodeId>),
    Remove,
}

pub fn new_column<T: Node>() -> Box<dyn Column> {
    Box::new(Vec::<T>::new())
}

#[inline(always)]
pub fn rows<T: Node>(column: &dyn Column) -> &Vec<T> {
    (column as &dyn Any)
        .downcast_ref()
        .expect("a column holds its own class")
}

#[inline(always)]
pub fn rows_mut<T: Node>(column: &mut dyn Column) -> &mut Vec<T> {
    (column as &mut dyn Any)
        .downcast_mut()
        .expect("a column holds its own class")
}

impl<T: Node> Column for Vec<T> {
    fn copy(&self) -> Box<dyn Column> {
        Box::new(self.iter().map(T::__copy).collect::<Vec<T>>())
    }

    fn push_copy(
        &mut self,
        from: Option<&dyn Column>,
        row: usize,
        map: &IdMap,
        edges: Appender<'_>,
    ) {
        let mut copy = from.map_or(&*self, rows::<T>)[row].__copy();
        copy.__edges_mut(&mut Remap(map));
        edges.append(&copy);
        self.push(copy);
    }

    fn reserve_exact(&mut self, more: usize) {
        Vec::reserve_exact(self, more);
    }

    fn swap_remove(&mut self, row: usize) {
        Vec::swap_remove(self, row);
    }

    fn shrink_to_fit(&mut self) {
        Vec::shrink_to_fit(self);
    }

    fn read_edges(&self, row: usize, into: &mut EdgeImage) {
        into.read(&self[row]);
    }

    fn write_edges(&mut self, row: usize, from: &EdgeImage) {
        self[row].__edges_mut(&mut WriteImage(from));
    }

    fn write_slot(&mut self, row: usize, field: usize, index: usize, edit: SlotEdit) {
        write_slot(&mut self[row], field, index, edit);
    }

    fn data(&self, row: usize, field: usize) -> Option<&dyn Debug> {
        self[row].__data(field)
    }

    fn same_data(&self, row: usize, other: &dyn Column, other_row: usize) -> bool {
        same_data(&self[row], &rows::<T>(other)[other_row])
    }

    fn has_edges(&self, row: usize, slots: NodeSlots<'_>) -> bool {
        has_edges(&self[row], slots)
    }

    fn disagreements(&self, tables: &Tables, ids: &[NodeId], spans: &[Span]) -> Vec<usize> {
        let lists = T::__CLASS.lists;
        let mut rows = Vec::new();
        for (row, (node, &id)) in self.iter().zip(ids).enumerate() {
            if !has_edges(
                node,
                NodeSlots {
                    tables,
                    id,
                    spans: &spans[row * lists..][..lists],
                },
            ) {
                rows.push(row);
            }
        }
        rows
    }

    fn value_hash(&self, row: usize) -> u64 {
        value_hash(&self[row])
    }
}

#[inline(always)]
pub fn write_slot<T: Node>(node: &mut T, field: usize, index: usize, edit: SlotEdit) {
    struct Write(usize, usize, SlotEdit);

    impl VisitMut for Write {
        #[inline(always)]
        fn field<F: EdgeField>(&mut self, field: &'static Field, value: &mut F) {
            let Write(wanted, index, edit) = *self;
            if field.index() != wanted {
                return;
            }
            match (edit, value.__list_mut()) {
                (SlotEdit::Set(target), _) => value.__slots_mut()[index] = F::Slot::__new(target),
                (SlotEdit::Insert(target), Some(list)) => {
                    list.insert(index, F::Slot::__new(target))
                }
                (SlotEdit::Remove, Some(list)) => _ = list.remove(index),
                (_, None) => {}
            }
        }
    }

    node.__edges_mut(&mut Write(field, index, edit));
}

/// Whether the struct's edges are those in `slots`.
#[inline(always)]
pub fn has_edges<T: Node>(node: &T, slots: NodeSlots<'_>) -> bool {
    struct Compare<'a>(NodeSlots<'a>, bool);

    impl Visit for Compare<'_> {
        #[inline(always)]
        fn slots<S: EdgeSlot>(&mut self, field: &'static Field, own: &[S]) {
            let theirs = self.0.tables[field.kind()]
                .targets
                .get(self.0.range(field))
                .unwrap_or_default();
            self.1 &= own.len() == theirs.len()
                && own
                    .iter()
                    .zip(theirs)
                    .all(|(own, theirs)| own.__get() == *theirs);
        }
    }

    let mut compare = Compare(slots, true);
    node.__edges(&mut compare);
    compare.1
}

/// Data without an equality of its own is compared as it prints.
#[inline]
pub fn same_data<T: Node>(a: &T, b: &T) -> bool {
    T::__CLASS
        .fields_of(FieldKind::Data)
        .filter(|field| field.is_compared())
        .all(|field| {
            let index = field.index();
            a.__same_data(b, index)
                .unwrap_or_else(|| prints_alike(a.__data(index), b.__data(index)))
        })
}

fn prints_alike(a: Option<&dyn Debug>, b: Option<&dyn Debug>) -> bool {
    format!("{a:?}") == format!("{b:?}")
}

impl Visit for NodeHasher {
    #[inline(always)]
    fn slots<S: EdgeSlot>(&mut self, _: &'static Field, slots: &[S]) {
        slots
            .iter()
            .for_each(|slot| self.0.write_u32(NodeId::pack(slot.__get())));
    }
}

#[inline]
pub fn value_hash<T: Node>(node: &T) -> u64 {
    let mut hasher = NodeHasher::default();
    node.__edges(&mut hasher);
    node.__hash_data(&mut hasher);
    hasher.0.finish()
}

/// One node's edges, field by field, apart from both struct and tables.
#[derive(Clone, Debug, Default)]
pub struct EdgeImage {
    pub targets: Vec<Option<NodeId>>,
    /// By field index: where its targets start and end.
    ranges: Vec<(usize, usize)>,
}

impl EdgeImage {
    pub fn reset(&mut self, class: &NodeClass) {
        self.targets.clear();
        self.ranges.clear();
        self.ranges.resize(class.fields().len(), (0, 0));
    }

    pub fn read<T: Node>(&mut self, node: &T) {
        self.reset(T::__CLASS);
        node.__edges(self);
    }

    pub fn read_slots(&mut self, class: &NodeClass, slots: NodeSlots<'_>) {
        self.reset(class);
        class
            .edge_fields()
            .for_each(|field| self.slots(field, slots.of(field)));
    }

    /// Gives `field` the targets that were pushed since there were `start`.
    #[inline]
    pub fn close_field(&mut self, field: &Field, start: usize) {
        self.ranges[field.index()] = (start, self.targets.len());
    }

    #[inline]
    pub fn of(&self, field: usize) -> &[Option<NodeId>] {
        let (start, end) = self.ranges[field];
        &self.targets[start..end]
    }

    /// Each filled slot: its field, index and target.
    pub fn edges(
        &self,
        class: &NodeClass,
    ) -> impl Iterator<Item = (&'static Field, usize, NodeId)> {
        class.edge_fields().flat_map(move |field| {
            self.of(field.index())
                .iter()
                .enumerate()
                .filter_map(move |(index, target)| Some((field, index, (*target)?)))
        })
    }
}

impl Visit for EdgeImage {
    #[inline]
    fn slots<S: EdgeSlot>(&mut self, field: &'static Field, slots: &[S]) {
        let start = self.targets.len();
        self.targets.extend(slots.iter().map(|slot| slot.__get()));
        self.close_field(field, start);
    }
}

struct Remap<'a>(&'a IdMap);

impl VisitMut for Remap<'_> {
    #[inline(always)]
    fn field<F: EdgeField>(&mut self, _: &'static Field, value: &mut F) {
        for slot in value.__slots_mut() {
            *slot = F::Slot::__new(
                slot.__get()
                    .map(|target| self.0.get(target).unwrap_or(target)),
            );
        }
    }
}

struct WriteImage<'a>(&'a EdgeImage);

impl VisitMut for WriteImage<'_> {
    #[inline]
    fn field<F: EdgeField>(&mut self, field: &'static Field, value: &mut F) {
        let (targets, slots) = (self.0.of(field.index()), value.__slots_mut());
        if slots.len() == targets.len() {
            slots
                .iter_mut()
                .zip(targets)
                .for_each(|(slot, &target)| *slot = F::Slot::__new(target));
        } else {
            *value = F::__from_targets(targets);
        }
    }
}
