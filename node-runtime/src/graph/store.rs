//! Where each node's struct lives.

use std::any::TypeId;

use super::Graph;
use crate::schema::{Node, NodeClass, NodeId, Place, Result};
use crate::storage::{Column, NodeSlots, Span};

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub store: u32,
    pub row: u32,
}

impl Header {
    pub const DEAD: Header = Header {
        store: u32::MAX,
        row: 0,
    };

    #[inline]
    pub fn is_live(self) -> bool {
        self.store != u32::MAX
    }
}

/// The live nodes of one class, densely: removing one moves the last into its row.
pub struct Store {
    pub class: &'static NodeClass,
    pub column: Box<dyn Column>,
    pub ids: Vec<NodeId>,
    /// `class.lists` for each row.
    pub spans: Vec<Span>,
    pub is_in_id_order: bool,
    /// Whether the value-numbering index covers this class.
    pub is_indexed: bool,
    /// The nodes that the index has yet to hash.
    pub unhashed: Vec<NodeId>,
}

impl Clone for Store {
    fn clone(&self) -> Self {
        Store {
            column: self.column.copy(),
            ids: self.ids.clone(),
            spans: self.spans.clone(),
            unhashed: self.unhashed.clone(),
            ..*self
        }
    }
}

impl Store {
    /// A large class grows by eighths, not by doubling: its spare room would otherwise be much of a graph's memory.
    #[inline(never)]
    pub fn grow(&mut self) {
        let len = self.ids.len();
        let more = if len < 1 << 16 {
            len.max(8)
        } else {
            (len + 1).next_power_of_two() / 16
        };
        self.ids.reserve_exact(more);
        self.column.reserve_exact(more);
    }

    #[inline]
    pub fn spans(&self, row: u32) -> &[Span] {
        let lists = self.class.lists;
        if lists == 0 {
            &[]
        } else {
            &self.spans[row as usize * lists..][..lists]
        }
    }

    pub fn spans_mut(&mut self, row: u32) -> &mut [Span] {
        &mut self.spans[row as usize * self.class.lists..][..self.class.lists]
    }
}

impl Graph {
    #[inline]
    pub(super) fn find(&self, id: NodeId) -> Option<Header> {
        self.headers
            .get(id.index())
            .copied()
            .filter(|header| header.is_live())
    }

    /// For edits, which refuse a dead node.
    #[inline]
    pub(super) fn live(&self, id: NodeId) -> Result<Header> {
        self.find(id).ok_or_else(|| self.dead_node(id))
    }

    #[inline]
    pub(super) fn live_as<T: Node>(&self, id: NodeId) -> Result<Header> {
        match self.find(id) {
            Some(header) if self.store(header).class.is::<T>() => Ok(header),
            _ => Err(self.not_a(id, T::__CLASS.name())),
        }
    }

    /// For queries, which panic on a dead node.
    #[inline]
    #[track_caller]
    pub(super) fn header(&self, id: NodeId) -> Header {
        let Some(header) = self.find(id) else {
            self.panic_on_dead(id)
        };
        header
    }

    #[inline]
    pub(super) fn store(&self, header: Header) -> &Store {
        &self.stores[header.store as usize]
    }

    #[inline]
    pub(super) fn store_mut(&mut self, header: Header) -> &mut Store {
        &mut self.stores[header.store as usize]
    }

    #[inline]
    pub(crate) fn place(&self, id: NodeId) -> Option<Place<'_>> {
        let header = self.headers.get(id.index())?;
        let store = self.stores.get(header.store as usize)?;
        Some(Place {
            class: store.class,
            column: &*store.column,
            row: header.row as usize,
        })
    }

    #[inline]
    pub(super) fn node_slots(&self, id: NodeId, header: Header) -> NodeSlots<'_> {
        NodeSlots {
            tables: &self.tables,
            id,
            spans: self.store(header).spans(header.row),
        }
    }

    #[inline]
    pub(super) fn next_id(&self) -> NodeId {
        NodeId::from_index(self.headers.len())
    }

    /// The class's store, made on first use.
    #[inline(always)]
    pub(super) fn store_for(&mut self, class: &'static NodeClass, type_id: TypeId) -> u32 {
        match self.store_of_type.get(&type_id) {
            Some(&store) => store,
            None => self.new_store(class),
        }
    }

    #[inline(never)]
    fn new_store(&mut self, class: &'static NodeClass) -> u32 {
        let (index, column) = (self.stores.len() as u32, (class.new_column)());
        let (ids, spans, unhashed) = Default::default();
        self.stores.push(Store {
            class,
            column,
            ids,
            spans,
            is_in_id_order: true,
            is_indexed: false,
            unhashed,
        });
        self.store_of_type.insert(class.type_id, index);
        self.has_typed_edges |= class.fields().iter().any(|field| field.is_typed());
        index
    }

    /// Gives `id` the row that was just pushed onto the store's column. Its lists are empty.
    #[inline]
    pub(super) fn claim_row(&mut self, store: u32, id: NodeId) -> Header {
        let entry = &mut self.stores[store as usize];
        entry.is_in_id_order &= entry.ids.last() < Some(&id);
        entry.ids.push(id);
        entry
            .spans
            .extend(std::iter::repeat_n(Span::default(), entry.class.lists));
        Header {
            store,
            row: entry.ids.len() as u32 - 1,
        }
    }

    /// Drops the struct in this row. Call it last, as it runs the user's `Drop`.
    #[inline(always)]
    pub(super) fn vacate_row(&mut self, header: Header) {
        let (store, row) = (&mut self.stores[header.store as usize], header.row as usize);
        store.ids.swap_remove(row);
        if let Some(moved) = store.ids.get(row) {
            self.headers[moved.index()].row = header.row;
            store.is_in_id_order = false;
        }
        let lists = store.class.lists;
        if lists > 0 {
            let last = store.spans.len() - lists;
            store.spans.copy_within(last.., row * lists);
            store.spans.truncate(last);
        }
        store.column.swap_remove(row);
    }
}
