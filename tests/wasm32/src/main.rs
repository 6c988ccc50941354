//! A small pipeline for a target with no clock and no output. A failed assertion traps.

use std::time::Duration;

use node_runtime::prelude::*;
use node_runtime::{DeadCode, Pipeline, Rewriter, registry};

#[derive(Node)]
#[node(value_number)]
struct Const(i64);

#[derive(Node)]
#[node(value_number)]
struct Add(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
struct Return(#[input] NodeId);

fn fold(graph: &mut Graph, id: Id<Add>) -> PhaseResult {
    let Add(x, y) = graph[id];
    if let (Some(Const(x)), Some(Const(y))) = (graph.get(x), graph.get(y)) {
        graph.morph(id, Const(x + y))?;
    }
    Ok(())
}

fn main() -> PhaseResult {
    let mut graph = Graph::new();
    let half = graph.add(Const(21))?.into();
    let sum = graph.add(Add(half, half))?.into();
    let end = graph.add(Return(sum))?;

    let mut pipeline = Pipeline::new("Optimize")
        .then(Rewriter::new("Fold").rule("fold", fold))
        .then(DeadCode::new().keep(end));
    let mut cx = Context::new().verify_each(true);
    cx.run(&mut pipeline, &mut graph)?;
    assert!(matches!(graph.get(graph[end].0), Some(Const(42))));

    let stats = cx.finish()?.phases[0].stats;
    assert_eq!(stats.nodes_removed, 1);
    assert_eq!(stats.time, Duration::ZERO);
    assert_eq!(registry::classes().len(), 3);
    Ok(())
}
