//! Decides whether a value's reloaded copy is the same value.
//!
//! Data need not be `PartialEq`, and `==` is wrong for floats anyway. So the two are compared as
//! serde sees them. Serde has a few blind spots, and there `Debug` is asked as well. `Debug` cannot
//! decide alone: it hides a NaN's bits, and may show addresses and `#[serde(skip)]` caches.

use std::fmt::Debug;
use std::mem::discriminant;

use serde::Serialize;

use super::printed::Printed;
use super::trace::{Order, Trace};

const FIRST_FIT: &str =
    "an `untagged` enum or a flattened `Option` takes the first variant that fits";

/// `was_untyped` says that loading had to tell some type from the text, as `untagged` does.
/// The error is how the copy differs.
pub fn check_copy<T: Serialize + Debug>(
    original: &T,
    copy: &T,
    was_untyped: bool,
) -> Result<(), String> {
    let trace = Trace::of(original, Order::Kept)?;
    let is_reordered = trace != Trace::of(copy, Order::Kept)?;
    if is_reordered && Trace::of(original, Order::Sorted)? != Trace::of(copy, Order::Sorted)? {
        let cause = "RON keeps no NaN payload, `untagged` enums may be ambiguous, \
                     and a default may differ from what was left out";
        return Err(cause.to_owned());
    }
    let may_hide_variants = was_untyped || trace.has_flattened_part();
    if !is_reordered && !may_hide_variants && trace.omitted_fields().is_empty() {
        return Ok(());
    }

    let is_other_variant = was_untyped && is_other_variant(original, copy);
    let original = Printed::of(original);
    let copy = Printed::of(copy);
    // Serde shows a set, whose order is free, just as it shows a list.
    if is_reordered && original.differs_only_in_list_order(&copy) {
        return Err("a list would change its order".to_owned());
    }
    // It does not show which variant an `untagged` enum holds, or a flattened `Option`.
    if may_hide_variants && let Some(name) = copy.name_gained_since(&original) {
        return Err(format!("a part would become `{name}`; {FIRST_FIT}"));
    }
    if is_other_variant {
        return Err(format!("it would change its variant; {FIRST_FIT}"));
    }
    // Nor does it show a value that `skip_serializing_if` left out.
    for field in trace.omitted_fields() {
        if original.values_of(field) != copy.values_of(field) {
            return Err(format!("`{field}` is left out, but is not at its default"));
        }
    }
    Ok(())
}

/// Sees what a hand-written `Debug` may hide, but only if `T` itself is the enum.
fn is_other_variant<T>(original: &T, copy: &T) -> bool {
    // A borrowed `Cow` loads as an owned one, and is the same value.
    let is_cow = std::any::type_name::<T>().starts_with("alloc::borrow::Cow<");
    !is_cow && discriminant(original) != discriminant(copy)
}
