//! The graph workloads, on derived classes.

use node_runtime::prelude::*;

use crate::harness::{Bench, Random};
use crate::recipes::{self, HUB_SIZES, Ir, K, SIZES, State};

#[interface]
pub trait Value {
    fn cost(&self) -> u64;
}

#[derive(Node)]
#[node(value_number, implements(Value), persist)]
pub struct Const {
    pub value: i64,
}

#[derive(Node)]
#[node(value_number, implements(Value), persist)]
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

macro_rules! costs {
    ($($class:ty => $cost:expr),*) => {$(
        impl Value for $class {
            fn cost(&self) -> u64 {
                $cost
            }
        }
    )*};
}

costs!(Const => 0, Add => 1, Call => 10, Step => 2);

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
            self.set(self.downcast(previous).unwrap(), Step::NEXT, step)
                .unwrap();
        }
        step.into()
    }

    #[inline]
    fn set_x(&mut self, add: NodeId, x: NodeId) {
        self.set(self.downcast(add).unwrap(), Add::X, x).unwrap();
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

    fn describe(&self, mut node: impl FnMut(usize, usize, Option<i64>, &[usize])) {
        for id in self.nodes() {
            let targets: Vec<_> = self
                .inputs(id)
                .chain(self.successors(id))
                .map(NodeId::index)
                .collect();
            node(
                id.index(),
                self.use_count(id),
                self.get::<Const>(id).map(|it| it.value),
                &targets,
            );
        }
    }
}

fn unique_dag(State { graph, handles }: &mut State<Graph>, n: usize) {
    let mut random = Random::new();
    handles.clear();
    handles.extend((0..K as i64).map(|value| NodeId::from(graph.unique(Const { value }).unwrap())));
    for index in K..n {
        let (x, y) = (handles[random.near(index)], handles[random.near(index)]);
        handles.push(graph.unique(Add { x, y }).unwrap().into());
    }
}

/// Keeps the field and index alive, so that finding them is paid for.
fn sum_of_positions(graph: &Graph) -> u64 {
    let (mut sum, mut places) = (0, 0);
    for id in graph.nodes() {
        for edge in graph.input_edges(id) {
            sum += edge.target.index() as u64;
            places += edge.field.index() + edge.index;
        }
    }
    std::hint::black_box(places);
    sum
}

pub fn run(bench: &Bench) {
    recipes::run::<Graph>(bench);
    // There is one level of verification, the full one.
    let verify = |prefix: &str, n, state: &State<Graph>| {
        let names = format!("{prefix}verify_default {prefix}verify_edges");
        bench.row(
            &names,
            (n, state.graph.len()),
            || (),
            |()| state.graph.verify().unwrap(),
            |()| state.shape(),
        );
    };
    for n in SIZES {
        for (prefix, recipe) in recipes::recipes() {
            let state = State::made(n, recipe);
            bench.query(
                &format!("{prefix}inputs_positions"),
                (n, state.edges()),
                || sum_of_positions(&state.graph),
            );
        }
        verify("mixed_", n, &State::made(n, State::mixed));
        bench.row(
            "unique_miss",
            (n, n),
            || State::new(n),
            |it| unique_dag(it, n),
            State::shape,
        );
        bench.row(
            "unique_hit",
            (n, n),
            || State::made(n, unique_dag),
            |it| unique_dag(it, n),
            State::shape,
        );
        let constants = |state: &mut State<Graph>| {
            let mut random = Random::new();
            (0..n).for_each(|_| {
                _ = state
                    .graph
                    .unique(Const {
                        value: random.below(n / 2) as i64,
                    })
                    .unwrap()
            });
        };
        bench.row(
            "unique_const",
            (n, n),
            || State::new(0),
            constants,
            State::shape,
        );
    }
    for n in HUB_SIZES {
        let dense = |State { graph, handles }: &mut State<Graph>| {
            let mut random = Random::new();
            (0..n).for_each(|_| {
                _ = graph
                    .unique(Add {
                        x: handles[random.below(K)],
                        y: handles[random.below(K)],
                    })
                    .unwrap()
            });
        };
        bench.row(
            "unique_dense",
            (n, n),
            || State::made(K, unique_dag),
            dense,
            State::shape,
        );
    }
    for n in [2_000].into_iter().chain(HUB_SIZES) {
        verify("hub_", n, &State::made(n, State::hub));
    }
}
