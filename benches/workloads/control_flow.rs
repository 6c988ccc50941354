//! Dominators, loops and scheduling, on shapes that are hard for them in different ways.

use node_runtime::flow::{Cfg, ControlFlow, Scheduler};
use node_runtime::prelude::*;

use crate::graphs::{Add, Const};
use crate::harness::Bench;

const BLOCK_COUNTS: [usize; 3] = [10_000, 100_000, 1_000_000];

/// The successors of a block. The entry is 0, and any number from `exit` up means the exit.
type Shape = fn(block: usize, exit: usize) -> Vec<usize>;

const SHAPES: [(&str, Shape); 4] = [
    ("chain", chain),
    ("ladder", ladder),
    ("loop_nest", loop_nest),
    ("switch", switch),
];

fn chain(block: usize, _exit: usize) -> Vec<usize> {
    vec![block + 1]
}

/// One `if` with two arms after another.
fn ladder(block: usize, _exit: usize) -> Vec<usize> {
    match block % 3 {
        0 => vec![block + 1, block + 2],
        1 => vec![block + 2],
        _ => vec![block + 1],
    }
}

/// The first half are headers, and each block of the second goes back to its mirror image.
fn loop_nest(block: usize, exit: usize) -> Vec<usize> {
    if block < exit / 2 {
        vec![block + 1]
    } else {
        vec![exit - 1 - block, block + 1]
    }
}

fn switch(block: usize, exit: usize) -> Vec<usize> {
    if block == 0 {
        (1..exit - 1).collect()
    } else {
        vec![exit]
    }
}

/// A block of one node.
#[derive(Node)]
struct Branch {
    #[input]
    condition: NodeId,
    #[successor]
    targets: Vec<NodeId>,
}

struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes_of::<Branch>().next().map(Into::into)
    }

    fn starts_block(&self, _: &Graph, _: NodeId) -> bool {
        true
    }
}

pub fn run(bench: &Bench) {
    for (name, shape) in SHAPES {
        for n in BLOCK_COUNTS {
            run_shape(bench, name, shape, n);
        }
    }
}

fn run_shape(bench: &Bench, name: &str, shape: Shape, n: usize) {
    let row = |work| bench.row(format!("{work}_{name}"), n);
    let successors = successor_lists(shape, n);
    row("dominators").query(|| sum_of_depths(&successors));

    let graph = graph_of(&successors);
    let schedule = || Scheduler::new(Flow).run(&graph).unwrap();
    row("schedule").query(|| schedule().cfg().blocks().len() as u64);

    let schedule = schedule();
    row("schedule_check").query(|| {
        schedule.check(&graph, &Flow).unwrap();
        1
    });
}

fn successor_lists(shape: Shape, exit: usize) -> Vec<Vec<usize>> {
    let mut lists = Vec::with_capacity(exit + 1);
    for block in 0..exit {
        let targets = shape(block, exit).into_iter();
        lists.push(targets.map(|target| target.min(exit)).collect());
    }
    lists.push(Vec::new());
    lists
}

/// Asks for dominators, post-dominators and loops.
fn sum_of_depths(successors: &[Vec<usize>]) -> u64 {
    let cfg = Cfg::new(0, |&block: &usize| successors[block].iter().copied());
    let mut sum = 0;
    for block in cfg.blocks() {
        sum += cfg.dominators().depth(block);
        sum += cfg.post_dominators().depth(block);
        sum += cfg.loops().depth(block);
    }
    sum as u64
}

/// Each block tests a value of its own, made from one that all share.
fn graph_of(successors: &[Vec<usize>]) -> Graph {
    let mut graph = Graph::new();
    let shared = graph.add(Const { value: 1 }).unwrap().into();
    let mut blocks = Vec::with_capacity(successors.len());
    for _ in successors {
        let own = Add {
            x: shared,
            y: shared,
        };
        let branch = Branch {
            condition: graph.add(own).unwrap().into(),
            targets: Vec::new(),
        };
        blocks.push(graph.add(branch).unwrap());
    }
    for (&block, targets) in blocks.iter().zip(successors) {
        for &target in targets {
            graph.push(block, Branch::TARGETS, blocks[target]).unwrap();
        }
    }
    graph
}
