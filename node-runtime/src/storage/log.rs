//! What the writing primitives leave behind: events for those who watch, and what undoes them.

use super::{Column, Storage};
use crate::schema::{ClassNumber, FieldKind, Location, NodeClass, NodeId};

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

/// A slot, as the struct knows it.
#[derive(Clone, Copy)]
pub struct StructSlot {
    pub node: NodeId,
    pub leaf: u32,
    pub index: u32,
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
        class: ClassNumber,
        former: Box<dyn Column>,
    },
    Exchanged {
        id: NodeId,
        class: ClassNumber,
        former: Box<dyn Column>,
    },
    EditedInPlace {
        id: NodeId,
        former: Box<dyn Column>,
    },
    Linked(NodeId),
    Unlinked(NodeId),
    SlotSet {
        slot: StructSlot,
        former: Option<NodeId>,
    },
    SlotInserted(StructSlot),
    SlotRemoved {
        slot: StructSlot,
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
    /// `wants_all`, or a transaction is open. It lets a primitive ask once.
    is_loud: bool,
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
    /// Whether there is no watcher and no transaction.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        debug_assert_eq!(self.is_loud, self.wants_all || self.journal.is_some());
        !self.is_loud
    }

    #[inline(always)]
    pub fn wants_all(&self) -> bool {
        self.wants_all
    }

    /// Returns the former setting.
    #[inline]
    pub fn set_wants_all(&mut self, is_wanted: bool) -> bool {
        self.is_loud = is_wanted || self.journal.is_some();
        std::mem::replace(&mut self.wants_all, is_wanted)
    }

    #[inline(always)]
    pub fn is_journalled(&self) -> bool {
        self.journal.is_some()
    }

    pub fn swap_journal(&mut self, journal: Option<Vec<Undo>>) -> Option<Vec<Undo>> {
        self.is_loud = self.wants_all || journal.is_some();
        std::mem::replace(&mut self.journal, journal)
    }

    /// Notes an event about a node whose class is indexed or not.
    #[inline(always)]
    pub fn note(&mut self, is_class_indexed: bool, event: Event) {
        if self.wants_all | is_class_indexed {
            self.events.push(event);
        }
    }

    #[inline(always)]
    pub fn keep(&mut self, undo: impl FnOnce() -> Undo) {
        if self.is_loud
            && let Some(journal) = &mut self.journal
        {
            append(journal, undo());
        }
    }

    /// The node has claimed a row and had none: it is new, or a rollback brings it back.
    #[inline(never)]
    pub fn note_claim(&mut self, id: NodeId, is_class_indexed: bool) {
        self.note(is_class_indexed, Event::Added(id));
        self.keep(|| Undo::Claimed(id));
    }

    /// Both `note` and `keep`, behind one branch.
    #[inline(always)]
    pub fn record(&mut self, is_class_indexed: bool, event: Event, undo: impl FnOnce() -> Undo) {
        if self.is_loud | is_class_indexed {
            self.note(is_class_indexed, event);
            self.keep(undo);
        }
    }
}

#[inline(never)]
fn append(journal: &mut Vec<Undo>, undo: Undo) {
    journal.push(undo);
}
