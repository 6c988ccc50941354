//! Cells that hold a number.

use node_runtime::{Access, Type, prelude::*};
use serde::{Deserialize, Serialize};

use crate::machine::{Frame, Outcome, Run};
use crate::scalar::Scalar;

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell;

#[derive(Node)]
#[node(name = "mem.new", persist, effects(allocates), implements(Run))]
#[node(types(initial = Scalar::Int), result = Cell)]
#[node(access = |it, _| Access::allocation(it.initial).at(0, 1).of("cells"))]
pub struct New {
    #[input]
    pub initial: NodeId,
}

impl Run for New {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        frame.machine.cells.push(frame.get(self.initial));
        Ok(vec![frame.machine.cells.len() as i64 - 1])
    }
}

#[derive(Node)]
#[node(
    name = "mem.load",
    persist,
    value_number,
    effects(reads),
    implements(Run)
)]
#[node(types(cell = Cell), result = Scalar::Int)]
#[node(access = |it, _| Access::load(it.cell).at(0, 1).of("cells"))]
pub struct Load {
    #[input]
    pub cell: NodeId,
}

impl Run for Load {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        Ok(vec![frame.machine.cells[frame.get(self.cell) as usize]])
    }
}

#[derive(Node)]
#[node(name = "mem.store", persist, effects(writes), implements(Run))]
#[node(types(cell = Cell, value = Scalar::Int))]
#[node(access = |it, _| Access::store(it.cell, it.value).at(0, 1).of("cells"))]
pub struct Store {
    #[input]
    pub cell: NodeId,
    #[input]
    pub value: NodeId,
}

impl Run for Store {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let address = frame.get(self.cell) as usize;
        frame.machine.cells[address] = frame.get(self.value);
        Ok(Vec::new())
    }
}
