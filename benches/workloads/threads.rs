//! Work on several threads: many small graphs, and a shared map of classes.

use std::collections::HashMap;
use std::sync::Mutex;

use node_runtime::prelude::*;
use node_runtime::{ClassMap, NodeClass};

use crate::graphs::Const;
use crate::harness::{Bench, Random};

const CLASS_COUNT: usize = 40;

const GRAPHS: usize = 10_000;
const NODES_PER_GRAPH: usize = 200;
/// A graph starts with this many constants, and an operand is at most this far back.
const WINDOW: usize = 8;

const LOOKUPS_PER_THREAD: usize = 1_000_000;

/// Each code makes another class.
#[derive(Node)]
#[node(pure)]
struct Op<const CODE: u8>(#[input] NodeId, #[input] NodeId);

fn add_op<const CODE: u8>(graph: &mut Graph, x: NodeId, y: NodeId) -> NodeId {
    graph.unique(Op::<CODE>(x, y)).unwrap().into()
}

macro_rules! op_classes {
    ($($code:literal)*) => {
        const ADD_OP: [fn(&mut Graph, NodeId, NodeId) -> NodeId; CLASS_COUNT] =
            [$(add_op::<$code>),*];
        const OP_CLASS: [fn() -> &'static NodeClass; CLASS_COUNT] = [$(Op::<$code>::class),*];
    };
}

op_classes! {
     0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19
    20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
}

/// Does the work once on each thread, and sums the results.
fn on_threads(count: usize, work: impl Fn() -> u64 + Sync) -> u64 {
    let uncounted_work = || {
        let _uncounted = alloc_count::IgnoreGuard::new();
        work()
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(uncounted_work)).collect();
        let results = threads.into_iter().map(|thread| thread.join().unwrap());
        results.sum()
    })
}

pub fn small_graphs(bench: &Bench) {
    let row = |name| bench.row(name, GRAPHS).per(GRAPHS * NODES_PER_GRAPH);
    let renew = |graph: &mut Graph| *graph = Graph::new();
    row("small_graphs_each_new").query(|| use_small_graphs(GRAPHS, renew));
    row("small_graphs_one_thread").query(|| use_small_graphs(GRAPHS, Graph::clear));
    let half = || use_small_graphs(GRAPHS / 2, Graph::clear);
    row("small_graphs_two_threads").query(|| on_threads(2, half));
}

/// Builds, verifies, walks and empties each graph. Returns the number of uses.
fn use_small_graphs(count: usize, empty: fn(&mut Graph)) -> u64 {
    let mut random = Random::new();
    let mut ids: Vec<NodeId> = Vec::new();
    let mut uses = 0;
    let mut graph = Graph::new();
    for _ in 0..count {
        ids.clear();
        for value in 0..WINDOW as i64 {
            ids.push(graph.unique(Const { value }).unwrap().into());
        }
        for index in WINDOW..NODES_PER_GRAPH {
            let x = ids[index - 1 - random.below(WINDOW)];
            let y = ids[index - 1 - random.below(WINDOW)];
            let add_op = ADD_OP[random.below(CLASS_COUNT)];
            ids.push(add_op(&mut graph, x, y));
        }
        graph.verify().unwrap();
        uses += graph.nodes().flat_map(|id| graph.users(id)).count() as u64;
        empty(&mut graph);
    }
    uses
}

/// Two threads, each asking two maps in turn for the ids of classes that both maps have.
pub fn class_maps(bench: &Bench) {
    let classes = OP_CLASS.map(|class| class());
    let row = |name| bench.row(name, CLASS_COUNT).per(LOOKUPS_PER_THREAD);

    let ours = || ClassMap::from_iter(classes);
    let maps = [ours(), ours()];
    let look_up = |map: usize, class| maps[map].insert(class);
    row("class_map_two_threads").query(|| on_threads(2, || sum_of_ids(&classes, &look_up)));

    let locked = || Mutex::new(classes.into_iter().zip(0..).collect::<HashMap<_, usize>>());
    let maps = [locked(), locked()];
    let look_up = |map: usize, class| maps[map].lock().unwrap()[class];
    row("mutex_hash_map_two_threads").query(|| on_threads(2, || sum_of_ids(&classes, &look_up)));
}

/// `look_up` takes the index of a map and a class.
fn sum_of_ids(
    classes: &[&'static NodeClass; CLASS_COUNT],
    look_up: &dyn Fn(usize, &'static NodeClass) -> usize,
) -> u64 {
    let mut sum = 0;
    for turn in 0..LOOKUPS_PER_THREAD {
        let map = turn % 2;
        let class = classes[turn / 2 % CLASS_COUNT];
        sum += look_up(map, class) as u64;
    }
    sum
}
