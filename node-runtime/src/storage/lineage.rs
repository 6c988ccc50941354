//! The era in which each of a graph's ids was given out.
//!
//! ```text
//! ids:    [ %0 .. %4     | %5 .. %8   | %9 ..     ]
//!           the original   its clone    this one, a clone of that
//! ```
//!
//! A clone shares the ids that its original had given out, and no later ones.

use crate::schema::{Era, NodeId};

#[derive(Clone)]
pub struct Lineage {
    /// In id order.
    inherited: Vec<Inheritance>,
    /// That of all later ids.
    own: Era,
}

#[derive(Clone, Copy)]
struct Inheritance {
    era: Era,
    /// The index after the last id of the era.
    end: usize,
}

impl Default for Lineage {
    fn default() -> Self {
        Lineage {
            inherited: Vec::new(),
            own: Era::begin(),
        }
    }
}

impl Lineage {
    /// Starts the era of a clone whose original has given out `id_bound` ids.
    pub fn branch(&mut self, id_bound: usize) {
        let era = std::mem::replace(&mut self.own, Era::begin());
        let inherited_end = self.inherited.last().map_or(0, |last| last.end);
        if id_bound > inherited_end {
            self.inherited.push(Inheritance { era, end: id_bound });
        }
    }

    #[inline]
    pub fn era_of(&self, index: usize) -> Era {
        match self.inherited.last() {
            Some(last) if index < last.end => self.inherited_era_of(index),
            _ => self.own,
        }
    }

    fn inherited_era_of(&self, index: usize) -> Era {
        let place = self
            .inherited
            .partition_point(|earlier| earlier.end <= index);
        self.inherited[place].era
    }

    /// The id of this number, as the graph gives it out.
    #[inline]
    pub fn stamped(&self, id: NodeId) -> NodeId {
        if !cfg!(debug_assertions) {
            return id;
        }
        id.with_stamp(self.era_of(id.index()).stamp())
    }

    /// Whether the id is known to be of another graph, or of an earlier numbering.
    #[inline]
    pub fn disowns(&self, id: NodeId) -> bool {
        !id.stamp().agrees_with(self.stamped(id).stamp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_shares_only_the_ids_from_before_it() {
        let original = Lineage::default();
        let mut clone = original.clone();
        clone.branch(5);
        let mut last = clone.clone();
        last.branch(9);
        last.branch(9);
        let eras = [4, 5, 8, 9].map(|index| last.era_of(index));
        assert!(eras == [original.own, clone.own, clone.own, last.own]);
        assert_eq!(last.inherited.len(), 2);
    }
}
