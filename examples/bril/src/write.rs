//! From SSA form back to Bril. A register is the variable `v3`, and a block the label `b3`.

use node_runtime::prelude::*;
use node_runtime::ssa::{self, ListedEnd, ListedStep, Listing, Standard};
use serde_json::{Value, json};

use crate::ir::{self, Ty};
use crate::json::Function;

/// Gives `function` the body that `graph` has.
pub fn write(graph: &Graph, function: &mut Function) -> PhaseResult {
    let listing = &Listing::new(&Standard, graph, &mut Context::new())?;
    for (register, argument) in function.args.iter_mut().enumerate() {
        argument.name = variable(register);
    }
    let writer = Writer { graph, listing };
    let items = &mut function.instrs;
    items.clear();
    for (number, block) in listing.blocks().iter().enumerate() {
        items.push(json!({ "label": label(number) }));
        for &step in &block.steps {
            writer.step(step, items);
        }
        match &block.end {
            ListedEnd::FallThrough => {}
            ListedEnd::Jump(to) => items.push(json!({ "op": "jmp", "labels": [label(*to)] })),
            ListedEnd::Terminator { node, targets } => {
                items.push(writer.terminator(*node, targets))
            }
        }
    }
    items.pop_if(|last| *last == json!({ "op": "ret", "args": [] }));
    Ok(())
}

fn variable(register: usize) -> String {
    format!("v{register}")
}

fn label(block: usize) -> String {
    format!("b{block}")
}

struct Writer<'a> {
    graph: &'a Graph,
    listing: &'a Listing,
}

impl Writer<'_> {
    fn step(&self, step: ListedStep, items: &mut Vec<Value>) {
        match step {
            ListedStep::Instruction(node) => items.push(self.instruction(node)),
            ListedStep::Copy { from, to } => {
                items.push(self.assign(to, json!({ "op": "id", "args": [variable(from)] })));
            }
            ListedStep::Constant { value, to } => match self.literal(value) {
                Some(value) => {
                    items.push(self.assign(to, json!({ "op": "const", "value": value })))
                }
                // Bril has no null pointer, but a freed one may be copied too.
                None => items.extend([
                    json!({ "op": "const", "dest": "one", "type": "int", "value": 1 }),
                    self.assign(to, json!({ "op": "alloc", "args": ["one"] })),
                    json!({ "op": "free", "args": [variable(to)] }),
                ]),
            },
        }
    }

    fn literal(&self, constant: NodeId) -> Option<Value> {
        let graph = self.graph;
        let int = || graph.get(constant).map(|&ir::Int(it)| json!(it));
        let boolean = || graph.get(constant).map(|&ir::Bool(it)| json!(it));
        let float = || graph.get(constant).map(|&ir::Float(it)| json!(it));
        let character = || graph.get(constant).map(|&ir::Char(it)| json!(it));
        int().or_else(boolean).or_else(float).or_else(character)
    }

    /// Each class has the name of its operation, and its inputs in the order of the arguments.
    fn instruction(&self, node: NodeId) -> Value {
        let graph = self.graph;
        let args = self.variables(graph.inputs(node));
        let item = match graph.get::<ssa::Call>(node) {
            Some(call) => json!({ "op": "call", "funcs": [call.callee], "args": args }),
            None => json!({ "op": graph.class_of(node).name(), "args": args }),
        };
        match self.listing.register(node) {
            Some(register) => self.assign(register, item),
            None => item,
        }
    }

    fn terminator(&self, node: NodeId, targets: &[usize]) -> Value {
        let Some(&ir::Branch { on, .. }) = self.graph.get(node) else {
            return json!({ "op": "ret", "args": self.variables(self.graph.inputs(node)) });
        };
        let labels: Vec<_> = targets.iter().map(|&target| label(target)).collect();
        json!({ "op": "br", "args": self.variables([on]), "labels": labels })
    }

    fn variables(&self, values: impl IntoIterator<Item = NodeId>) -> Vec<String> {
        let register = |value| self.listing.register(value).expect("an operand has one");
        values.into_iter().map(register).map(variable).collect()
    }

    fn assign(&self, register: usize, mut item: Value) -> Value {
        item["dest"] = json!(variable(register));
        item["type"] = json!(self.listing.register_types()[register].get::<Ty>());
        item
    }
}
