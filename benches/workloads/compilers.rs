//! What real compilers do, beyond workloads.md. A checksum here only shows that the work was done.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::Mutex;
use std::time::Instant;

use node_runtime::flow::{Cfg, ControlFlow, Scheduler};
use node_runtime::prelude::*;
use node_runtime::{ClassMap, NodeClass, Rewriter, persist};

use crate::graphs::{Add, Const, Value};
use crate::harness::{Bench, Random};
use crate::recipes::{SIZES, State};

#[derive(Node)]
#[node(value_number)]
struct Op<const CODE: u8>(#[input] NodeId, #[input] NodeId);

type Maker = fn(&mut Graph, NodeId, NodeId) -> NodeId;

macro_rules! forty {
    ($($code:literal)*) => {
        const MAKERS: [Maker; 40] = [$(|graph, x, y| graph.unique(Op::<$code>(x, y)).unwrap().into()),*];
        const CLASSES: [fn() -> &'static NodeClass; 40] = [$(Op::<$code>::class),*];
    };
}

forty!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39);

/// Builds, walks, verifies and frees each graph.
fn small_graphs(count: usize) -> u64 {
    let (mut random, mut sum, mut ids) = (Random::new(), 0, Vec::new());
    for _ in 0..count {
        let mut graph = Graph::new();
        ids.clear();
        ids.extend((0..8).map(|value| NodeId::from(graph.unique(Const { value }).unwrap())));
        for index in 8..200 {
            let [x, y] = [(); 2].map(|()| ids[index - 1 - random.below(8)]);
            ids.push(MAKERS[random.below(40)](&mut graph, x, y));
        }
        graph.verify().unwrap();
        sum += graph.nodes().flat_map(|id| graph.users(id)).count() as u64;
    }
    sum
}

fn on_threads(threads: usize, work: impl Fn() -> u64 + Sync) -> u64 {
    let uncounted = || (alloc_count::IgnoreGuard::new(), work()).1;
    std::thread::scope(|scope| {
        (0..threads)
            .map(|_| scope.spawn(uncounted))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|it| it.join().unwrap())
            .sum()
    })
}

struct Empty;

#[phase]
impl Phase for Empty {
    fn run(&mut self, _: &mut Graph, _: &mut Context) -> PhaseResult {
        Ok(())
    }
}

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    if let (Some(x), Some(y)) = (
        graph.get::<Const>(graph[id].x),
        graph.get::<Const>(graph[id].y),
    ) {
        let sum = graph.unique(Const {
            value: x.value.wrapping_add(y.value),
        })?;
        graph.replace(id, sum)?;
    }
    Ok(())
}

#[derive(Node)]
struct Branch(#[input] NodeId, #[successor] Vec<NodeId>);

struct Flow;

impl ControlFlow for Flow {
    fn entry(&self, graph: &Graph) -> Option<NodeId> {
        graph.nodes_of::<Branch>().next().map(Into::into)
    }

    fn starts_block(&self, _: &Graph, _: NodeId) -> bool {
        true
    }
}

/// The successors of block `at` among `n`.
type Shape = fn(usize, usize) -> Vec<usize>;

const SHAPES: [(&str, Shape); 4] = [
    ("chain", |at, _| vec![at + 1]),
    ("ladder", |at, _| {
        [vec![at + 1, at + 2], vec![at + 2], vec![at + 1]][at % 3].clone()
    }),
    ("loop_nest", |at, n| {
        if at < n / 2 {
            vec![at + 1]
        } else {
            vec![n - 1 - at, at + 1]
        }
    }),
    ("switch", |at, n| {
        if at == 0 {
            (1..n - 1).collect()
        } else {
            vec![n]
        }
    }),
];

fn control_flow(bench: &Bench, name: &str, shape: Shape, n: usize) {
    let edges: Vec<Vec<_>> = (0..=n)
        .map(|at| {
            if at == n {
                vec![]
            } else {
                shape(at, n).into_iter().map(|to| to.min(n)).collect()
            }
        })
        .collect();
    bench.query(&format!("dominators_{name}"), (n, n), || {
        let cfg = Cfg::new(0, |&at: &usize| edges[at].iter().copied());
        cfg.blocks()
            .map(|it| {
                cfg.dominators().depth(it) + cfg.post_dominators().depth(it) + cfg.loops().depth(it)
            })
            .sum::<usize>() as u64
    });

    // Each block tests a value of its own, made from one that all share.
    let mut graph = Graph::new();
    let shared = graph.add(Const { value: 1 }).unwrap().into();
    let mut block = |_| {
        graph
            .add(Add {
                x: shared,
                y: shared,
            })
            .and_then(|value| graph.add(Branch(value.into(), Vec::new())))
            .unwrap()
    };
    let blocks: Vec<_> = edges.iter().map(&mut block).collect();
    for (&from, targets) in blocks.iter().zip(&edges) {
        targets
            .iter()
            .for_each(|&to| graph.push(from, Branch::_1, blocks[to]).unwrap());
    }
    bench.query(&format!("schedule_{name}"), (n, n), || {
        Scheduler::new(Flow)
            .run(&graph)
            .unwrap()
            .cfg()
            .blocks()
            .len() as u64
    });
    let schedule = Scheduler::new(Flow).run(&graph).unwrap();
    bench.query(&format!("schedule_check_{name}"), (n, n), || {
        schedule.check(&graph, &Flow).map(|()| 1).unwrap()
    });
}

fn whole_graphs(bench: &Bench, n: usize) {
    let (graph, classes) = (
        State::<Graph>::made(n, State::mixed).graph,
        ClassMap::from_registry(),
    );
    bench.query("interface_dispatch", (n, n), || {
        graph
            .nodes()
            .filter_map(|id| graph.get::<dyn Value>(id))
            .map(Value::cost)
            .sum()
    });
    let rewrite = |graph: &mut Graph| {
        _ = Context::new()
            .run(&mut Rewriter::new("Fold").rule("fold", fold), graph)
            .unwrap()
    };
    bench.row(
        "rewrite",
        (n, n),
        || graph.clone(),
        rewrite,
        |graph| graph.len() as u64,
    );

    let roots: Vec<_> = graph
        .nodes()
        .filter(|&id| graph.use_count(id) == 0)
        .collect();
    let (bytes, text) = (
        persist::to_bytes(&graph, &roots).unwrap(),
        persist::to_text(&graph, &roots).unwrap(),
    );
    bench.query("save_binary", (n, n), || {
        persist::to_bytes(&graph, &roots).unwrap().len() as u64
    });
    bench.query("load_binary", (n, n), || {
        persist::from_bytes(&bytes, &classes).unwrap().graph.len() as u64
    });
    bench.query("save_text", (n, n), || {
        persist::to_text(&graph, &roots).unwrap().len() as u64
    });
    bench.query("load_text", (n, n), || {
        persist::from_text(&text, &classes).unwrap().graph.len() as u64
    });
}

pub fn run(bench: &Bench) {
    for (name, threads) in [
        ("small_graphs_one_thread", 1),
        ("small_graphs_two_threads", 2),
    ] {
        bench.query(name, (10_000, 10_000 * 200), || {
            on_threads(threads, || small_graphs(10_000 / threads))
        });
    }
    SIZES.into_iter().for_each(|n| whole_graphs(bench, n));
    for (name, shape) in SHAPES {
        [10_000, 100_000, 1_000_000]
            .into_iter()
            .for_each(|n| control_flow(bench, name, shape, n));
    }

    const RUNS: usize = 100_000;
    let phases = |(cx, graph): &mut (Context, Graph)| {
        (0..RUNS).for_each(|_| _ = cx.run(&mut Empty, graph).unwrap())
    };
    bench.row(
        "empty_phase",
        (RUNS, RUNS),
        Default::default,
        phases,
        |(cx, _)| cx.report().phases[0].stats.runs,
    );
    bench.query("two_clock_readings", (RUNS, RUNS), || {
        (0..RUNS)
            .map(|_| black_box((Instant::now(), Instant::now())))
            .fold(0, |runs, _| runs + 1)
    });

    // Two threads, each asking two maps in turn.
    let classes = CLASSES.map(|class| class());
    let ask = |id: &(dyn Fn(usize, &'static NodeClass) -> usize + Sync)| {
        on_threads(2, || {
            (0..10 * RUNS)
                .map(|i| id(i % 2, classes[i / 2 % 40]) as u64)
                .sum()
        })
    };
    let maps = [(); 2].map(|()| ClassMap::from_iter(classes));
    bench.query("class_map_two_threads", (40, 10 * RUNS), || {
        ask(&|map, class| maps[map].insert(class))
    });
    let maps =
        [(); 2].map(|()| Mutex::new(classes.into_iter().zip(0..).collect::<HashMap<_, usize>>()));
    bench.query("mutex_hash_map_two_threads", (40, 10 * RUNS), || {
        ask(&|map, class| maps[map].lock().unwrap()[class])
    });
}
