//! Decides whether a value's reloaded copy is the same value.
//!
//! The two are first compared as serde sees them, which needs no `PartialEq` and is exact for
//! floats. Only where serde is blind does the type's own `==` decide.

use std::fmt::Debug;

use serde::Serialize;

use super::reading::Reading;
use super::trace::{Order, Trace};

/// A type's `==`, if it has one.
pub type Equality<T> = Option<fn(&T, &T) -> bool>;

/// `reading` is how the copy was loaded. The error is why the value cannot be saved.
pub fn check_copy<T: Serialize + Debug>(
    original: &T,
    copy: &T,
    reading: &Reading,
    equality: Equality<T>,
) -> Result<(), String> {
    let trace = Trace::of(original, Order::Kept)?;
    let is_reordered = trace != Trace::of(copy, Order::Kept)?;
    if is_reordered && Trace::of(original, Order::Sorted)? != Trace::of(copy, Order::Sorted)? {
        return Err(changed(
            "RON keeps no NaN payload, `untagged` enums may be ambiguous, and a default may \
             differ from what was left out",
        ));
    }
    let Some(blind_spot) = blind_spot(&trace, reading, is_reordered) else {
        return Ok(());
    };
    let Some(is_equal) = equality else {
        return Err(format!(
            "{blind_spot}, so it is compared with its copy by `==`, and its type has none; \
             derive `PartialEq`, or in a generic type add that bound"
        ));
    };
    if !is_equal(original, original) {
        return Err(format!(
            "{blind_spot}, so it is compared with its copy by `==`, and it does not equal itself; \
             if it holds a NaN, let its `PartialEq` compare bits"
        ));
    }
    if !is_equal(original, copy) {
        return Err(changed(&format!(
            "its copy is not `==` to it, and {blind_spot}"
        )));
    }
    if may_omit_fields(&trace, reading) && negative_zeros(copy) < negative_zeros(original) {
        return Err(changed("a -0.0 that is left out would become 0.0"));
    }
    Ok(())
}

fn changed(cause: &str) -> String {
    format!("it would load as another value: {cause}")
}

/// What may differ between two values that look alike to serde.
fn blind_spot(trace: &Trace, reading: &Reading, is_reordered: bool) -> Option<String> {
    let unseen = if trace.has_flattened_part() {
        "what a `flatten` part leaves out".to_owned()
    } else if reading.was_untyped() {
        "which variant an `untagged` enum holds, alone or inside a `tag` one".to_owned()
    } else if let Some(field) = trace.omitted_field() {
        format!("the field `{field}` that is left out")
    } else if reading.has_short_tuple() {
        "the field of a tuple that is left out".to_owned()
    } else if is_reordered {
        "whether the order of a collection matters".to_owned()
    } else {
        return None;
    };
    Some(format!("serde does not show {unseen}"))
}

fn may_omit_fields(trace: &Trace, reading: &Reading) -> bool {
    trace.has_flattened_part() || trace.omitted_field().is_some() || reading.has_short_tuple()
}

/// `==` takes -0.0 for 0.0, and so does the usual test of a `skip_serializing_if`.
fn negative_zeros(value: &dyn Debug) -> usize {
    format!("{value:?}").matches("-0.0").count()
}
