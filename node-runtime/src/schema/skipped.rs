//! Keeps `skip` fields through an edit that is taken back, although every copy resets them.

use super::{PartMut, Parts};

/// What becomes of the `skip` fields of a copy and its original.
#[derive(Clone, Copy)]
pub enum Handover {
    /// The copy is a backup, and gets a clone of those that have one.
    Clone,
    /// A backup takes its original's place, and gets those that it could not clone.
    SwapUnclonable,
    /// A plain copy takes its original's place, and gets them all.
    SwapAll,
}

/// Values inside `#[edges]` fields are paired by position, wherever both have the same form.
pub(crate) fn hand_over_skipped(copy: &mut dyn Parts, original: &mut dyn Parts, how: Handover) {
    let form = copy.__form();
    if !form.is_same(original.__form()) {
        return;
    }
    copy.__hand_over_skipped(original.__as_any_mut(), how);
    for index in 0..form.part_count() {
        if let PartMut::Nested(copy) = copy.__part_mut(index)
            && let PartMut::Nested(original) = original.__part_mut(index)
        {
            hand_over_skipped(copy, original, how);
        }
    }
}
