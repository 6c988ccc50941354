//! The dataflow solver, against a search of all paths.

mod common;

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;

use node_runtime::flow::{BlockId, Cfg, CfgEdge, Dataflow, FlowDirection};
use proptest::prelude::*;

/// What a block or an edge does to a set of eight things.
#[derive(Clone, Copy, Debug)]
struct Effect {
    kills: u8,
    makes: u8,
}

impl Effect {
    fn apply(self, set: u8) -> u8 {
        set & !self.kills | self.makes
    }
}

#[derive(Clone, Debug)]
struct Block {
    effect: Effect,
    boundary: u8,
    edges: Vec<(usize, Effect)>,
}

fn effects() -> impl Strategy<Value = Effect> {
    any::<[u8; 5]>().prop_map(|[a, b, c, d, e]| Effect {
        kills: a & b,
        makes: c & d & e,
    })
}

fn programs() -> impl Strategy<Value = Vec<Block>> {
    let edges = prop::collection::vec((0..100usize, effects()), 0..4);
    let block = (effects(), any::<u8>(), edges).prop_map(|(effect, boundary, edges)| Block {
        effect,
        boundary,
        edges,
    });
    prop::collection::vec(block, 1..12)
}

/// What holds on some path, or with `is_must` on all.
struct Sets<'a, const IS_FORWARD: bool> {
    cfg: &'a Cfg<usize>,
    program: &'a [Block],
    is_must: bool,
}

impl<const IS_FORWARD: bool> Sets<'_, IS_FORWARD> {
    fn source(&self, block: BlockId) -> &Block {
        &self.program[*self.cfg.label(block)]
    }

    /// Each block with each set that a single path brings to it.
    fn all_arrivals(&self) -> BTreeSet<(BlockId, u8)> {
        let cfg = self.cfg;
        let reachable = cfg.blocks().filter(|&block| cfg.is_reachable(block));
        let mut pending = Vec::new();
        let mut steps = Vec::new();
        for from in reachable {
            let source = self.source(from);
            let is_start = IS_FORWARD && from == cfg.entry();
            let is_end = !IS_FORWARD && source.edges.is_empty();
            // Every block is transferred, so a path may also begin anywhere, with `bottom`.
            pending.push((from, self.bottom()));
            if is_start || is_end {
                pending.push((from, source.boundary));
            }
            for (&to, &(_, effect)) in cfg.successors(from).iter().zip(&source.edges) {
                let (sender, receiver) = if IS_FORWARD { (from, to) } else { (to, from) };
                steps.push((sender, effect, receiver));
            }
        }

        let mut arrivals = BTreeSet::new();
        while let Some((block, set)) = pending.pop() {
            if !arrivals.insert((block, set)) {
                continue;
            }
            let sent = self.source(block).effect.apply(set);
            for &(_, effect, receiver) in steps.iter().filter(|step| step.0 == block) {
                pending.push((receiver, effect.apply(sent)));
            }
        }
        arrivals
    }

    fn check(&self) {
        let solution = self.cfg.solve(self);
        let arrivals = self.all_arrivals();
        for block in self.cfg.blocks() {
            let mut entering = self.bottom();
            let mut leaving = self.bottom();
            for &(_, set) in arrivals.range((block, 0)..=(block, u8::MAX)) {
                self.join(&mut entering, &set);
                self.join(&mut leaving, &self.source(block).effect.apply(set));
            }
            let mut found = [*solution.at_start(block), *solution.at_end(block)];
            if !IS_FORWARD {
                found.reverse();
            }
            assert_eq!(found, [entering, leaving], "{block}");
        }
    }
}

const fn direction(is_forward: bool) -> FlowDirection {
    if is_forward {
        FlowDirection::Forward
    } else {
        FlowDirection::Backward
    }
}

impl<const IS_FORWARD: bool> Dataflow for Sets<'_, IS_FORWARD> {
    type Fact = u8;
    const DIRECTION: FlowDirection = direction(IS_FORWARD);

    fn bottom(&self) -> u8 {
        if self.is_must { u8::MAX } else { 0 }
    }

    fn boundary(&self, block: BlockId) -> u8 {
        self.source(block).boundary
    }

    fn join(&self, set: &mut u8, other: &u8) -> bool {
        let before = *set;
        if self.is_must {
            *set &= other;
        } else {
            *set |= other;
        }
        *set != before
    }

    fn transfer(&self, block: BlockId, set: &mut u8) {
        *set = self.source(block).effect.apply(*set);
    }

    fn transfer_edge<'a>(&self, edge: CfgEdge, set: &'a u8) -> Cow<'a, u8> {
        assert_eq!(self.cfg.successors(edge.from)[edge.index], edge.to);
        let (_, effect) = self.source(edge.from).edges[edge.index];
        Cow::Owned(effect.apply(*set))
    }
}

fn check_both_ways(program: &[Block], is_must: bool) {
    let len = program.len();
    let cfg = &Cfg::with_blocks(0, 0..len, |&from| {
        program[from].edges.iter().map(|(to, _)| to % len)
    });
    let forward = Sets::<true> {
        cfg,
        program,
        is_must,
    };
    forward.check();
    let backward = Sets::<false> {
        cfg,
        program,
        is_must,
    };
    backward.check();
}

proptest! {
    #![proptest_config(common::seeded(500))]

    #[test]
    fn the_solution_is_the_join_over_all_paths(program in programs(), is_must in any::<bool>()) {
        check_both_ways(&program, is_must);
    }
}

/// The greatest label that a path has passed. It counts its transfers.
struct Greatest<'a, const IS_FORWARD: bool> {
    cfg: &'a Cfg<usize>,
    transfers: Cell<usize>,
}

impl<const IS_FORWARD: bool> Dataflow for Greatest<'_, IS_FORWARD> {
    type Fact = usize;
    const DIRECTION: FlowDirection = direction(IS_FORWARD);

    fn bottom(&self) -> usize {
        0
    }

    fn join(&self, greatest: &mut usize, other: &usize) -> bool {
        let rises = other > greatest;
        *greatest = (*greatest).max(*other);
        rises
    }

    fn transfer(&self, block: BlockId, greatest: &mut usize) {
        self.transfers.set(self.transfers.get() + 1);
        self.join(greatest, self.cfg.label(block));
    }
}

fn transfers<const IS_FORWARD: bool>(cfg: &Cfg<usize>) -> usize {
    let problem = Greatest::<IS_FORWARD> {
        cfg,
        transfers: Cell::new(0),
    };
    cfg.solve(&problem);
    problem.transfers.get()
}

#[test]
fn without_loops_each_block_is_transferred_once() {
    const LEN: usize = 60_000;
    common::on_small_stack(|| {
        let cfg = Cfg::new(0, |&at: &usize| at + 1..LEN.min(at + 3));
        assert_eq!(
            [transfers::<true>(&cfg), transfers::<false>(&cfg)],
            [LEN; 2]
        );
    });
}

#[test]
fn a_row_of_loops_takes_three_rounds_whichever_edge_comes_first() {
    const END: usize = 1000;
    for is_exit_first in [false, true] {
        // Earlier bodies have greater labels, so each back edge has news for all later loops.
        let cfg = Cfg::new(0, |&at: &usize| match at {
            END => vec![],
            body if body > END => vec![2 * END - body],
            header if is_exit_first => vec![header + 1, 2 * END - header],
            header => vec![2 * END - header, header + 1],
        });
        assert!(transfers::<true>(&cfg) <= 3 * cfg.blocks().len());
        assert!(transfers::<false>(&cfg) <= 3 * cfg.blocks().len());
    }
}
