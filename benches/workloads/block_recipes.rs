//! The block workloads of workloads.md, written once for every library that has blocks.

use crate::harness::{Bench, Random, mix};
use crate::recipes::SIZES;

/// One block of instructions, which have no operands.
pub trait Code: Default {
    type Instruction: Copy;

    /// Adds an instruction before `anchor`, or else at the end.
    fn insert(&mut self, anchor: Option<Self::Instruction>) -> Self::Instruction;
    /// The two are distinct.
    fn move_before(&mut self, instruction: Self::Instruction, anchor: Self::Instruction);
    fn delete(&mut self, instruction: Self::Instruction);
    /// Each instruction's rank among those ever added, in the block's order. It is never timed.
    fn ranks(&self) -> Vec<usize>;
}

/// A block and its table of handles.
pub struct Listing<C: Code> {
    pub code: C,
    pub handles: Vec<C::Instruction>,
}

impl<C: Code> Listing<C> {
    /// A block that has only its terminator, and room for `n` more handles.
    fn new(n: usize) -> Self {
        let mut code = C::default();
        let mut handles = Vec::with_capacity(n + 1);
        handles.push(code.insert(None));
        Listing { code, handles }
    }

    pub fn filled(n: usize) -> Self {
        let mut listing = Listing::new(n);
        listing.insert_scattered(n);
        listing
    }

    fn insert_scattered(&mut self, n: usize) {
        let mut random = Random::new();
        for index in 1..=n {
            let anchor = self.handles[random.below(index)];
            self.handles.push(self.code.insert(Some(anchor)));
        }
    }

    fn move_scattered(&mut self, n: usize) {
        let mut random = Random::new();
        for _ in 0..n {
            let moved = 1 + random.below(n);
            let anchor = (moved + 1 + random.below(n)) % (n + 1);
            let handles = &self.handles;
            self.code.move_before(handles[moved], handles[anchor]);
        }
    }

    /// With all handles but the terminator's shuffled.
    fn shuffled(n: usize) -> Self {
        let mut listing = Listing::filled(n);
        let mut random = Random::new();
        let others = &mut listing.handles[1..];
        for index in (1..n).rev() {
            others.swap(index, random.below(index + 1));
        }
        listing
    }

    fn delete_all(&mut self) {
        for &instruction in &self.handles[1..] {
            self.code.delete(instruction);
        }
    }

    pub fn order(&self) -> u64 {
        let ranks = self.code.ranks().into_iter();
        ranks.fold(0, |hash, rank| mix(hash, rank as u64 + 1))
    }
}

pub fn run<C: Code>(bench: &Bench) {
    for n in SIZES {
        let row = |name| bench.row(name, n);
        let order = Listing::<C>::order;
        row("block_insert").time(|| Listing::new(n), |it| it.insert_scattered(n), order);
        row("block_move").time(|| Listing::filled(n), |it| it.move_scattered(n), order);
        row("block_delete").time(|| Listing::shuffled(n), Listing::delete_all, order);
    }
}
