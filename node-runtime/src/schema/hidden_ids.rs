//! Finds ids inside data, where they are no edges and nothing keeps them right.
//!
//! Ids are not `Unpin`, so the compiler sees them through structs, aliases and `Vec`s. It does not
//! see behind a `Box` or into a type parameter. There the verifier prints the value, and an id
//! notes that it was printed.

use std::any::type_name;
use std::cell::Cell;
use std::fmt::{self, Debug, Write};

use super::{NodeId, Type};

/// How much of a value is printed. Every node may share one that is huge, or that has a cycle.
const MAX_PRINTED_BYTES: usize = 4096;

thread_local! {
    static LAST_PRINTED: Cell<Option<NodeId>> = const { Cell::new(None) };
}

pub(super) fn note_printed(id: NodeId) {
    LAST_PRINTED.set(Some(id));
}

/// For a graph that is another one's data: it keeps its own ids right.
pub(crate) fn without_noting_ids(print: impl FnOnce() -> fmt::Result) -> fmt::Result {
    let before = LAST_PRINTED.get();
    let printed = print();
    LAST_PRINTED.set(before);
    printed
}

/// An id that shows in the value's `Debug` text.
pub(crate) fn id_inside(value: &dyn Debug) -> Option<NodeId> {
    LAST_PRINTED.set(None);
    let mut sink = Sink {
        room: MAX_PRINTED_BYTES,
    };
    // An error only says that the sink is full.
    _ = write!(sink, "{value:?}");
    LAST_PRINTED.take()
}

struct Sink {
    room: usize,
}

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// Whether a Rust type's name leaves room for an id. A [`Type`] belongs to no graph.
pub(super) fn may_hold_ids(name: &str) -> bool {
    foreign_parts(name).any(|part| part != type_name::<Type>())
}

/// The parts of a Rust type's name that may stand for more than the standard library's types.
pub(crate) fn foreign_parts(type_name: &str) -> impl Iterator<Item = &str> {
    let words = type_name.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    words.filter(|&word| match word.split_once("::") {
        Some((library, _)) => !matches!(library, "core" | "alloc" | "std"),
        None => word == "dyn",
    })
}
