//! Analyses of control flow outlive edits of inputs and data, and no edit of the control flow.

mod common;

use std::sync::Arc;

use node_runtime::flow::Cfg;
use node_runtime::prelude::*;
use node_runtime::{ControlAnalysis, Edges, ErrorKind, Sequence, Spot};
use proptest::prelude::*;

#[derive(Node, Default)]
struct Block(#[child] Sequence<NodeId>);

#[derive(Node)]
struct VecBlock(#[child] Vec<NodeId>);

#[derive(Node)]
struct Op(#[input] Vec<NodeId>, u32);

#[derive(Edges)]
struct Target(#[successor] NodeId, #[input] Vec<NodeId>);

#[derive(Node)]
struct Branch(#[edges] Vec<Target>);

fn op(graph: &mut Graph) -> NodeId {
    graph.add(Op(vec![], 0)).unwrap().into()
}

fn branch(graph: &mut Graph, blocks: &[NodeId]) -> Id<Branch> {
    let targets = blocks.iter().map(|&block| Target(block, vec![]));
    graph.add(Branch(targets.collect())).unwrap()
}

/// An entry that leads to a block, which leads to itself.
struct Function {
    graph: Graph,
    entry: NodeId,
    body: Id<Block>,
    enter: Id<Branch>,
    again: Id<Branch>,
}

fn endless_loop() -> Function {
    let mut graph = Graph::new();
    let body = graph.add(Block::default()).unwrap();
    let again = branch(&mut graph, &[body.into()]);
    graph.push(body, Block::_0, again).unwrap();
    let enter = branch(&mut graph, &[body.into()]);
    let entry = graph.add(VecBlock(vec![enter.into()])).unwrap().into();
    Function {
        graph,
        entry,
        body,
        enter,
        again,
    }
}

#[test]
fn a_cfg_outlives_edits_of_instructions_inputs_and_data() -> PhaseResult {
    let mut function = endless_loop();
    let graph = &mut function.graph;
    let mut cx = Context::new();
    let cfg = cx.cfg(function.entry, graph)?;

    for anchor in [function.enter, function.again] {
        let value = op(graph);
        graph.insert_before(anchor, value)?;
        graph.update(anchor, |branch| branch.0[0].1.push(value))?;
        let other = graph.add(Op(vec![], 1))?;
        graph.replace(value, other)?;
        graph.update(other, |op| op.1 = 2)?;
        graph.update(anchor, |branch| branch.0[0].1.clear())?;
        graph.remove_subtree(other)?;
    }
    let undone = graph.transaction(|graph| {
        graph.remove_subtree(function.enter)?;
        graph.remove(function.body).and(graph.remove(function.body))
    });
    assert!(undone.is_err());
    assert!(Arc::ptr_eq(&cfg, &cx.cfg(function.entry, graph)?));
    Ok(())
}

#[derive(Clone, PartialEq)]
struct LoopDepth {
    entry: NodeId,
    block: NodeId,
}

impl ControlAnalysis for LoopDepth {
    type Output = usize;

    fn compute(&self, graph: &Graph, cx: &mut Context) -> PhaseResult<usize> {
        let cfg = cx.cfg(self.entry, graph)?;
        let block = cfg.block(&self.block).ok_or("unreachable")?;
        Ok(cfg.loops().depth(block))
    }
}

#[test]
fn an_analysis_of_ones_own_is_kept_for_each_request_until_a_branch_changes() -> PhaseResult {
    let mut function = endless_loop();
    let graph = &mut function.graph;
    let entry = function.entry;
    let [of_entry, of_body] = [entry, function.body.into()].map(|block| LoopDepth { entry, block });
    let mut cx = Context::new();
    let depth = cx.control_analysis(&of_body, graph)?;
    assert_eq!((*depth, *cx.control_analysis(&of_entry, graph)?), (1, 0));

    op(graph);
    assert!(Arc::ptr_eq(&depth, &cx.control_analysis(&of_body, graph)?));
    graph.remove_subtree(function.again)?;
    assert_eq!(*cx.control_analysis(&of_body, graph)?, 0);
    Ok(())
}

#[test]
fn a_dead_entry_is_an_error_even_if_its_cfg_was_kept() -> PhaseResult {
    let mut graph = Graph::new();
    let entry = graph.add(Block::default())?;
    let mut cx = Context::new();
    cx.cfg(entry, &graph)?;
    graph.remove(entry)?;
    let error = cx.cfg(entry, &graph).unwrap_err();
    let kind = error.downcast_ref().map(node_runtime::Error::kind);
    assert_eq!(kind, Some(ErrorKind::DeadNode));
    Ok(())
}

fn edges_of(cfg: &Cfg) -> Vec<(NodeId, Vec<NodeId>)> {
    let labels_after = |block| cfg.successors(block).iter().map(|&next| *cfg.label(next));
    let edges = |block| (*cfg.label(block), labels_after(block).collect());
    cfg.blocks().map(edges).collect()
}

/// One edit of two nodes, which may well be refused.
fn edit(graph: &mut Graph, kind: u8, a: NodeId, b: NodeId) -> node_runtime::Result<()> {
    match kind {
        0 => graph.move_to(a, Spot::before(b)),
        1 => graph.supersede(a, b),
        2 => graph.remove_subtree(a),
        3 => graph.detach(a),
        4 => graph.morph(a, Op(vec![], 0)).map(drop),
        5 => graph.morph(a, Branch(vec![Target(b, vec![])])).map(drop),
        6 => graph.split_before(a, Block::default(), Block::_0).map(drop),
        7 => {
            let mut children: Vec<_> = graph.children(a).collect();
            children.reverse();
            match graph.downcast::<VecBlock>(a) {
                Some(block) => graph.update(block, |block| block.0 = children),
                None => graph.morph(a, VecBlock(children)).map(drop),
            }
        }
        _ => {
            let jump = branch(graph, &[b]);
            graph.insert_after(a, jump)
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn a_kept_cfg_is_never_stale(
        edits in prop::collection::vec((0..11u8, 0..99usize, 0..99usize, any::<bool>()), 1..40),
    ) {
        let Function { mut graph, entry, .. } = endless_loop();
        let mut cx = Context::new();
        let mut check = |graph: &Graph| {
            if graph.contains(entry) {
                let kept = cx.cfg(entry, graph).unwrap();
                assert_eq!(edges_of(&kept), edges_of(&Cfg::from_successors(graph, entry)));
            }
        };
        for (kind, a, b, is_kept) in edits {
            op(&mut graph);
            let nodes: Vec<_> = graph.nodes().collect();
            _ = graph.transaction(|graph| {
                _ = edit(graph, kind, nodes[a % nodes.len()], nodes[b % nodes.len()]);
                check(graph);
                if is_kept { Ok(()) } else { Err(()) }
            });
            check(&graph);
        }
    }
}
