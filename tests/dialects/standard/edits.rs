//! The edits that a pass of one's own shares with the ready ones.

use arith_dialect::{Add, Int};
use insta::assert_snapshot;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, Body, Standard, edit};

use crate::parse;

const DIAMOND: &str = "function @f(%c: Bool, %x: Int) -> Int {
  branch %c, ^left, ^right
^left:
  jump ^join(int(1), %x)
^right:
  jump ^join(int(2), %x)
^join(%y: Int, %unused: Int):
  %dead = add %unused, %unused
  %z = add %x, %y
  return %z
}";

#[test]
fn a_pass_can_do_what_the_ready_ones_do() -> PhaseResult {
    let mut module = parse(DIAMOND);
    let graph = module.function_mut("f").unwrap();
    let cx = &mut Context::new();
    let blocks: Vec<Id<ssa::Block>> = graph.nodes_of().collect();
    let sums: Vec<Id<Add>> = graph.nodes_of().collect();
    let seven = graph.unique(Int(7))?.into();

    edit::remove(&Standard, graph, &[graph[sums[0]].x, sums[0].into()])?;
    let x = graph[sums[1]].x;
    let value_from = |source| if source == blocks[1] { seven } else { x };
    let added = edit::add_parameter(&Standard, graph, blocks[3], x, value_from)?;
    graph.set(sums[1], Add::X, added)?;
    edit::split_before(&Standard, graph, graph.next_sibling(sums[1]).unwrap())?;

    let body = Body::read(&Standard, graph, cx)?;
    let otherwise = body.edges(body.cfg().entry()).last().unwrap();
    let mut rewiring = edit::Rewiring::new();
    rewiring.redirect(&body, otherwise, blocks[3], vec![x, x]);
    rewiring.apply(&Standard, graph)?;
    edit::remove_unreachable(&Standard, graph, cx)?;

    module.verify()?;
    assert_snapshot!(module.to_string());
    Ok(())
}

#[test]
fn a_refused_edit_changes_nothing() -> PhaseResult {
    let mut module = parse(DIAMOND);
    let graph = module.function_mut("f").unwrap();
    let version = graph.version();
    let blocks: Vec<Id<ssa::Block>> = graph.nodes_of().collect();
    let sum = graph.nodes_of::<Add>().next_back().unwrap();
    let Add { x, y } = graph[sum];
    let end = graph.next_sibling(sum).unwrap();
    for value in [x, y, end] {
        assert!(edit::remove(&Standard, graph, &[value]).is_err());
    }
    assert!(edit::add_parameter(&Standard, graph, blocks[0], x, |_| x).is_err());
    assert!(edit::split_before(&Standard, graph, y).is_err());

    let body = Body::read(&Standard, graph, &mut Context::new())?;
    let edge = body.edges(body.cfg().entry()).next().unwrap();
    let mut rewiring = edit::Rewiring::new();
    rewiring.redirect(&body, edge, blocks[3], vec![x]);
    assert!(rewiring.apply(&Standard, graph).is_err());
    assert_eq!(graph.version(), version);
    Ok(())
}
