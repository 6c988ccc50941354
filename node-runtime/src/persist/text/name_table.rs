//! The names of a text's nodes.
//!
//! The writer names each node by its id. Such a name is found by reading it as a number, which
//! spares a large text a cache miss for each name. All other names are hashed.
//!
//! ```text
//! id           0      1      2      3
//! names      | "0"  | "1"  | "x"  | "7"  |
//! is_own_id  | yes  | yes  | no   | no   |
//! others     { "x": 2, "7": 3 }
//! ```
//!
//! Invariants: no name is there twice, and `others` has just the names that are not their own id. A
//! node without a name has an empty one, which is in neither.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::schema::NodeId;

/// A node's name without the `%`, and where that `%` stands in the text.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub offset: usize,
}

#[derive(Default)]
pub struct NameTable<'a> {
    names: Vec<Name<'a>>,
    is_own_id: Vec<bool>,
    others: FxHashMap<&'a str, NodeId>,
}

impl<'a> NameTable<'a> {
    /// Gives the name to the next node, and returns its id. `None` if the name is taken.
    pub fn define(&mut self, name: Name<'a>) -> Option<NodeId> {
        if self.find(name.text).is_some() {
            return None;
        }
        let id = NodeId::from_index(self.names.len());
        let is_own_id = as_number(name.text) == Some(id.index());
        if !is_own_id && !name.text.is_empty() {
            self.others.insert(name.text, id);
        }
        self.names.push(name);
        self.is_own_id.push(is_own_id);
        Some(id)
    }

    pub fn find(&self, text: &str) -> Option<NodeId> {
        if let Some(index) = as_number(text)
            && self.is_own_id.get(index) == Some(&true)
        {
            debug_assert_eq!(self.names[index].text, text);
            return Some(NodeId::from_index(index));
        }
        self.others.get(text).copied()
    }

    /// The name of the node with this index.
    pub fn get(&self, index: usize) -> Option<Name<'a>> {
        self.names.get(index).copied()
    }

    /// Sorts the names before it copies them, so that the map is built in one pass over memory.
    pub fn into_map(self) -> BTreeMap<String, NodeId> {
        struct Entry {
            /// Decides most comparisons without a look at the text.
            prefix: u64,
            id: NodeId,
        }

        let text = |entry: &Entry| self.names[entry.id.index()].text;
        let entries = self.names.iter().enumerate().map(|(index, name)| Entry {
            prefix: prefix(name.text),
            id: NodeId::from_index(index),
        });
        let mut entries: Vec<_> = entries.filter(|entry| !text(entry).is_empty()).collect();
        // Numbered names come in a few sorted runs, which the stable sort only has to merge.
        entries.sort_by(|a, b| a.prefix.cmp(&b.prefix).then_with(|| text(a).cmp(text(b))));
        let pairs = entries.iter().map(|entry| (text(entry).into(), entry.id));
        pairs.collect()
    }
}

/// The number that is written as exactly this text: `7`, but not `07`.
fn as_number(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}

/// The first eight bytes, as a number that sorts as they do.
fn prefix(text: &str) -> u64 {
    let mut bytes = [0; 8];
    for (to, from) in bytes.iter_mut().zip(text.bytes()) {
        *to = from;
    }
    u64::from_be_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 8] = ["0", "3", "02", "x", "4", "1", "long_name_b", "long_name_a"];

    fn table() -> NameTable<'static> {
        let mut table = NameTable::default();
        for text in NAMES {
            table.define(Name { text, offset: 0 }).unwrap();
        }
        table
    }

    #[test]
    fn a_number_need_not_be_its_nodes_id() {
        let table = table();
        let map = self::table().into_map();
        for (index, text) in NAMES.into_iter().enumerate() {
            assert_eq!(table.find(text), Some(NodeId::from_index(index)));
            assert_eq!(map[text], NodeId::from_index(index));
        }
        for text in ["2", "00", "04", "8", "99999999999999999999999"] {
            assert_eq!(table.find(text), None);
        }
    }

    #[test]
    fn no_name_is_defined_twice() {
        for text in NAMES {
            assert_eq!(table().define(Name { text, offset: 0 }), None);
        }
        // The second would be its own id.
        let mut table = NameTable::default();
        let [first, second] = ["1", "1"].map(|text| table.define(Name { text, offset: 0 }));
        assert!(first.is_some() && second.is_none());
    }
}
