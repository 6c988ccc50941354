//! The worklist of the dataflow solver.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Turns, numbered from 0, which are given out in rounds, each in rising order.
///
/// ```text
/// turn        0  1  2  3  4  5
/// position             ^
/// this_round              4  5
/// next_round     1  2
/// ```
///
/// A turn that is already past waits for the next round. Going back to it at once would run through
/// the rest of the program again for each loop in a row of loops.
///
/// Invariants:
/// - The turns in `this_round` are at or after `position`, and those in `next_round` before it.
/// - `is_waiting` marks exactly those turns, and none is there twice.
pub struct Rounds {
    this_round: BinaryHeap<Reverse<usize>>,
    next_round: BinaryHeap<Reverse<usize>>,
    position: usize,
    is_waiting: Vec<bool>,
}

impl Rounds {
    pub fn starting_with_all(turns: usize) -> Self {
        Rounds {
            this_round: (0..turns).map(Reverse).collect(),
            next_round: BinaryHeap::new(),
            position: 0,
            is_waiting: vec![true; turns],
        }
    }

    pub fn push(&mut self, turn: usize) {
        if self.is_waiting[turn] {
            return;
        }
        self.is_waiting[turn] = true;
        if turn >= self.position {
            self.this_round.push(Reverse(turn));
        } else {
            self.next_round.push(Reverse(turn));
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        if self.this_round.is_empty() {
            std::mem::swap(&mut self.this_round, &mut self.next_round);
            self.position = 0;
        }
        let Reverse(turn) = self.this_round.pop()?;
        debug_assert!(self.is_waiting[turn] && turn >= self.position);
        self.is_waiting[turn] = false;
        self.position = turn + 1;
        Some(turn)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_past_turn_waits_for_the_next_round_and_comes_once() {
        let mut rounds = Rounds::starting_with_all(4);
        assert_eq!([rounds.pop(), rounds.pop()], [Some(0), Some(1)]);
        for turn in [1, 3, 0, 1] {
            rounds.push(turn);
        }
        assert!(std::iter::from_fn(|| rounds.pop()).eq([2, 3, 0, 1]));
    }
}
