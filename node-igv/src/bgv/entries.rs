//! The pool's entries as they are read, and the memory that they hold from one graph to the next.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::budget::cost;
use crate::model::{Entity, Repr, Value};

/// Less than this is not worth measuring.
const SMALL_POOL: usize = 16 << 20;

#[derive(Default)]
pub struct Entries {
    /// By id. A later definition of an id replaces the earlier one.
    values: Vec<Option<Value>>,
    measured_bytes: usize,
    /// Of the definitions since the pool was measured.
    added_bytes: usize,
}

impl Entries {
    #[inline]
    pub fn get(&self, id: usize) -> Option<Value> {
        self.values.get(id)?.clone()
    }

    pub fn define(&mut self, id: usize, value: Value) {
        self.added_bytes += own_bytes(&value);
        if self.values.len() <= id {
            self.values.resize(id + 1, None);
        }
        self.values[id] = Some(value);
    }

    /// An upper bound. A replaced entry may live on as a part of another, so only a walk tells what
    /// was freed. That is done each time the pool may have doubled, which keeps the time linear.
    pub fn held_bytes(&mut self) -> usize {
        if self.added_bytes > self.measured_bytes.max(SMALL_POOL) {
            self.measured_bytes = self.measure();
            self.added_bytes = 0;
        }
        self.measured_bytes + self.added_bytes
    }

    fn measure(&self) -> usize {
        let mut seen = FxHashSet::default();
        let mut is_new = |value: &&Value| address_of(value).is_some_and(|it| seen.insert(it));
        let mut pending: Vec<_> = self.values.iter().flatten().filter(&mut is_new).collect();
        let mut bytes = 0;
        while let Some(value) = pending.pop() {
            bytes += own_bytes(value);
            if let Some(entity) = value.entity() {
                pending.extend(entity.parts().into_iter().filter(&mut is_new));
            }
        }
        bytes
    }
}

fn address_of(value: &Value) -> Option<usize> {
    match &value.0 {
        Repr::Text(text) => Some(Arc::as_ptr(text).addr()),
        Repr::Object(object) => Some(Arc::as_ptr(object).addr()),
        _ => None,
    }
}

/// Without the entries that it refers to.
fn own_bytes(value: &Value) -> usize {
    let Some(entity) = value.entity() else {
        return cost::text(value.part_name().len());
    };
    let texts = match entity {
        Entity::Class { name, .. } => name.len(),
        Entity::Method { code, .. } => code.as_ref().map_or(0, Vec::len),
        Entity::NodeClass(class) => class.template.len(),
        Entity::Position { locations, .. } => {
            let languages = locations.iter().map(|range| range.language.len());
            languages.map(cost::text).sum()
        }
        _ => 0,
    };
    cost::POOL_ENTRY + texts + entity.parts().len() * cost::ITEM
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_entry_counts_only_while_another_refers_to_it() {
        let long = || Value::text("x".repeat(SMALL_POOL));
        let mut entries = Entries::default();
        let class = long();
        entries.define(0, class.clone());
        entries.define(1, Entity::Node { id: 0, class }.into_value());
        for _ in 0..3 {
            entries.define(0, long());
        }
        assert_eq!(entries.held_bytes() / SMALL_POOL, 2);
    }
}
