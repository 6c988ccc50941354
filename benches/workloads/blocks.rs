//! The block workloads of workloads.md on a `Sequence`, and taking edits back.

use node_runtime::prelude::*;
use node_runtime::{Sequence, Spot};

use crate::block_recipes::{self, Code, Listing};
use crate::harness::{Bench, Random};
use crate::recipes::SIZES;

/// The same at each size, to show that a transaction does not cost the graph.
const TRANSACTIONS: usize = 10_000;

#[derive(Node, Default)]
struct Body {
    #[child]
    code: Sequence<Id<Nop>>,
}

#[derive(Node)]
struct Nop;

struct OneBlock {
    graph: Graph,
    block: Id<Body>,
}

impl Default for OneBlock {
    fn default() -> Self {
        let mut graph = Graph::new();
        let block = graph.add(Body::default()).unwrap();
        OneBlock { graph, block }
    }
}

impl Code for OneBlock {
    type Instruction = Id<Nop>;

    fn insert(&mut self, anchor: Option<Id<Nop>>) -> Id<Nop> {
        let id = self.graph.add(Nop).unwrap();
        match anchor {
            Some(anchor) => self.graph.insert_before(anchor, id).unwrap(),
            None => self.graph.push(self.block, Body::CODE, id).unwrap(),
        }
        id
    }

    fn move_before(&mut self, instruction: Id<Nop>, anchor: Id<Nop>) {
        let spot = Spot::before(anchor);
        self.graph.move_to(instruction, spot).unwrap();
    }

    fn delete(&mut self, instruction: Id<Nop>) {
        self.graph.remove_subtree(instruction).unwrap();
    }

    fn ranks(&self) -> Vec<usize> {
        self.graph.verify().unwrap();
        // The block has the first id.
        let code = self.graph.children(self.block);
        code.map(|id| id.index() - 1).collect()
    }
}

pub fn run(bench: &Bench) {
    block_recipes::run::<OneBlock>(bench);
    for n in SIZES {
        let row = bench.row("block_rollback", n).per(TRANSACTIONS);
        row.time(|| Listing::filled(n), edit_and_roll_back, Listing::order);
    }
}

fn edit_and_roll_back(listing: &mut Listing<OneBlock>) {
    let Listing { code, handles } = listing;
    let mut random = Random::new();
    for _ in 0..TRANSACTIONS {
        let old = handles[1 + random.below(handles.len() - 1)];
        let undone: Result<(), ()> = code.graph.transaction(|graph| {
            let new = graph.add(Nop).unwrap();
            graph.insert_before(old, new).unwrap();
            graph.remove_subtree(old).unwrap();
            Err(())
        });
        assert!(undone.is_err());
    }
}
