//! Where each node's struct lives.
//!
//! ```text
//! headers, by id:   [ Add, row 1 | dead | Const, row 0 | Add, row 0 ]
//!
//! stores, by class number:
//!     Add     ids [ %3 | %0 ]    column [ Add {..} | Add {..} ]    spans [ .. ]
//!     Const   ids [ %2 ]         column [ Const {..} ]
//! ```
//!
//! A node *claims* the row at the end of its class's store. Vacating a row moves the last struct
//! into it, so a column has no holes.
//!
//! Invariants:
//! - For a live id, `store.ids[header.row] == id`.
//! - Between edits a store has as many structs as ids, and `span_count` spans for each.
//!   If `fill` panics in `claim`, that row's spans stay at the end, and the next claim takes them.

use super::{Column, Span};
use crate::schema::{ClassNumber, Field, FieldKind, NodeClass, NodeId};

/// Packed to 6 bytes, since every id ever given out keeps one.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed(2))]
pub struct Header {
    row: u32,
    class_number: ClassNumber,
}

impl Header {
    const DEAD: Header = Header {
        row: 0,
        class_number: ClassNumber::DEAD,
    };

    #[inline]
    pub fn class_number(self) -> ClassNumber {
        self.class_number
    }

    #[inline]
    pub fn row(self) -> usize {
        self.row as usize
    }

    #[inline]
    pub fn is_live(self) -> bool {
        self.class_number() != ClassNumber::DEAD
    }
}

/// The live nodes of one class.
pub struct Store {
    pub class: &'static NodeClass,
    pub ids: Vec<NodeId>,
    pub(super) spans: Vec<Span>,
    /// That of the class, one load nearer.
    span_count: usize,
    pub is_in_id_order: bool,
    /// Whether the class has a `#[child]` field, of its own or inside an `#[edges]` one.
    pub may_have_children: bool,
    /// Likewise for a `skip` field.
    pub has_skipped_fields: bool,
    /// Whether the value-numbering index covers the class, and so wants events about its nodes.
    pub is_indexed: bool,
    pub column: Box<dyn Column>,
}

impl Store {
    fn new(class: &'static NodeClass) -> Store {
        Store {
            class,
            ids: Vec::new(),
            spans: Vec::new(),
            span_count: class.span_count,
            is_in_id_order: true,
            may_have_children: class.all_fields().any(|it| it.kind() == FieldKind::Child),
            has_skipped_fields: class.all_fields().any(Field::is_skipped),
            is_indexed: false,
            column: (class.new_column)(),
        }
    }

    #[inline]
    pub(super) fn spans_of(&self, row: usize) -> &[Span] {
        match self.span_count {
            0 => &[],
            count => &self.spans[row * count..][..count],
        }
    }

    /// A row's spans, beside the column.
    #[inline]
    pub(super) fn split_mut(&mut self, row: usize) -> (&mut [Span], &mut dyn Column) {
        let spans: &mut [Span] = match self.span_count {
            0 => &mut [],
            count => &mut self.spans[row * count..][..count],
        };
        (spans, &mut *self.column)
    }

    fn clear(&mut self) {
        for row in (0..self.ids.len()).rev() {
            self.column.swap_remove(row, None);
        }
        self.ids.clear();
        self.spans.clear();
        self.is_in_id_order = true;
        self.is_indexed = false;
    }

    /// A large class grows by eighths, not by doubling: its spare room would otherwise be much of a
    /// graph's memory.
    #[inline(never)]
    fn grow(&mut self) {
        let len = self.ids.len();
        let more = if len < 1 << 16 {
            len.max(8)
        } else {
            (len + 1).next_power_of_two() / 16
        };
        self.ids.reserve_exact(more);
        self.column.reserve(more);
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        let mut copy = Store::new(self.class);
        copy.ids.clone_from(&self.ids);
        copy.spans.clone_from(&self.spans);
        copy.is_in_id_order = self.is_in_id_order;
        copy.is_indexed = self.is_indexed;
        copy.column.reserve(self.ids.len());
        copy.column
            .push_copies(Some(&*self.column), 0..self.ids.len());
        copy
    }
}

/// Empty stores by class number, kept for their memory. A clone has none.
#[derive(Default)]
struct Spares(Vec<Option<Box<Store>>>);

impl Clone for Spares {
    fn clone(&self) -> Self {
        Spares::default()
    }
}

#[derive(Clone, Default)]
pub struct Rows {
    pub(super) headers: Vec<Header>,
    stores: Vec<Option<Box<Store>>>,
    /// The classes that have a store, in the order of their first use here. Class numbers differ
    /// from run to run, so this is the order to go by.
    present: Vec<ClassNumber>,
    spares: Spares,
    dead: usize,
    has_typed_edges: bool,
}

const HAS_STORE: &str = "a class that is in use has a store";

#[inline]
fn store_in(stores: &mut [Option<Box<Store>>], class: ClassNumber) -> &mut Store {
    stores[class.index()].as_deref_mut().expect(HAS_STORE)
}

impl Rows {
    #[inline]
    pub fn headers(&self) -> &[Header] {
        &self.headers
    }

    #[inline]
    pub fn header(&self, id: NodeId) -> Header {
        self.headers[id.index()]
    }

    #[inline]
    pub fn dead_count(&self) -> usize {
        self.dead
    }

    #[inline]
    pub fn has_typed_edges(&self) -> bool {
        self.has_typed_edges
    }

    /// `None` for [`ClassNumber::DEAD`] too, so one test serves for both.
    #[inline]
    pub fn find_store(&self, class: ClassNumber) -> Option<&Store> {
        self.stores.get(class.index())?.as_deref()
    }

    #[inline]
    pub fn store(&self, class: ClassNumber) -> &Store {
        self.find_store(class).expect(HAS_STORE)
    }

    #[inline]
    pub fn store_mut(&mut self, class: ClassNumber) -> &mut Store {
        store_in(&mut self.stores, class)
    }

    pub fn stores(&self) -> impl Iterator<Item = &Store> + Clone {
        self.present.iter().map(|&class| self.store(class))
    }

    pub fn stores_mut(&mut self) -> impl Iterator<Item = &mut Box<Store>> {
        self.stores.iter_mut().flatten()
    }

    #[inline(never)]
    fn make_store(&mut self, number: ClassNumber, class: &'static NodeClass) {
        if self.stores.len() <= number.index() {
            let len = (number.index() + 1).next_multiple_of(16);
            self.stores.resize_with(len, || None);
        }
        let spare = self.spares.0.get_mut(number.index()).and_then(Option::take);
        let mut store = spare.unwrap_or_else(|| Box::new(Store::new(class)));
        store.class = class;
        self.stores[number.index()] = Some(store);
        self.present.push(number);
        let has_typed_field = class.fields().iter().any(|field| field.is_typed());
        self.has_typed_edges |= has_typed_field || class.is_nested();
    }

    /// Gives a node a new last row, and returns its store. The id is the next new one, a dead one,
    /// or one whose former row is vacated next. `fill` is given the row's spans, and pushes its
    /// struct unless the caller does that next. If it panics, no row is claimed.
    #[inline(always)]
    pub fn claim(
        &mut self,
        id: NodeId,
        class: &'static NodeClass,
        fill: impl FnOnce(&mut dyn Column, &mut [Span]),
    ) -> &mut Store {
        let number = ClassNumber::of(class);
        if self.find_store(number).is_none() {
            self.make_store(number, class);
        }
        let store = store_in(&mut self.stores, number);
        let row = store.ids.len();
        if row == store.ids.capacity() {
            store.grow();
        }
        let mut spans: &mut [Span] = &mut [];
        if store.span_count > 0 {
            let first = row * store.span_count;
            store
                .spans
                .resize(first + store.span_count, Span::default());
            spans = &mut store.spans[first..];
        }
        fill(&mut *store.column, spans);

        let header = Header {
            row: row as u32,
            class_number: number,
        };
        if id.index() == self.headers.len() {
            self.headers.push(header);
        } else {
            let former = std::mem::replace(&mut self.headers[id.index()], header);
            self.dead -= usize::from(!former.is_live());
            store.is_in_id_order &= store.ids.last() < Some(&id);
        }
        store.ids.push(id);
        store
    }

    /// Marks `id` as dead. Its row must be vacated next.
    #[inline]
    pub fn mark_dead(&mut self, id: NodeId, header: Header) {
        debug_assert!(self.header(id) == header && header.is_live());
        self.dead += 1;
        self.headers[id.index()] = Header::DEAD;
    }

    /// Takes back the last id, which nothing has heard of.
    pub fn unclaim_last(&mut self) {
        self.vacate(self.headers[self.headers.len() - 1], None);
        self.headers.pop();
    }

    /// Vacates a row, and returns its struct in a column of its own.
    pub fn take(&mut self, header: Header) -> Box<dyn Column> {
        let mut taken = (self.store(header.class_number()).class.new_column)();
        self.vacate(header, Some(&mut *taken));
        taken
    }

    /// Empties a row that no header names any more. Its struct is appended to `to`, or else dropped.
    #[inline]
    pub fn vacate(&mut self, header: Header, to: Option<&mut dyn Column>) {
        let row = header.row();
        let store = store_in(&mut self.stores, header.class_number());
        store.ids.swap_remove(row);
        if let Some(moved) = store.ids.get(row) {
            self.headers[moved.index()].row = header.row;
            store.is_in_id_order = false;
        }
        let count = store.span_count;
        if count > 0 {
            let last = store.ids.len() * count;
            store.spans.copy_within(last..last + count, row * count);
            store.spans.truncate(last);
        }
        store.column.swap_remove(row, to);
    }

    /// Drops all nodes. The stores are set aside, so that no order tells what was here.
    pub fn clear(&mut self) {
        self.headers.clear();
        self.dead = 0;
        self.has_typed_edges = false;
        self.spares.0.resize_with(self.stores.len(), || None);
        for class in self.present.drain(..) {
            let mut store = self.stores[class.index()].take().expect(HAS_STORE);
            store.clear();
            self.spares.0[class.index()] = Some(store);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Number(usize);

    fn put(rows: &mut Rows, index: usize) {
        let push = |column: &mut dyn Column, _: &mut _| column.push(Number(index));
        rows.claim(NodeId::from_index(index), Number::class(), push);
    }

    /// The number in each id's struct.
    fn numbers(rows: &Rows) -> Vec<Option<usize>> {
        let number = |header: &Header| {
            let column = &rows.find_store(header.class_number())?.column;
            let parts = column.parts(header.row());
            Some(parts.__as_any().downcast_ref::<Number>()?.0)
        };
        rows.headers.iter().map(number).collect()
    }

    #[test]
    fn headers_follow_the_struct_that_fills_a_hole() {
        let mut rows = Rows::default();
        for index in 0..3 {
            put(&mut rows, index);
        }
        let header = rows.headers[0];
        rows.mark_dead(NodeId::from_index(0), header);
        rows.vacate(header, None);
        assert_eq!(numbers(&rows), [None, Some(1), Some(2)]);
        assert!(!rows.store(header.class_number()).is_in_id_order);

        put(&mut rows, 0);
        assert_eq!(numbers(&rows), [Some(0), Some(1), Some(2)]);
        assert_eq!(rows.dead_count(), 0);
    }
}
