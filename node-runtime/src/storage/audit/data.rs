//! Looks for ids in the data fields that have no attribute, where the compiler could not.

use super::{Finding, Flaw};
use crate::schema::{Field, Part, id_inside, walk_leaves};
use crate::storage::{Storage, Store};

pub fn audit(storage: &Storage, store: &Store, findings: &mut Vec<Finding>) {
    let fields = store.class.all_fields();
    let suspects: Vec<&Field> = fields.filter(|field| field.may_hide_ids()).collect();
    if suspects.is_empty() {
        return;
    }
    for (row, &node) in store.ids.iter().enumerate() {
        let mut leaf = 0;
        walk_leaves(store.column.parts(row), &mut |field, part| {
            if let Part::Data(value) = part
                && suspects.contains(&field)
                && let Some(hidden) = id_inside(value)
            {
                findings.push(Finding {
                    node,
                    slot: Some(storage.node(node).slot(leaf, 0)),
                    flaw: Flaw::HiddenId(hidden),
                });
            }
            leaf += 1;
        });
    }
}
