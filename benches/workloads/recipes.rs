//! The graph workloads of workloads.md that every library can run, written once for all of them.

use crate::harness::{Bench, Random, mix};

pub const SIZES: [usize; 2] = [10_000, 1_000_000];
pub const HUB_SIZES: [usize; 2] = [20_000, 200_000];
pub const K: usize = 1000;

/// A graph of `Const`, `Add`, `Call` and `Step`. Each walk visits the live nodes in id order.
pub trait Ir: Default {
    type Node: Copy;

    fn constant(&mut self, value: i64) -> Self::Node;
    fn add(&mut self, x: Self::Node, y: Self::Node) -> Self::Node;
    fn call(&mut self, args: Vec<Self::Node>) -> Self::Node;
    fn step(&mut self, value: Self::Node, previous: Option<Self::Node>) -> Self::Node;
    fn set_x(&mut self, add: Self::Node, x: Self::Node);
    fn remove(&mut self, node: Self::Node);
    fn replace_uses(&mut self, old: Self::Node, new: Self::Node);
    fn duplicate(&self) -> Option<Self>;

    fn sum_of_inputs(&self) -> u64;
    fn sum_of_input_use_counts(&self) -> u64;
    fn sum_of_users(&self) -> u64;
    fn sum_of_calls(&self) -> u64;
    /// For each live node: its id, its use count, a constant's value, and the ids of its inputs and successor.
    fn describe(&self, node: impl FnMut(usize, usize, Option<i64>, &[usize]));
}

/// A graph and its table of handles.
pub struct State<G: Ir> {
    pub graph: G,
    pub handles: Vec<G::Node>,
}

impl<G: Ir> State<G> {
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
        let (State { graph, handles }, mut random) = (self, Random::new());
        handles.extend((0..K).map(|value| graph.constant(value as i64)));
        for index in K..n {
            handles.push(graph.add(handles[random.near(index)], handles[random.near(index)]));
        }
    }

    pub fn mixed(&mut self, n: usize) {
        let (State { graph, handles }, mut random, mut last) = (self, Random::new(), None);
        handles.extend((0..K).map(|value| graph.constant(value as i64)));
        for index in K..n {
            handles.push(match random.next() & 7 {
                ..5 => graph.add(handles[random.near(index)], handles[random.near(index)]),
                5 => graph.call(
                    (0..1 + random.below(6))
                        .map(|_| handles[random.near(index)])
                        .collect(),
                ),
                _ => *last.insert(graph.step(handles[random.near(index)], last)),
            });
        }
    }

    /// The handles are the users, and then the hub and the spare.
    pub fn hub(&mut self, users: usize) {
        let (hub, spare) = (self.graph.constant(0), self.graph.constant(1));
        for index in 0..users {
            let own = self.graph.constant(index as i64 + 2);
            self.handles.push(self.graph.add(hub, own));
        }
        self.handles.extend([hub, spare]);
    }

    pub fn shape(&self) -> u64 {
        let mut hash = 0;
        self.graph.describe(|id, uses, value, targets| {
            let numbers = [id as u64, uses as u64]
                .into_iter()
                .chain(value.map(|value| value as u64));
            hash = numbers
                .chain(targets.iter().map(|&id| id as u64))
                .fold(hash, mix);
        });
        hash
    }

    pub fn edges(&self) -> usize {
        let mut edges = 0;
        self.graph.describe(|_, uses, _, _| edges += uses);
        edges
    }
}

pub type Recipe<G> = fn(&mut State<G>, usize);

pub fn recipes<G: Ir>() -> [(&'static str, Recipe<G>); 2] {
    [("", State::dag), ("mixed_", State::mixed)]
}

pub fn run<G: Ir>(bench: &Bench) {
    for (prefix, recipe) in recipes::<G>() {
        bench.bytes(
            &format!("{prefix}bytes_per_node"),
            SIZES[1],
            State::new(SIZES[1]),
            |it| recipe(it, SIZES[1]),
            State::shape,
        );
        for n in SIZES {
            bench.row(
                &format!("{prefix}build"),
                (n, n),
                || State::new(n),
                |it| recipe(it, n),
                State::shape,
            );
            reads(bench, prefix, n, &State::made(n, recipe));
        }
    }
    for n in SIZES {
        let rewire = |State { graph, handles }: &mut State<G>| {
            let mut random = Random::new();
            (K..n).for_each(|index| graph.set_x(handles[index], handles[random.near(index)]));
        };
        bench.row(
            "rewire",
            (n, n - K),
            || State::made(n, State::dag),
            rewire,
            State::shape,
        );
        bench.row(
            "delete_all",
            (n, n),
            || State::<G>::made(n, State::dag),
            |it| remove_backwards(it, n),
            State::shape,
        );
    }
    for n in HUB_SIZES {
        let hub = || State::<G>::made(n, State::hub);
        bench.row(
            "hub_replace",
            (n, n),
            hub,
            |it| it.graph.replace_uses(it.handles[n], it.handles[n + 1]),
            State::shape,
        );
        bench.row(
            "hub_delete_reverse",
            (n, n),
            hub,
            |it| remove_backwards(it, n),
            State::shape,
        );
        let shuffled = || {
            let (mut state, mut random) = (hub(), Random::new());
            (1..n)
                .rev()
                .for_each(|index| state.handles.swap(index, random.below(index + 1)));
            state
        };
        bench.row(
            "hub_delete_shuffled",
            (n, n),
            shuffled,
            |it| {
                it.handles[..n]
                    .iter()
                    .for_each(|&node| it.graph.remove(node))
            },
            State::shape,
        );
    }
}

fn remove_backwards<G: Ir>(state: &mut State<G>, n: usize) {
    state.handles[..n]
        .iter()
        .rev()
        .for_each(|&node| state.graph.remove(node));
}

fn reads<G: Ir>(bench: &Bench, prefix: &str, n: usize, state: &State<G>) {
    let (graph, sizes) = (&state.graph, (n, state.edges()));
    bench.query(
        &format!("{prefix}inputs_iter {prefix}inputs_visitor"),
        sizes,
        || graph.sum_of_inputs(),
    );
    bench.query(&format!("{prefix}inputs_deref"), sizes, || {
        graph.sum_of_input_use_counts()
    });
    bench.query(&format!("{prefix}usages"), sizes, || graph.sum_of_users());
    if graph.duplicate().is_some() {
        let copy =
            |it: &mut State<G>| it.graph = graph.duplicate().expect("it could be copied before");
        bench.row(
            &format!("{prefix}copy"),
            (n, n),
            || State::new(0),
            copy,
            State::shape,
        );
    }
    if !prefix.is_empty() {
        bench.query("mixed_typed_iter", (n, calls_in_mixed(n)), || {
            graph.sum_of_calls()
        });
    }
}

fn calls_in_mixed(n: usize) -> usize {
    let mut random = Random::new();
    let mut is_call = || {
        let kind = random.next() & 7;
        let draws = [2, 2, 2, 2, 2, 0, 1, 1][kind as usize]
            + if kind == 5 { 1 + random.below(6) } else { 0 };
        (0..draws).for_each(|_| _ = random.next());
        kind == 5
    };
    (K..n).filter(|_| is_call()).count()
}
