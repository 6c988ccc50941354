//! Structured control flow.

use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Type};

use crate::machine::{Frame, Outcome, Run};
use crate::scalar::{Bool, Scalar};

#[derive(Node)]
#[node(name = "scf.if", persist, pure, results = types, implements(Run))]
#[node(types(on = Scalar::Bool), taken = |_, on: &Bool| usize::from(!on.0))]
#[node(implies = |_, way| Some(Bool(way == 0)))]
pub struct If {
    #[input]
    pub on: NodeId,
    #[child(region(choice))]
    pub then: Id<Block>,
    #[child(region(choice))]
    pub otherwise: Id<Block>,
    pub types: Vec<Type>,
}

impl Run for If {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let region = if frame.get(self.on) != 0 {
            self.then
        } else {
            self.otherwise
        };
        frame.run_region(region, Vec::new())
    }
}

/// Its body gets each number from `from` to just before `to`, and the carried values.
#[derive(Node)]
#[node(name = "scf.for", persist, pure, results = types, implements(Run))]
#[node(types(from = Scalar::Int, to = from, body = (from, initial)))]
pub struct For {
    #[input]
    pub from: NodeId,
    #[input]
    pub to: NodeId,
    #[input]
    pub initial: Vec<NodeId>,
    #[child(region(repeats, carried = initial))]
    pub body: Id<Block>,
    pub types: Vec<Type>,
}

impl Run for For {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let mut carried = frame.get_all(&self.initial);
        for number in frame.get(self.from)..frame.get(self.to) {
            carried.insert(0, number);
            carried = frame.run_region(self.body, carried)?;
        }
        Ok(carried)
    }
}

/// It is not `pure`, since it may never end.
#[derive(Node)]
#[node(name = "scf.while", persist, effects(may_trap), results = types, implements(Run))]
#[node(types(on = Scalar::Bool, body = initial))]
pub struct While {
    #[input]
    pub on: NodeId,
    #[input]
    pub initial: Vec<NodeId>,
    #[child(region(repeats, carried = initial, condition = on))]
    pub body: Id<Block>,
    pub types: Vec<Type>,
}

impl Run for While {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let mut carried = frame.get_all(&self.initial);
        let mut goes_on = frame.get(self.on);
        while goes_on != 0 {
            carried = frame.run_region(self.body, carried)?;
            goes_on = carried.remove(0);
        }
        Ok(carried)
    }
}
