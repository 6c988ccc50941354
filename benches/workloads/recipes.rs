//! The graph workloads of workloads.md that every library can run, written once for all of them.

use crate::harness::{Bench, Random, mix};

pub const LARGE: usize = 1_000_000;
pub const SIZES: [usize; 2] = [10_000, LARGE];
pub const HUB_SIZES: [usize; 2] = [20_000, 200_000];
/// How many constants a recipe starts with: the `K` of workloads.md.
pub const CONSTANTS: usize = 1000;

/// A graph of `Const`, `Add`, `Call` and `Step`. Each walk visits the live nodes in id order.
pub trait Ir: Default {
    type Node: Copy;

    fn constant(&mut self, value: i64) -> Self::Node;
    fn add(&mut self, x: Self::Node, y: Self::Node) -> Self::Node;
    fn call(&mut self, args: Vec<Self::Node>) -> Self::Node;
    /// Adds a step, and makes it the successor of `previous`.
    fn step(&mut self, value: Self::Node, previous: Option<Self::Node>) -> Self::Node;
    fn set_x(&mut self, add: Self::Node, x: Self::Node);
    fn remove(&mut self, node: Self::Node);
    fn replace_uses(&mut self, old: Self::Node, new: Self::Node);
    /// `None` if the library cannot copy a graph.
    fn duplicate(&self) -> Option<Self>;

    fn sum_of_inputs(&self) -> u64;
    fn sum_of_input_use_counts(&self) -> u64;
    fn sum_of_users(&self) -> u64;
    fn sum_of_calls(&self) -> u64;
    /// Reports each live node. It is never timed.
    fn describe(&self, report: impl FnMut(Description));
}

/// One node, in terms that all libraries share.
pub struct Description {
    pub id: usize,
    pub uses: usize,
    /// A constant's.
    pub value: Option<i64>,
    /// The ids of its inputs, and then of its successor.
    pub targets: Vec<usize>,
}

/// The class of a node of the mixed recipe.
enum Draw {
    Add,
    Call { arity: usize },
    Step,
}

impl Draw {
    #[inline]
    fn next(random: &mut Random) -> Draw {
        match random.next() & 7 {
            0..5 => Draw::Add,
            5 => Draw::Call {
                arity: 1 + random.below(6),
            },
            _ => Draw::Step,
        }
    }
}

/// A graph and its table of handles.
pub struct State<G: Ir> {
    pub graph: G,
    pub handles: Vec<G::Node>,
}

/// Fills an empty graph, for a size.
pub type Recipe<G> = fn(&mut State<G>, usize);

/// The recipes that most rows run on, each with the prefix of those rows' names.
pub fn recipes<G: Ir>() -> [(&'static str, Recipe<G>); 2] {
    [("", State::dag), ("mixed_", State::mixed)]
}

impl<G: Ir> State<G> {
    /// An empty graph, and room for `n` handles.
    pub fn new(n: usize) -> Self {
        State {
            graph: G::default(),
            handles: Vec::with_capacity(n),
        }
    }

    pub fn made(n: usize, recipe: impl Fn(&mut Self, usize)) -> Self {
        let mut state = State::new(n);
        recipe(&mut state, n);
        state
    }

    pub fn dag(&mut self, n: usize) {
        let State { graph, handles } = self;
        let mut random = Random::new();
        handles.extend((0..CONSTANTS).map(|value| graph.constant(value as i64)));
        for index in CONSTANTS..n {
            let x = handles[random.near(index)];
            let y = handles[random.near(index)];
            handles.push(graph.add(x, y));
        }
    }

    pub fn mixed(&mut self, n: usize) {
        let State { graph, handles } = self;
        let mut random = Random::new();
        let mut last_step = None;
        handles.extend((0..CONSTANTS).map(|value| graph.constant(value as i64)));
        for index in CONSTANTS..n {
            let draw = Draw::next(&mut random);
            let mut operand = || handles[random.near(index)];
            let node = match draw {
                Draw::Add => graph.add(operand(), operand()),
                Draw::Call { arity } => graph.call((0..arity).map(|_| operand()).collect()),
                Draw::Step => {
                    let step = graph.step(operand(), last_step);
                    last_step = Some(step);
                    step
                }
            };
            handles.push(node);
        }
    }

    /// The handles are the users, and then the hub and the spare.
    pub fn hub(&mut self, users: usize) {
        let hub = self.graph.constant(0);
        let spare = self.graph.constant(1);
        for index in 0..users {
            let own = self.graph.constant(index as i64 + 2);
            self.handles.push(self.graph.add(hub, own));
        }
        self.handles.extend([hub, spare]);
    }

    fn shuffled_hub(&mut self, users: usize) {
        self.hub(users);
        let mut random = Random::new();
        for index in (1..users).rev() {
            self.handles.swap(index, random.below(index + 1));
        }
    }

    fn replace_hub(&mut self, users: usize) {
        let hub = self.handles[users];
        let spare = self.handles[users + 1];
        self.graph.replace_uses(hub, spare);
    }

    fn rewire(&mut self, n: usize) {
        let State { graph, handles } = self;
        let mut random = Random::new();
        for index in CONSTANTS..n {
            graph.set_x(handles[index], handles[random.near(index)]);
        }
    }

    fn remove_forwards(&mut self, count: usize) {
        for &node in &self.handles[..count] {
            self.graph.remove(node);
        }
    }

    fn remove_backwards(&mut self, count: usize) {
        for &node in self.handles[..count].iter().rev() {
            self.graph.remove(node);
        }
    }

    /// The checksum of the whole graph.
    pub fn shape(&self) -> u64 {
        let mut hash = 0;
        self.graph.describe(|node| {
            hash = mix(hash, node.id as u64);
            hash = mix(hash, node.uses as u64);
            if let Some(value) = node.value {
                hash = mix(hash, value as u64);
            }
            for target in node.targets {
                hash = mix(hash, target as u64);
            }
        });
        hash
    }

    /// The number of input edges.
    pub fn edges(&self) -> usize {
        let mut edges = 0;
        self.graph.describe(|node| edges += node.uses);
        edges
    }
}

pub fn run<G: Ir>(bench: &Bench) {
    for (prefix, recipe) in recipes::<G>() {
        let row = |name, n| bench.row(format!("{prefix}{name}"), n);
        let build = |state: &mut State<G>| recipe(state, LARGE);
        row("bytes_per_node", LARGE).bytes(State::new(LARGE), build, State::shape);
        for n in SIZES {
            row("build", n).time(|| State::new(n), |state| recipe(state, n), State::shape);
            reads(bench, prefix, n, &State::made(n, recipe));
        }
    }
    for n in SIZES {
        edits::<G>(bench, n);
    }
    for users in HUB_SIZES {
        hub_edits::<G>(bench, users);
    }
}

fn reads<G: Ir>(bench: &Bench, prefix: &str, n: usize, state: &State<G>) {
    let row = |name| bench.row(format!("{prefix}{name}"), n);
    let graph = &state.graph;
    let edges = state.edges();
    row("inputs_iter")
        .also(format!("{prefix}inputs_visitor"))
        .per(edges)
        .query(|| graph.sum_of_inputs());
    row("inputs_deref")
        .per(edges)
        .query(|| graph.sum_of_input_use_counts());
    row("usages").per(edges).query(|| graph.sum_of_users());
    if graph.duplicate().is_some() {
        let copy = |into: &mut State<G>| into.graph = graph.duplicate().unwrap();
        row("copy").time(|| State::new(0), copy, State::shape);
    }
    if prefix == "mixed_" {
        let calls = calls_in_mixed(n);
        row("typed_iter").per(calls).query(|| graph.sum_of_calls());
    }
}

fn edits<G: Ir>(bench: &Bench, n: usize) {
    let row = |name| bench.row(name, n);
    let dag = || State::<G>::made(n, State::dag);
    row("rewire")
        .per(n - CONSTANTS)
        .time(dag, |state| state.rewire(n), State::shape);
    row("delete_all").time(dag, |state| state.remove_backwards(n), State::shape);
}

fn hub_edits<G: Ir>(bench: &Bench, n: usize) {
    let row = |name| bench.row(name, n);
    let hub = || State::<G>::made(n, State::hub);
    let shuffled = || State::<G>::made(n, State::shuffled_hub);
    row("hub_replace").time(hub, |state| state.replace_hub(n), State::shape);
    row("hub_delete_reverse").time(hub, |state| state.remove_backwards(n), State::shape);
    row("hub_delete_shuffled").time(shuffled, |state| state.remove_forwards(n), State::shape);
}

/// Makes the draws of the mixed recipe again, without a graph.
fn calls_in_mixed(n: usize) -> usize {
    let mut random = Random::new();
    let mut calls = 0;
    for index in CONSTANTS..n {
        let operands = match Draw::next(&mut random) {
            Draw::Add => 2,
            Draw::Step => 1,
            Draw::Call { arity } => {
                calls += 1;
                arity
            }
        };
        for _ in 0..operands {
            random.near(index);
        }
    }
    calls
}
