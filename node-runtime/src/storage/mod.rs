//! Where nodes and edges lie, and the one path by which they are written.
//!
//! ```text
//! id --> header --> store of the class: [ struct | struct | .. ]     rows
//!  |                                        | children: only here
//!  +--> inputs:     range of slots, list of uses                     links
//!  +--> successors: range of slots, list of predecessors             links
//!  +--> parent: the node, field and index that hold it               parents
//! ```
//!
//! The user's struct is the truth. The tables repeat its inputs and successors, so that code which
//! does not know the class reads them as a slice, and hold every reverse edge. A table grows on
//! demand, so a graph pays nothing for a kind of edge that it lacks.
//!
//! Nothing here refuses an edit: `graph` checks first. Every `&mut` method of `Storage` is in
//! `write`.

mod audit;
mod backup;
mod clock;
mod column;
mod guide;
mod lineage;
mod links;
mod log;
mod parents;
mod rows;
mod slots;
mod spans;
mod stored_node;
mod tables;
mod targets;
mod write;

pub use self::audit::{Finding, Flaw};
pub use self::backup::ChangedEdges;
pub use self::column::{Column, new_column};
pub use self::guide::slot_path;
pub use self::lineage::Lineage;
pub use self::links::Incoming;
pub use self::log::Event;
pub use self::rows::{Header, Store};
pub use self::slots::{PortSlots, Ports};
pub use self::spans::Span;
pub use self::stored_node::{Slot, StoredNode};
pub use self::targets::StructTargets;
pub use self::write::Savepoint;

use self::clock::Clock;
use self::guide::Guides;
use self::log::Log;
use self::parents::ParentLink;
use self::rows::Rows;
use self::tables::Tables;
use crate::maps::NodeMap;
use crate::schema::{ClassNumber, FieldKind, Location, NodeId, Port, StructRef};

#[derive(Clone, Default)]
pub struct Storage {
    rows: Rows,
    tables: Tables,
    guides: Guides,
    locations: NodeMap<Location>,
    lineage: Lineage,
    clock: Clock,
    /// The removed nodes whose ids compaction has dropped.
    forgotten: u64,
    /// The nodes whose adding was rolled back.
    undone: u64,
    log: Log,
    /// Empty between edits, and kept for its memory.
    scratch_children: Vec<NodeId>,
}

impl Storage {
    /// That of a graph's clone. The ids that either gives out from now on are not the other's.
    pub fn branch(&self) -> Storage {
        let mut clone = self.clone();
        clone.lineage.branch(self.headers().len());
        clone
    }

    #[inline]
    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// The id of this number, as the graph gives it out.
    #[inline]
    pub fn stamped(&self, id: NodeId) -> NodeId {
        self.lineage.stamped(id)
    }

    /// Whether the id is known to be another graph's. To every query here it is then a dead one.
    #[inline]
    pub fn disowns(&self, id: NodeId) -> bool {
        self.lineage.disowns(id)
    }

    /// By id.
    #[inline]
    pub fn headers(&self) -> &[Header] {
        self.rows.headers()
    }

    #[inline]
    pub fn next_id(&self) -> NodeId {
        self.stamped(NodeId::from_index(self.headers().len()))
    }

    #[inline]
    pub fn live_count(&self) -> usize {
        self.headers().len() - self.rows.dead_count()
    }

    #[inline]
    pub fn is_live(&self, id: NodeId) -> bool {
        self.class_number(id) != ClassNumber::DEAD
    }

    #[inline]
    pub fn class_number(&self, id: NodeId) -> ClassNumber {
        let headers = self.headers();
        if id.index() < headers.len() && !self.disowns(id) {
            headers[id.index()].class_number()
        } else {
            ClassNumber::DEAD
        }
    }

    #[inline]
    pub fn find(&self, id: NodeId) -> Option<StoredNode<'_>> {
        if self.disowns(id) {
            return None;
        }
        let header = *self.headers().get(id.index())?;
        let store = self.rows.find_store(header.class_number())?;
        Some(StoredNode::new(self, id, header, store))
    }

    /// A node that is known to be alive.
    #[inline]
    pub fn node(&self, id: NodeId) -> StoredNode<'_> {
        self.find(id).expect("the node is alive")
    }

    #[inline]
    pub fn struct_ref(&self, id: NodeId) -> Option<StructRef<'_>> {
        self.find(id).map(StoredNode::struct_ref)
    }

    #[inline]
    pub fn find_store(&self, class: ClassNumber) -> Option<&Store> {
        self.rows.find_store(class)
    }

    /// That of a class that is known to have one.
    #[inline]
    pub fn store(&self, class: ClassNumber) -> &Store {
        self.rows.store(class)
    }

    /// In the order in which the classes were first used.
    pub fn stores(&self) -> impl Iterator<Item = &Store> + Clone {
        self.rows.stores()
    }

    /// Whether the value-numbering index covers the class of a live node.
    #[inline]
    fn is_indexed(&self, id: NodeId) -> bool {
        self.log.has_indexed_class && self.node(id).store().is_indexed
    }

    /// Whether any class so far may have a typed edge. If not, moving edges needs no checks.
    #[inline]
    pub fn has_typed_edges(&self) -> bool {
        self.rows.has_typed_edges()
    }

    /// The node's inputs or successors, with the spare room of its lists. A dead node has none.
    #[inline]
    pub fn slots(&self, id: NodeId, kind: FieldKind) -> &[Option<NodeId>] {
        if self.disowns(id) {
            return &[];
        }
        self.tables.links(kind).slots_of(id)
    }

    /// The inputs or successors that point at `id`.
    #[inline]
    pub fn incoming(&self, id: NodeId, kind: FieldKind) -> Incoming<'_> {
        self.tables.links(kind).incoming(id)
    }

    #[inline]
    pub fn incoming_count(&self, id: NodeId, kind: FieldKind) -> usize {
        if self.disowns(id) {
            return 0;
        }
        self.tables.links(kind).head(id).count as usize
    }

    #[inline]
    fn parent_link(&self, id: NodeId) -> ParentLink {
        if self.disowns(id) {
            return ParentLink::default();
        }
        self.tables.parents.get(id)
    }

    #[inline]
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.parent_link(id).parent
    }

    /// The slot of its parent that holds `id`.
    #[inline(always)]
    pub fn parent_slot(&self, id: NodeId) -> Option<Slot> {
        let link = self.parent_link(id);
        let parent = self.node(link.parent?);
        Some(parent.slot(link.leaf, link.index as usize))
    }

    /// Whether `other` is in the field that holds `child`, which must have a parent.
    #[inline]
    pub fn are_in_one_field(&self, other: NodeId, child: NodeId) -> bool {
        let theirs = self.parent_link(other);
        let own = self.parent_link(child);
        theirs.parent == own.parent && theirs.leaf == own.leaf
    }

    /// That of a node that has a parent.
    #[inline]
    pub fn index_in_parent(&self, id: NodeId) -> usize {
        self.parent_link(id).index as usize
    }

    /// The field of its parent that holds `id`, and its index there.
    #[inline]
    pub fn parent_port(&self, id: NodeId) -> Option<(&dyn Port, usize)> {
        let link = self.parent_link(id);
        Some((self.node(link.parent?).port(link.leaf), link.index as usize))
    }

    /// Whether every node is younger than its inputs and its children. It reads the tables whole.
    pub fn is_built_bottom_up(&self) -> bool {
        let inputs = self.tables.links(FieldKind::Input);
        inputs.all_lead_to_older() && self.tables.parents.are_all_younger()
    }

    #[inline]
    pub fn location(&self, id: NodeId) -> Option<&Location> {
        self.locations.get(id)
    }

    #[cfg(feature = "persist")]
    pub fn locations(&self) -> &NodeMap<Location> {
        &self.locations
    }

    /// Names the present state. Any edit but one of a location gives a new number.
    #[inline]
    pub fn moment(&self) -> u64 {
        self.clock.now()
    }

    /// Names the present state of the successors, and of the places of nodes that have some.
    #[inline]
    pub fn control_moment(&self) -> u64 {
        self.tables.control.now()
    }

    /// How many nodes have ever been added, and not rolled back.
    #[inline]
    pub fn added_count(&self) -> u64 {
        self.forgotten + self.headers().len() as u64 - self.undone
    }

    /// How many of those have been removed.
    #[inline]
    pub fn removed_count(&self) -> u64 {
        self.forgotten + self.rows.dead_count() as u64 - self.undone
    }
}
