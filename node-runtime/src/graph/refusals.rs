//! The wording of the errors that edits share.

use super::{Edge, Graph};
use crate::schema::{Error, ErrorKind, Leaf, NodeClass, NodeId, Parts};
use crate::storage::{Slot, slot_path};

/// Why a slot cannot point at a node.
#[derive(Clone, Copy)]
pub enum Refusal {
    Dead,
    /// The node is, or would become, of this class.
    WrongClass(&'static NodeClass),
    HasParent(NodeId),
    TakenByCopy,
    Cycle,
}

#[derive(Clone, Copy)]
pub struct Refused {
    pub slot: Slot,
    pub target: NodeId,
    pub why: Refusal,
}

/// The struct whose edge is refused. It need not be stored, so its slots are named from it and not
/// from the graph.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub class: &'static NodeClass,
    pub value: &'a dyn Parts,
}

/// The index to show. That of a `Sequence` means nothing to a reader, and its position would cost
/// a walk.
fn shown_index(slot: Slot) -> Option<usize> {
    (!slot.leaf.field.is_sequence()).then_some(slot.index)
}

impl Graph {
    /// `%3 (Add)`.
    pub(crate) fn label(&self, id: NodeId) -> String {
        match self.storage.find(id) {
            Some(node) => format!("{id} ({})", node.class()),
            None => id.to_string(),
        }
    }

    /// `args[1]`, for a slot of a live node.
    pub(super) fn slot_name(&self, slot: Slot) -> String {
        let node = self.storage.node(slot.node);
        node.path(slot.leaf.number, shown_index(slot))
    }

    /// `` `args[1]` of %3 (Call) ``.
    pub(super) fn describe(&self, slot: Slot) -> String {
        format!("`{}` of {}", self.slot_name(slot), self.label(slot.node))
    }

    fn fate(&self, id: NodeId) -> &'static str {
        if self.storage.disowns(id) {
            "is of another graph, or from before `compact` or `clear`"
        } else if id.index() < self.id_bound() {
            "has been removed"
        } else {
            "is not in this graph"
        }
    }

    #[cold]
    pub(crate) fn dead_node(&self, id: NodeId) -> Error {
        let message = format!("node {id} {}", self.fate(id));
        Error::new(ErrorKind::DeadNode, message).about([id])
    }

    #[cold]
    #[track_caller]
    pub(super) fn panic_on_dead(&self, id: NodeId) -> ! {
        panic!("{}", self.dead_node(id))
    }

    #[cold]
    pub(crate) fn not_a(&self, id: NodeId, wanted: &str) -> Error {
        if !self.contains(id) {
            return self.dead_node(id);
        }
        let message = format!("node {} is no {wanted}", self.label(id));
        Error::new(ErrorKind::WrongClass, message).about([id])
    }

    #[cold]
    #[track_caller]
    pub(crate) fn panic_on_not_a(&self, id: NodeId, wanted: &str) -> ! {
        panic!("{}", self.not_a(id, wanted))
    }

    /// For a slot of a live node.
    #[cold]
    pub(super) fn refuse(&self, slot: Slot, target: NodeId, why: Refusal) -> Error {
        self.word(&self.describe(slot), Refused { slot, target, why })
    }

    /// For a slot of `holder`.
    #[cold]
    pub(super) fn refuse_in(&self, holder: Holder<'_>, refused: Refused) -> Error {
        let Holder { class, value } = holder;
        let slot = refused.slot;
        let name = slot_path(value, slot.leaf.number, shown_index(slot));
        let description = if self.contains(slot.node) {
            format!("`{name}` of {} ({class})", slot.node)
        } else {
            format!("`{name}` of a new {class}")
        };
        self.word(&description, refused)
    }

    fn word(&self, description: &str, Refused { slot, target, why }: Refused) -> Error {
        let (kind, cause) = match why {
            Refusal::Dead => (ErrorKind::DeadNode, format!("it {}", self.fate(target))),
            Refusal::WrongClass(class) => {
                let wanted = slot.leaf.field.target_name().unwrap_or_default();
                let cause = format!("the field takes only {wanted}, not {class}");
                (ErrorKind::WrongClass, cause)
            }
            Refusal::HasParent(parent) => {
                let owner = if parent == slot.node {
                    "this node".to_owned()
                } else {
                    self.label(parent)
                };
                let cause = format!("it is already a child of {owner}");
                (ErrorKind::HasParent, cause)
            }
            Refusal::TakenByCopy => {
                let cause = "another copy takes it as a child";
                (ErrorKind::HasParent, cause.to_owned())
            }
            Refusal::Cycle => {
                let cause = "a node cannot own itself or one above it";
                (ErrorKind::Cycle, cause.to_owned())
            }
        };
        let message = format!(
            "{description} cannot point at {}: {cause}",
            self.label(target)
        );
        // A node that was to be added has no id yet.
        let source = Some(slot.node).filter(|&id| self.contains(id));
        Error::new(kind, message).about(source.into_iter().chain([target]))
    }

    #[cold]
    pub(super) fn cannot_hold(&self, slot: Slot, class: &NodeClass) -> Error {
        let message = format!("{} cannot hold a {class}", self.describe(slot));
        Error::new(ErrorKind::WrongClass, message).about([slot.node])
    }

    #[cold]
    pub(super) fn out_of_range(
        &self,
        id: NodeId,
        leaf: Leaf,
        position: usize,
        len: usize,
    ) -> Error {
        if Edge::is_sequence_index(position) {
            return self.no_position(id, leaf);
        }
        let name = self.storage.node(id).path(leaf.number, Some(position));
        let label = self.label(id);
        let message = format!("there is no `{name}` of {label}: the length is {len}");
        Error::new(ErrorKind::OutOfRange, message).about([id])
    }

    fn no_position(&self, id: NodeId, leaf: Leaf) -> Error {
        let name = self.storage.node(id).path(leaf.number, None);
        let label = self.label(id);
        let message =
            format!("the index of an edge in a `Sequence` is no position in `{name}` of {label}");
        let error = Error::new(ErrorKind::OutOfRange, message).about([id]);
        error.with_hint("`detach`, `set_edge` and `insert_before` need no position")
    }

    #[cold]
    pub(super) fn not_optional(&self, slot: Slot) -> Error {
        let description = self.describe(slot);
        let message = format!("{description} is no `Option`, so it cannot be left empty");
        Error::new(ErrorKind::NotOptional, message).about([slot.node])
    }
}
