//! The checks that edits share, and the wording of their errors.

use rustc_hash::FxHashSet;

use super::Graph;
use crate::schema::{Error, ErrorKind, Field, FieldKind, NodeClass, NodeId, Result};
use crate::storage::EdgeImage;

/// A slot that is about to be written. Its node may not be in the graph yet.
#[derive(Clone, Copy)]
pub struct SlotName {
    pub node: NodeId,
    pub class: &'static NodeClass,
    pub field: &'static Field,
    pub index: usize,
}

impl Graph {
    /// `%3 (Add)`.
    pub(crate) fn label(&self, id: NodeId) -> String {
        self.find(id).map_or_else(
            || id.to_string(),
            |header| format!("{id} ({})", self.store(header).class),
        )
    }

    pub(super) fn describe(&self, slot: SlotName) -> String {
        let (name, class) = (slot.field.slot_name(slot.index), slot.class);
        if self.contains(slot.node) {
            format!("`{name}` of {} ({class})", slot.node)
        } else {
            format!("`{name}` of a new {class}")
        }
    }

    fn fate(&self, id: NodeId) -> &'static str {
        if id.index() < self.headers.len() {
            "has been removed"
        } else {
            "is not in this graph"
        }
    }

    #[cold]
    pub(crate) fn dead_node(&self, id: NodeId) -> Error {
        Error::new(ErrorKind::DeadNode, format!("node {id} {}", self.fate(id))).about([id])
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
        Error::new(
            ErrorKind::WrongClass,
            format!("node {} is no {wanted}", self.label(id)),
        )
        .about([id])
    }

    #[cold]
    pub(super) fn refuse(
        &self,
        kind: ErrorKind,
        slot: SlotName,
        target: NodeId,
        why: &str,
    ) -> Error {
        let message = format!(
            "{} cannot point at {}: {why}",
            self.describe(slot),
            self.label(target)
        );
        Error::new(kind, message).about([slot.node, target])
    }

    /// The target is alive and of a class that the field accepts.
    #[inline]
    pub(super) fn check_target(&self, slot: SlotName, target: NodeId) -> Result<()> {
        match self.find(target) {
            Some(header) => self.check_class(slot, target, self.store(header).class),
            None => Err(self.refuse(
                ErrorKind::DeadNode,
                slot,
                target,
                &format!("it {}", self.fate(target)),
            )),
        }
    }

    /// The field accepts `target` once that is of `class`.
    #[inline]
    pub(super) fn check_class(
        &self,
        slot: SlotName,
        target: NodeId,
        class: &NodeClass,
    ) -> Result<()> {
        if slot.field.accepts(class) {
            Ok(())
        } else {
            Err(self.wrong_class(slot, target, class))
        }
    }

    #[cold]
    fn wrong_class(&self, slot: SlotName, target: NodeId, class: &NodeClass) -> Error {
        let why = format!(
            "the field takes only {}, not {class}",
            slot.field.target_name().unwrap_or_default()
        );
        self.refuse(ErrorKind::WrongClass, slot, target, &why)
    }

    /// `child` has no parent, and is not the slot's node or above it.
    #[inline(always)]
    pub(super) fn check_adoption(&self, slot: SlotName, child: NodeId) -> Result<()> {
        if let Some(parent) = self.tables[FieldKind::Child].parent(child) {
            return Err(self.has_parent(slot, child, parent));
        }
        if child == slot.node
            || (self.tables[FieldKind::Child].head(child).len != 0 && self.owns(child, slot.node))
        {
            return Err(self.refuse(
                ErrorKind::Cycle,
                slot,
                child,
                "a node cannot own itself or one above it",
            ));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn has_parent(&self, slot: SlotName, child: NodeId, parent: NodeId) -> Error {
        let owner = if parent == slot.node {
            "this node".to_owned()
        } else {
            self.label(parent)
        };
        self.refuse(
            ErrorKind::HasParent,
            slot,
            child,
            &format!("it is already a child of {owner}"),
        )
    }

    /// Whether `node` is `top` or below it. Climbing from one and descending from the other in step costs the lesser
    /// of the depth and the subtree's size, so building a tree from either end stays linear.
    fn owns(&self, top: NodeId, node: NodeId) -> bool {
        let table = &self.tables[FieldKind::Child];
        let (mut above, mut below) = (node, table.slots_of(top).iter());
        let mut pending = Vec::new();
        while above != top {
            let Some(parent) = table.parent(above) else {
                return false;
            };
            above = parent;
            let descendant = loop {
                if let Some(&child) = below.by_ref().flatten().next() {
                    break child;
                }
                let Some(next) = pending.pop() else {
                    return false;
                };
                below = table.slots_of(next).iter();
            };
            pending.push(descendant);
        }
        true
    }

    /// Checks `image` as the new edges of `node`, which is or becomes a `class`. It may keep its children.
    pub(super) fn check_image(
        &self,
        node: NodeId,
        class: &'static NodeClass,
        image: &EdgeImage,
    ) -> Result<()> {
        let mut children = Vec::new();
        for (field, index, target) in image.edges(class) {
            let slot = SlotName {
                node,
                class,
                field,
                index,
            };
            if target == node && self.contains(node) {
                self.check_class(slot, target, class)?;
            } else {
                self.check_target(slot, target)?;
            }
            if field.kind() == FieldKind::Child {
                if self.tables[FieldKind::Child].parent(target) != Some(node) {
                    self.check_adoption(slot, target)?;
                }
                children.push((target, slot));
            }
        }
        match repeated(&children) {
            Some((child, slot)) => Err(self.has_parent(slot, child, node)),
            None => Ok(()),
        }
    }
}

fn repeated(children: &[(NodeId, SlotName)]) -> Option<(NodeId, SlotName)> {
    if children.len() <= 8 {
        let is_repeat = |&index: &usize| {
            children[..index]
                .iter()
                .any(|earlier| earlier.0 == children[index].0)
        };
        return (0..children.len())
            .find(is_repeat)
            .map(|index| children[index]);
    }
    let mut seen = FxHashSet::default();
    children
        .iter()
        .find(|(child, _)| !seen.insert(*child))
        .copied()
}
