//! `Liveness` and `Registers`. The random test calls the first two functions.

use std::collections::BTreeSet;

use node_runtime::flow::{BlockId, Dataflow, FlowDirection};
use node_runtime::prelude::*;
use node_runtime::ssa::{Body, Liveness, Registers};

use crate::ir::{Block, Style, block_named, constant_of};
use crate::lower::build;
use crate::machine::follow;
use crate::print::is_value;

/// Liveness as a textbook has it.
struct Live<'a> {
    graph: &'a Graph,
    body: &'a Body<Block>,
}

impl Dataflow for Live<'_> {
    type Fact = BTreeSet<NodeId>;
    const DIRECTION: FlowDirection = FlowDirection::Backward;

    fn bottom(&self) -> Self::Fact {
        BTreeSet::new()
    }

    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact) -> bool {
        let before = fact.len();
        fact.extend(other);
        fact.len() > before
    }

    fn transfer(&self, block: BlockId, live: &mut Self::Fact) {
        let graph = self.graph;
        let node = self.body.node(block);
        for index in 0..self.body.edges(block).len() {
            live.extend(follow(graph, node, index).1);
        }
        for &instruction in graph[node].code.iter().rev() {
            live.remove(&instruction);
            live.extend(graph.inputs(instruction));
        }
        live.retain(|it| constant_of(graph, *it).is_none() && !graph[node].parameters.contains(it));
    }
}

pub fn compare_liveness(graph: &Graph, body: &Body<Block>) {
    let liveness = Liveness::new(graph, body);
    let solution = body.cfg().solve(&Live { graph, body });
    for block in body.cfg().blocks() {
        assert!(liveness.live_in(block).eq(solution.at_start(block).clone()));
        assert!(liveness.live_out(block).eq(solution.at_end(block).clone()));
    }
}

/// Gives some values a second kind, and checks what can be seen without a run.
pub fn assign_two_kinds(graph: &Graph, body: &Body<Block>) -> Registers<bool> {
    let kind_of = |node: NodeId| is_value(graph, node).then_some(node.index().is_multiple_of(5));
    let registers = Registers::assign(graph, body, kind_of);
    for block in body.cfg().blocks() {
        for node in graph.children(body.node(block)) {
            let kind = registers.get(node).map(|it| registers.kinds()[it]);
            assert_eq!(kind, kind_of(node));
        }
    }
    for (position, &parameter) in body.parameters(body.cfg().entry()).iter().enumerate() {
        assert_eq!(registers.get(parameter), Some(position));
    }
    registers
}

fn assign(style: Style, graph: &Graph) -> Registers<()> {
    let body = Body::read(&style, graph, &mut Context::new()).unwrap();
    Registers::assign(graph, &body, |node| is_value(graph, node).then_some(()))
}

#[test]
fn a_result_takes_the_register_of_an_operand_that_dies() {
    let text = "entry: x = add a b; y = mul x x; z = sub y b; return z";
    let graph = build(Style::Phis, text);
    assert_eq!(assign(Style::Phis, &graph).kinds().len(), 2);
}

#[test]
fn a_counter_stays_in_one_register_unless_its_old_value_lives_on() {
    for style in Style::BOTH {
        for (result, is_shared) in [("a", true), ("old", false)] {
            let text = format!(
                "entry: goto loop
                 loop: old = a; a = add a 1; switch b loop exit
                 exit: return {result}"
            );
            let graph = build(style, &text);
            let registers = assign(style, &graph);
            let Block {
                parameters, code, ..
            } = &graph[block_named(&graph, "loop")];
            assert_eq!(registers.get(parameters[0]), Some(0));
            assert_eq!(registers.get(code[0]) == Some(0), is_shared);
        }
    }
}

#[test]
#[should_panic(expected = "the edge is not of this body")]
fn a_body_gives_no_arguments_for_an_edge_that_it_lacks() {
    let style = Style::Phis;
    let text = "entry: goto loop
                loop: a = add a 1; switch b loop exit
                exit: return a";
    let body = Body::read(&style, &build(style, text), &mut Context::new()).unwrap();
    let mut edge = body.edges(body.cfg().entry()).next().unwrap();
    edge.index = 1;
    body.arguments(edge);
}
