//! An interpreter for a module that verifies. It knows the ready classes, and asks the others.

use std::fmt;

use node_runtime::ssa::{self, Block, Ir, Module};
use node_runtime::{AnyConstant, NodeMap, prelude::*};

use crate::scalar::{Bool, Int};

/// Calls and regions use the machine's own stack.
const MAX_DEPTH: usize = 200;

/// A `Bool` is 0 or 1, and a cell is its address.
pub type Outcome = Result<Vec<i64>, Stop>;

/// Why an instruction gives no values to the next.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Jump(Id<Block>, Vec<i64>),
    Yield(Vec<i64>),
    Return(Vec<i64>),
    Trap(&'static str),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the program stopped with {self:?}")
    }
}

impl std::error::Error for Stop {}

#[node_runtime::interface]
pub trait Run {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome;
}

#[derive(Default)]
pub struct Machine {
    pub cells: Vec<i64>,
    pub printed: Vec<i64>,
    /// How many instructions have run.
    pub steps: usize,
    depth: usize,
}

impl Machine {
    pub fn call(&mut self, module: &Module, name: &str, arguments: &[i64]) -> Outcome {
        let graph = module
            .function(name)
            .ok_or(Stop::Trap("no such function"))?;
        let entry = ssa::Standard
            .entry(graph)
            .ok_or(Stop::Trap("a function with no body"))?;
        let mut frame = Frame {
            machine: self,
            module,
            graph,
            results: NodeMap::new(),
        };
        match frame.run_region(entry, arguments.to_vec()) {
            Err(Stop::Return(values)) => Ok(values),
            other => other,
        }
    }
}

/// One call of a function.
pub struct Frame<'a> {
    pub machine: &'a mut Machine,
    module: &'a Module,
    graph: &'a Graph,
    results: NodeMap<Vec<i64>>,
}

impl Frame<'_> {
    pub fn get(&self, value: NodeId) -> i64 {
        match self.results.get(value) {
            Some(results) => results[0],
            None => number_of(AnyConstant::fold(self.graph, value, |_| None).expect("it floats")),
        }
    }

    pub fn get_all(&self, values: &[NodeId]) -> Vec<i64> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Gives what the region yields.
    pub fn run_region(&mut self, entry: Id<Block>, arguments: Vec<i64>) -> Outcome {
        if self.machine.depth == MAX_DEPTH {
            return Err(Stop::Trap("calls and regions nest too deep"));
        }
        self.machine.depth += 1;
        let mut stop = Stop::Jump(entry, arguments);
        while let Stop::Jump(block, arguments) = stop {
            stop = self.run_block(block, arguments);
        }
        self.machine.depth -= 1;
        match stop {
            Stop::Yield(values) => Ok(values),
            other => Err(other),
        }
    }

    fn run_block(&mut self, block: Id<Block>, arguments: Vec<i64>) -> Stop {
        let Block { parameters, code } = &self.graph[block];
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            self.results.insert(parameter, vec![argument]);
        }
        for instruction in code.iter() {
            self.machine.steps += 1;
            match self.run_instruction(instruction) {
                Ok(results) => self.results.insert(instruction, results),
                Err(stop) => return stop,
            };
        }
        Stop::Trap("a block with no terminator")
    }

    fn run_instruction(&mut self, id: NodeId) -> Outcome {
        let graph = self.graph;
        if let Some(instruction) = graph.get::<dyn Run>(id) {
            instruction.run(self)
        } else if let Some(ssa::Jump { target }) = graph.get(id) {
            Err(Stop::Jump(target.block, self.get_all(&target.arguments)))
        } else if let Some(ssa::Yield { values }) = graph.get(id) {
            Err(Stop::Yield(self.get_all(values)))
        } else if let Some(ssa::Return { values }) = graph.get(id) {
            Err(Stop::Return(self.get_all(values)))
        } else if let Some(&ssa::Pick { of, index }) = graph.get(id) {
            Ok(vec![self.results[of][index as usize]])
        } else if let Some(ssa::Call {
            callee, arguments, ..
        }) = graph.get(id)
        {
            let arguments = self.get_all(arguments);
            self.machine.call(self.module, callee, &arguments)
        } else {
            let folded =
                AnyConstant::fold(graph, id, |operand| Some(Int(self.get(operand)).into()));
            Ok(vec![number_of(
                folded.ok_or(Stop::Trap("an operation has no result"))?,
            )])
        }
    }
}

fn number_of(constant: AnyConstant) -> i64 {
    let truth = || constant.get::<Bool>().map(|it| i64::from(it.0));
    let number = constant.get::<Int>().map(|it| it.0).or_else(truth);
    number.expect("a constant is an `Int` or a `Bool`")
}
