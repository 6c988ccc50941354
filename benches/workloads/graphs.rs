//! The graph workloads of workloads.md, on derived classes.

use node_runtime::prelude::*;

use crate::harness::{Bench, Random};
use crate::recipes::{self, CONSTANTS, Description, HUB_SIZES, Ir, Recipe, SIZES, State};

/// A size at which even a quadratic verifier is quick.
const SMALL_HUB: usize = 2_000;

#[interface]
pub trait Value {
    fn cost(&self) -> u64;
}

#[derive(Node)]
#[node(pure, implements(Value), persist)]
pub struct Const {
    pub value: i64,
}

#[derive(Node)]
#[node(pure, implements(Value), persist)]
pub struct Add {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(implements(Value), persist)]
struct Call {
    #[input]
    args: Vec<NodeId>,
}

#[derive(Node)]
#[node(implements(Value), persist)]
pub struct Step {
    #[input]
    value: NodeId,
    #[successor]
    next: Option<NodeId>,
}

impl Value for Const {
    fn cost(&self) -> u64 {
        0
    }
}

impl Value for Add {
    fn cost(&self) -> u64 {
        1
    }
}

impl Value for Call {
    fn cost(&self) -> u64 {
        10
    }
}

impl Value for Step {
    fn cost(&self) -> u64 {
        2
    }
}

impl Ir for Graph {
    type Node = NodeId;

    #[inline]
    fn constant(&mut self, value: i64) -> NodeId {
        self.add(Const { value }).unwrap().into()
    }

    #[inline]
    fn add(&mut self, x: NodeId, y: NodeId) -> NodeId {
        self.add(Add { x, y }).unwrap().into()
    }

    #[inline]
    fn call(&mut self, args: Vec<NodeId>) -> NodeId {
        self.add(Call { args }).unwrap().into()
    }

    #[inline]
    fn step(&mut self, value: NodeId, previous: Option<NodeId>) -> NodeId {
        let step = self.add(Step { value, next: None }).unwrap();
        if let Some(previous) = previous {
            let previous = self.downcast(previous).unwrap();
            self.set(previous, Step::NEXT, step).unwrap();
        }
        step.into()
    }

    #[inline]
    fn set_x(&mut self, add: NodeId, x: NodeId) {
        let add = self.downcast(add).unwrap();
        self.set(add, Add::X, x).unwrap();
    }

    #[inline]
    fn remove(&mut self, node: NodeId) {
        self.remove(node).unwrap();
    }

    fn replace_uses(&mut self, old: NodeId, new: NodeId) {
        self.replace_uses(old, new).unwrap();
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn sum_of_inputs(&self) -> u64 {
        self.nodes()
            .flat_map(|id| self.inputs(id))
            .map(|input| input.index() as u64)
            .sum()
    }

    fn sum_of_input_use_counts(&self) -> u64 {
        self.nodes()
            .flat_map(|id| self.inputs(id))
            .map(|input| self.use_count(input) as u64)
            .sum()
    }

    fn sum_of_users(&self) -> u64 {
        self.nodes()
            .flat_map(|id| self.users(id))
            .map(|user| user.index() as u64)
            .sum()
    }

    fn sum_of_calls(&self) -> u64 {
        self.nodes_of::<Call>()
            .map(|call| call.index() as u64)
            .sum()
    }

    fn describe(&self, mut report: impl FnMut(Description)) {
        for id in self.nodes() {
            let targets = self.inputs(id).chain(self.successors(id));
            report(Description {
                id: id.index(),
                uses: self.use_count(id),
                value: self.get::<Const>(id).map(|node| node.value),
                targets: targets.map(NodeId::index).collect(),
            });
        }
    }
}

pub fn run(bench: &Bench) {
    recipes::run::<Graph>(bench);
    for n in SIZES {
        positions(bench, n);
        verify(bench, "mixed_", n, State::mixed);
        value_numbering(bench, n);
    }
    for n in HUB_SIZES {
        let constants = || State::made(CONSTANTS, unique_dag);
        let row = bench.row("unique_dense", n);
        row.time(constants, |state| unique_pairs(state, n), State::shape);
    }
    for n in [SMALL_HUB].into_iter().chain(HUB_SIZES) {
        verify(bench, "hub_", n, State::hub);
    }
}

fn positions(bench: &Bench, n: usize) {
    for (prefix, recipe) in recipes::recipes() {
        let state = State::made(n, recipe);
        bench
            .row(format!("{prefix}inputs_positions"), n)
            .per(state.edges())
            .query(|| sum_of_positions(&state.graph));
    }
}

/// Keeps the field and index alive, so that finding them is paid for.
fn sum_of_positions(graph: &Graph) -> u64 {
    let mut sum = 0;
    let mut places = 0;
    for id in graph.nodes() {
        for edge in graph.input_edges(id) {
            sum += edge.target.index() as u64;
            places += edge.field.index() + edge.index;
        }
    }
    std::hint::black_box(places);
    sum
}

/// Graal has two levels of verification. We have one, the full one.
fn verify(bench: &Bench, prefix: &str, n: usize, recipe: Recipe<Graph>) {
    let state = State::made(n, recipe);
    let graph = &state.graph;
    bench
        .row(format!("{prefix}verify_default"), n)
        .also(format!("{prefix}verify_edges"))
        .per(graph.len())
        .time(|| (), |()| graph.verify().unwrap(), |()| state.shape());
}

fn value_numbering(bench: &Bench, n: usize) {
    let row = |name| bench.row(name, n);
    let add_dag = |state: &mut State<Graph>| unique_dag(state, n);
    let add_constants = |state: &mut State<Graph>| unique_constants(state, n);
    row("unique_miss").time(|| State::new(n), add_dag, State::shape);
    row("unique_hit").time(|| State::made(n, unique_dag), add_dag, State::shape);
    row("unique_const").time(|| State::new(0), add_constants, State::shape);
}

/// The recipe `dag`, with `unique` in place of `add`.
fn unique_dag(State { graph, handles }: &mut State<Graph>, n: usize) {
    let mut random = Random::new();
    handles.clear();
    for value in 0..CONSTANTS as i64 {
        handles.push(graph.unique(Const { value }).unwrap().into());
    }
    for index in CONSTANTS..n {
        let x = handles[random.near(index)];
        let y = handles[random.near(index)];
        handles.push(graph.unique(Add { x, y }).unwrap().into());
    }
}

fn unique_constants(state: &mut State<Graph>, n: usize) {
    let mut random = Random::new();
    for _ in 0..n {
        let value = random.below(n / 2) as i64;
        state.graph.unique(Const { value }).unwrap();
    }
}

/// Adds sums of the constants alone, so that every operand comes to have many uses.
fn unique_pairs(State { graph, handles }: &mut State<Graph>, n: usize) {
    let mut random = Random::new();
    for _ in 0..n {
        let x = handles[random.below(CONSTANTS)];
        let y = handles[random.below(CONSTANTS)];
        graph.unique(Add { x, y }).unwrap();
    }
}
