//! What is seen of a RON value while its type loads it.
//!
//! ```text
//! (name: "f", sizes: [4, 8])     items:   0 the value
//!                                         1 `name` of 0      2 `sizes` of 0
//!                                         3 element of 2     4 element of 2
//! ```

use std::cell::{Cell, RefCell};

/// How an item is found in the one that holds it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// An element of a list or a set, or an entry of a map.
    #[default]
    Element,
    /// A field of a tuple.
    Position(usize),
    /// A field or a variant. In an untyped part, any key that is a string looks like one.
    Name(String),
}

/// The value, or a part of it.
#[derive(Default)]
pub struct Item {
    /// The number of the item that holds it.
    pub holder: usize,
    pub step: Step,
    /// Serde buffered it, and then gave the type what that asked for, unseen.
    pub is_untyped: bool,
    /// The type has said that it does not want it.
    pub is_ignored: bool,
    /// What it holds, if that is a string that may be a tag.
    pub string: Option<String>,
}

#[derive(Default)]
pub struct Reading {
    has_ignored_item: Cell<bool>,
    has_collection: Cell<bool>,
    has_short_tuple: Cell<bool>,
    was_untyped: Cell<bool>,
    /// Only kept on request, since it takes time and few values need it.
    items: Option<RefCell<Vec<Item>>>,
    spoiled_item: Option<usize>,
}

impl Reading {
    /// The number of the item that is the whole value.
    pub const WHOLE: usize = 0;

    pub fn with_items() -> Self {
        Reading {
            items: Some(RefCell::new(vec![Item::default()])),
            ..Reading::default()
        }
    }

    /// One in which the type is given nonsense in place of this untyped item.
    pub fn spoiling(item: usize) -> Self {
        Reading {
            spoiled_item: Some(item),
            ..Reading::with_items()
        }
    }

    /// Whether the text has a field that the type did not want.
    pub fn has_ignored_item(&self) -> bool {
        self.has_ignored_item.get()
    }

    /// Whether the type could have dropped something without saying so.
    pub fn may_have_dropped(&self) -> bool {
        self.has_collection.get() || self.was_untyped()
    }

    /// Whether a tuple had fewer fields than its type.
    pub fn has_short_tuple(&self) -> bool {
        self.has_short_tuple.get()
    }

    /// Whether some part was read without saying which type is expected.
    pub fn was_untyped(&self) -> bool {
        self.was_untyped.get()
    }

    /// In the text's order, so each comes after its holder.
    pub fn into_items(self) -> Vec<Item> {
        self.items.unwrap_or_default().into_inner()
    }

    pub fn is_spoiled(&self, item: usize) -> bool {
        self.spoiled_item == Some(item)
    }

    /// Returns the new item's number.
    #[inline]
    pub fn start_item(&self, holder: usize, step: Step) -> usize {
        let Some(items) = &self.items else {
            return Reading::WHOLE;
        };
        let mut items = items.borrow_mut();
        items.push(Item {
            holder,
            step,
            ..Item::default()
        });
        items.len() - 1
    }

    /// The holder has ended instead.
    #[inline]
    pub fn cancel_last_item(&self) {
        if let Some(items) = &self.items {
            items.borrow_mut().pop();
        }
    }

    pub fn note_collection(&self) {
        self.has_collection.set(true);
    }

    pub fn note_short_tuple(&self) {
        self.has_short_tuple.set(true);
    }

    pub fn note_untyped(&self, item: usize) {
        self.was_untyped.set(true);
        self.edit(item, |item| item.is_untyped = true);
    }

    pub fn note_ignored(&self, item: usize) {
        self.has_ignored_item.set(true);
        self.edit(item, |item| item.is_ignored = true);
    }

    pub fn note_name(&self, item: usize, name: &str) {
        self.edit(item, |item| item.step = Step::Name(name.to_owned()));
    }

    pub fn note_string(&self, item: usize, string: &str) {
        self.edit(item, |item| item.string = Some(string.to_owned()));
    }

    fn edit(&self, item: usize, change: impl FnOnce(&mut Item)) {
        if let Some(items) = &self.items {
            change(&mut items.borrow_mut()[item]);
        }
    }
}

/// The names that lead to an item, as in `span.column`.
pub fn path_of(items: &[Item], mut item: usize) -> String {
    let mut names = Vec::new();
    while item != Reading::WHOLE {
        if let Step::Name(name) = &items[item].step {
            names.push(name.as_str());
        }
        item = items[item].holder;
    }
    names.reverse();
    names.join(".")
}
