//! Compares a struct with its backup, which is a copy from before it was handed to the user.

use super::Storage;
use crate::schema::{Field, FieldKind, NodeId, Part, Parts, Port};

/// Which edges an edit in place has changed. A greater one includes the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangedEdges {
    None,
    Inputs,
    /// Successors or children may have changed too, or the shape of an `#[edges]` field.
    Any,
}

impl Storage {
    pub fn changed_edges(&self, id: NodeId, backup: &dyn Parts) -> ChangedEdges {
        self.compare_parts(backup, self.node(id).parts())
    }

    fn compare_parts(&self, before: &dyn Parts, after: &dyn Parts) -> ChangedEdges {
        let form = before.__form();
        if !form.is_same(after.__form()) {
            return ChangedEdges::Any;
        }
        let mut changed = ChangedEdges::None;
        for index in 0..form.part_count() {
            let field = form.field(index);
            let kind = field.map(Field::kind);
            if kind == Some(FieldKind::Data) {
                continue;
            }
            let in_part = match (before.__part(index), after.__part(index)) {
                (Part::Nested(before), Part::Nested(after)) => self.compare_parts(before, after),
                (Part::Port(before), Part::Port(after))
                    if self.is_unchanged(field, before, after) =>
                {
                    ChangedEdges::None
                }
                _ if kind == Some(FieldKind::Input) => ChangedEdges::Inputs,
                _ => return ChangedEdges::Any,
            };
            changed = changed.max(in_part);
        }
        changed
    }

    /// Whether a field has the same targets in the same slots.
    fn is_unchanged(&self, field: Option<&Field>, before: &dyn Port, after: &dyn Port) -> bool {
        let is_same =
            |old, new: Option<NodeId>| old == new && new.is_none_or(|id| !self.disowns(id));
        if let Some(width) = field.and_then(Field::width) {
            return (0..width).all(|index| is_same(before.target(index), after.target(index)));
        }
        let extent @ (mut next, ..) = before.extent();
        if extent != after.extent() {
            return false;
        }
        while let Some(index) = next {
            let (old, old_following) = before.step(index);
            let (new, following) = after.step(index);
            if !is_same(old, new) || following != old_following {
                return false;
            }
            next = following.map(|index| index as usize);
        }
        true
    }
}
