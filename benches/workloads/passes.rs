//! Passes over a whole graph, saving and loading it, and what running a phase costs in itself.

use std::hint::black_box;
use std::time::Instant;

use node_runtime::prelude::*;
use node_runtime::{ClassMap, Rewriter, persist};

use crate::graphs::{Add, Const, Value};
use crate::harness::Bench;
use crate::recipes::State;

const PHASE_RUNS: usize = 100_000;

pub fn whole_graph(bench: &Bench, n: usize) {
    let graph = State::<Graph>::made(n, State::mixed).graph;
    let row = |name| bench.row(name, n);
    row("interface_dispatch").query(|| total_cost(&graph));
    row("rewrite").time(|| graph.clone(), fold_constants, node_count);

    let classes = ClassMap::from_registry();
    let unused = graph.nodes().filter(|&id| graph.use_count(id) == 0);
    let roots: Vec<_> = unused.collect();
    let bytes = persist::to_bytes(&graph, &roots).unwrap();
    let text = persist::to_text(&graph, &roots).unwrap();
    row("save_binary").query(|| persist::to_bytes(&graph, &roots).unwrap().len() as u64);
    row("load_binary").query(|| node_count(&persist::from_bytes(&bytes, &classes).unwrap().graph));
    row("save_text").query(|| persist::to_text(&graph, &roots).unwrap().len() as u64);
    row("load_text").query(|| node_count(&persist::from_text(&text, &classes).unwrap().graph));
}

fn node_count(graph: &Graph) -> u64 {
    graph.len() as u64
}

fn total_cost(graph: &Graph) -> u64 {
    let values = graph.nodes().filter_map(|id| graph.get::<dyn Value>(id));
    values.map(Value::cost).sum()
}

fn fold_constants(graph: &mut Graph) {
    let mut rewriter = Rewriter::new("Fold").rule("fold", fold);
    Context::new().run(&mut rewriter, graph).unwrap();
}

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    let x = graph.get::<Const>(graph[id].x);
    let y = graph.get::<Const>(graph[id].y);
    if let (Some(x), Some(y)) = (x, y) {
        let value = x.value.wrapping_add(y.value);
        let sum = graph.unique(Const { value })?;
        graph.replace(id, sum)?;
    }
    Ok(())
}

struct Empty;

#[phase]
impl Phase for Empty {
    fn run(&mut self, _: &mut Graph, _: &mut Context) -> PhaseResult {
        Ok(())
    }
}

/// The cost of a run, beside that of the two clock readings which any timing needs.
pub fn empty_phase(bench: &Bench) {
    let set_up = || (Context::new(), Graph::new());
    let run_often = |(cx, graph): &mut (Context, Graph)| {
        for _ in 0..PHASE_RUNS {
            cx.run(&mut Empty, graph).unwrap();
        }
    };
    let counted_runs = |(cx, _): &(Context, Graph)| cx.report().phases[0].stats.runs;
    let row = |name| bench.row(name, PHASE_RUNS);
    row("empty_phase").time(set_up, run_often, counted_runs);

    row("two_clock_readings").query(|| {
        for _ in 0..PHASE_RUNS {
            black_box((Instant::now(), Instant::now()));
        }
        PHASE_RUNS as u64
    });
}
