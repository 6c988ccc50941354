//! What the writing primitives leave behind: events for those who watch, and what undoes them.

use super::{Column, Slot, Storage};
use crate::schema::{FieldKind, Location, NodeClass, NodeId};

/// Something that happened to a node.
#[derive(Clone, Copy)]
pub enum Event {
    Added(NodeId),
    Removed(NodeId),
    EdgeChanged(NodeId),
    DataChanged(NodeId),
    /// After a morph, `old` and `new` are the same.
    Replaced {
        old: NodeId,
        old_class: &'static NodeClass,
        new: NodeId,
    },
    /// It lost its last use. The same edit may give it another, or remove it.
    Unused(NodeId),
    /// It lost its parent. The same edit may give it another. Only the index wants this, so it is
    /// noted only for indexed classes, even while all nodes are watched.
    Orphaned(NodeId),
    Compacted,
}

/// An input or successor, as its table knows it, but in terms that survive a move of its range.
#[derive(Clone, Copy)]
pub struct RangeSlot {
    pub node: NodeId,
    /// The index of the node's own field.
    pub field: u32,
    pub offset_in_field: u32,
}

/// One primitive that has run, with what it would take to reverse it. A former struct is alone in
/// its column.
pub enum Undo {
    Claimed(NodeId),
    Vacated {
        id: NodeId,
        class: &'static NodeClass,
        former: Box<dyn Column>,
    },
    Exchanged {
        id: NodeId,
        class: &'static NodeClass,
        former: Box<dyn Column>,
    },
    EditedInPlace {
        id: NodeId,
        former: Box<dyn Column>,
    },
    Linked(NodeId),
    Unlinked(NodeId),
    SlotSet {
        slot: Slot,
        former: Option<NodeId>,
    },
    SlotInserted(Slot),
    SlotRemoved {
        slot: Slot,
        /// The index that the following slot had afterwards.
        next: Option<u32>,
        former: Option<NodeId>,
    },
    /// The slot is about to leave its target's incoming list, in which it came after `previous`.
    LeftIncoming {
        kind: FieldKind,
        slot: RangeSlot,
        previous: Option<RangeSlot>,
    },
    Located {
        id: NodeId,
        former: Option<Location>,
    },
    Compacted(Box<Storage>),
}

/// A clone has no journal and wants only what the index does: nobody watches a graph's clone.
#[derive(Default)]
pub struct Log {
    /// Empty between edits.
    pub events: Vec<Event>,
    /// Whether events are wanted about all nodes, or only about those of indexed classes.
    wants_all: bool,
    /// `None` outside any transaction.
    journal: Option<Vec<Undo>>,
    pub has_indexed_class: bool,
}

impl Clone for Log {
    fn clone(&self) -> Self {
        Log {
            has_indexed_class: self.has_indexed_class,
            ..Log::default()
        }
    }
}

impl Log {
    #[inline]
    pub fn wants_all(&self) -> bool {
        self.wants_all
    }

    /// Returns the former setting.
    #[inline]
    pub fn set_wants_all(&mut self, is_wanted: bool) -> bool {
        std::mem::replace(&mut self.wants_all, is_wanted)
    }

    #[inline]
    pub fn is_journalled(&self) -> bool {
        self.journal.is_some()
    }

    pub fn swap_journal(&mut self, journal: Option<Vec<Undo>>) -> Option<Vec<Undo>> {
        std::mem::replace(&mut self.journal, journal)
    }

    /// Notes an event about a node whose class is indexed or not.
    #[inline]
    pub fn note(&mut self, is_class_indexed: bool, event: Event) {
        if self.wants_all | is_class_indexed {
            self.events.push(event);
        }
    }

    #[inline]
    pub fn keep(&mut self, undo: impl FnOnce() -> Undo) {
        if let Some(journal) = &mut self.journal {
            append(journal, undo());
        }
    }

    /// The node has claimed a row and had none: it is new, or a rollback brings it back.
    #[inline]
    pub fn note_claim(&mut self, id: NodeId, is_class_indexed: bool) {
        self.note(is_class_indexed, Event::Added(id));
        self.keep(|| Undo::Claimed(id));
    }
}

#[inline(never)]
fn append(journal: &mut Vec<Undo>, undo: Undo) {
    journal.push(undo);
}
