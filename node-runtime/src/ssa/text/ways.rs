//! What tells the successors of a branch apart, for the arrows of a drawing.

use rustc_hash::FxHashMap;

use crate::schema::NodeId;

/// The successors of one instruction so far, each with its label if it has one.
#[derive(Default)]
pub struct Ways(Vec<(NodeId, Option<String>)>);

impl Ways {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, successor: NodeId) {
        self.0.push((successor, None));
    }

    /// Labels the successor that has come since there were `count`, if exactly one has. A field or
    /// a value is done after those inside it, so the outermost has the last word.
    pub fn label_only_since(&mut self, count: usize, label: impl FnOnce() -> String) {
        if let [(_, only)] = &mut self.0[count..] {
            *only = Some(label());
        }
    }

    /// One that has no label of its own goes by its number, as `taken` gives it.
    pub fn finish(self) -> Vec<(NodeId, String)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        for label in self.0.iter().filter_map(|(_, label)| label.as_deref()) {
            *counts.entry(label).or_default() += 1;
        }
        let mut ways = Vec::new();
        for (number, (successor, label)) in self.0.iter().enumerate() {
            let own = label.clone().filter(|label| counts[label.as_str()] == 1);
            ways.push((*successor, own.unwrap_or_else(|| format!("#{number}"))));
        }
        ways
    }
}
