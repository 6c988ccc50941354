//! A graph as text that is the same in both styles: a phi shows as a parameter.
//!
//! Blocks are in reverse postorder, unreachable ones last. Values are numbered as they are defined.

use node_runtime::flow::Cfg;
use node_runtime::ssa::Ir;
use node_runtime::{NodeMap, prelude::*};

use crate::ir::*;
use crate::machine::follow;

#[track_caller]
pub fn assert_prints(style: Style, graph: &Graph, expected: &str) {
    let lines: Vec<_> = expected.trim().lines().map(str::trim).collect();
    let printed = print(style, graph);
    assert!(printed == lines.join("\n"), "{style:?} gave\n{printed}");
}

pub fn print(style: Style, graph: &Graph) -> String {
    let entry = style.entry(graph).unwrap();
    let cfg = Cfg::with_blocks(entry, graph.nodes_of(), |&block| {
        let targets = graph.successors(*graph[block].code.last().unwrap());
        targets.map(|target| graph.downcast(target).unwrap())
    });
    let blocks: Vec<_> = cfg.blocks().map(|block| *cfg.label(block)).collect();
    let printer = Printer {
        graph,
        entry,
        names: names(graph, &blocks),
    };
    let lines: Vec<_> = blocks.iter().map(|&block| printer.block(block)).collect();
    lines.join("\n")
}

/// Whether the node is a parameter, or an instruction with a result.
pub fn is_value(graph: &Graph, node: NodeId) -> bool {
    graph.get::<Store>(node).is_none()
        && graph.get::<Print>(node).is_none()
        && graph.get::<Return>(node).is_none()
        && choice_of(graph, node).is_none()
}

fn names(graph: &Graph, blocks: &[Id<Block>]) -> NodeMap<String> {
    let mut names = NodeMap::new();
    for (&parameter, name) in graph[blocks[0]].parameters.iter().zip(["a", "b"]) {
        names.insert(parameter, name.to_owned());
    }
    let mut values: Vec<_> = blocks.iter().flat_map(|&it| graph.children(it)).collect();
    values.retain(|&node| is_value(graph, node) && !names.contains_key(node));
    for (number, value) in values.into_iter().enumerate() {
        names.insert(value, format!("v{number}"));
    }
    let mut new_count = 0;
    for &block in blocks {
        let mut label = graph[block].label.clone();
        if label.is_empty() {
            label = format!("new{new_count}");
            new_count += 1;
        }
        names.insert(block, label);
    }
    for constant in graph.nodes_of::<Const>() {
        names.insert(constant, graph[constant].0.to_string());
    }
    names
}

struct Printer<'a> {
    graph: &'a Graph,
    entry: Id<Block>,
    names: NodeMap<String>,
}

impl Printer<'_> {
    fn list(&self, values: impl IntoIterator<Item = NodeId>) -> String {
        let names: Vec<_> = values.into_iter().map(|it| &*self.names[it]).collect();
        names.join(" ")
    }

    fn label_with(&self, block: Id<Block>, values: &[NodeId]) -> String {
        let label = &self.names[block];
        if values.is_empty() || block == self.entry {
            return label.clone();
        }
        format!("{label}({})", self.list(values.iter().copied()))
    }

    fn block(&self, block: Id<Block>) -> String {
        let Block {
            parameters, code, ..
        } = &self.graph[block];
        let code: Vec<_> = code.iter().map(|&it| self.instruction(block, it)).collect();
        format!(
            "{}: {}",
            self.label_with(block, parameters),
            code.join("; ")
        )
    }

    fn instruction(&self, block: Id<Block>, node: NodeId) -> String {
        let graph = self.graph;
        if let Some(choice) = choice_of(graph, node) {
            let mut words = vec![match choice.on {
                None => "goto".to_owned(),
                Some(on) if choice.stores => format!("signal {}", self.names[on]),
                Some(on) => format!("switch {}", self.names[on]),
            }];
            for index in 0..graph.successors(node).count() {
                let (target, arguments) = follow(graph, block, index);
                words.push(self.label_with(target, &arguments));
            }
            return words.join(" ");
        }
        let verb = if let Some((operator, ..)) = binary_of(graph, node) {
            format!("{operator:?}")
        } else if let Some(Call { callee, .. }) = graph.get(node) {
            format!("call {callee}")
        } else {
            graph.class_of(node).name().to_owned()
        };
        let text = format!("{} {}", verb.to_lowercase(), self.list(graph.inputs(node)));
        match self.names.get(node) {
            Some(name) => format!("{name} = {}", text.trim_end()),
            None => text,
        }
    }
}
