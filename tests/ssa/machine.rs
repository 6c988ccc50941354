//! Two interpreters: of sources, and of graphs. Neither uses `ssa` to read a function.

use node_runtime::prelude::*;
use node_runtime::ssa::Registers;

use crate::ir::*;
use crate::source::{Exit, Expression, Operand, Source, Statement};

/// Why a program did not return. A trap carries an operand, to tell it from other traps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    DivisionByZero(i64),
    BadAddress(i64),
    OutOfFuel,
}

const CELL_COUNT: usize = 3;
const MAX_DEPTH: usize = 30;
/// The address of the first allocation. No computation is likely to come near it.
const HEAP: i64 = 0x1357_9bdf_2468_ace1;

/// Many addresses name one cell, and a few name none.
pub fn cell_at(address: i64) -> Result<usize, Stop> {
    match address.rem_euclid(16) {
        7 => Err(Stop::BadAddress(address)),
        rest => Ok(rest as usize % CELL_COUNT),
    }
}

/// All that a run of function 0 shows.
#[derive(Debug, PartialEq)]
pub struct Behaviour {
    pub result: Result<i64, Stop>,
    pub memory: [i64; CELL_COUNT],
    pub events: Vec<Event>,
}

/// An allocation is none, as an unused one may go. So a store to one does not tell its address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Store { cell: Option<usize>, value: i64 },
    Print(i64),
}

pub struct Machine {
    memory: [i64; CELL_COUNT],
    heap: Vec<i64>,
    events: Vec<Event>,
    /// How many more blocks may be entered.
    fuel: usize,
    depth: usize,
}

/// The graphs of all functions.
pub struct Program<'a> {
    pub graphs: &'a [Graph],
    /// By function. Without them each value has a place of its own.
    pub registers: Option<&'a [Registers<bool>]>,
}

impl Machine {
    pub fn with_fuel(fuel: usize) -> Self {
        Machine {
            memory: [5, 1, 2],
            heap: Vec::new(),
            events: Vec::new(),
            fuel,
            depth: 0,
        }
    }

    pub fn run_sources(mut self, sources: &[Source], arguments: [i64; 2]) -> Behaviour {
        let result = self.call_source(sources, 0, arguments);
        self.finish(result)
    }

    pub fn run_graphs(mut self, program: &Program, arguments: [i64; 2]) -> Behaviour {
        let result = self.call_graph(program, 0, arguments.into());
        self.finish(result)
    }

    fn finish(self, result: Result<i64, Stop>) -> Behaviour {
        Behaviour {
            result,
            memory: self.memory,
            events: self.events,
        }
    }

    fn enter_block(&mut self) -> Result<(), Stop> {
        if self.fuel == 0 || self.depth > MAX_DEPTH {
            return Err(Stop::OutOfFuel);
        }
        self.fuel -= 1;
        Ok(())
    }

    fn allocate(&mut self) -> i64 {
        self.heap.push(0);
        HEAP + self.heap.len() as i64 - 1
    }

    fn cell(&mut self, address: i64) -> Result<&mut i64, Stop> {
        match self.heap.get_mut(address.wrapping_sub(HEAP) as usize) {
            Some(cell) => Ok(cell),
            None => Ok(&mut self.memory[cell_at(address)?]),
        }
    }

    fn store(&mut self, address: i64, value: i64) -> Result<(), Stop> {
        *self.cell(address)? = value;
        let is_allocated = (address.wrapping_sub(HEAP) as usize) < self.heap.len();
        let cell = cell_at(address).ok().filter(|_| !is_allocated);
        // Nothing can tell whether a store ran that the next event overwrites.
        let is_overwritten =
            |last: &mut Event| matches!(last, Event::Store { cell: it, .. } if *it == cell);
        self.events.pop_if(is_overwritten);
        self.events.push(Event::Store { cell, value });
        Ok(())
    }

    /// The number of the target that a switch takes.
    fn choose(&mut self, stores: bool, on: Option<i64>, count: usize) -> Result<usize, Stop> {
        let on = on.unwrap_or(0);
        if stores {
            self.store(0, on)?;
        }
        Ok(on.rem_euclid(count as i64) as usize)
    }

    fn call_source(
        &mut self,
        sources: &[Source],
        function: usize,
        arguments: [i64; 2],
    ) -> Result<i64, Stop> {
        let source = &sources[function];
        let mut variables = arguments.to_vec();
        variables.resize(source.variable_count, 0);
        let mut block = &source.blocks[0];
        self.depth += 1;
        loop {
            self.enter_block()?;
            for &statement in &block.statements {
                match statement {
                    Statement::Assign(variable, expression) => {
                        variables[variable] = self.evaluate(sources, &variables, expression)?;
                    }
                    Statement::Print(x) => self.events.push(Event::Print(value_of(&variables, x))),
                    Statement::Store(address, x) => {
                        self.store(value_of(&variables, address), value_of(&variables, x))?;
                    }
                }
            }
            match block.exit {
                Exit::Return(result) => {
                    self.depth -= 1;
                    return Ok(value_of(&variables, result));
                }
                Exit::Switch {
                    stores,
                    on,
                    ref targets,
                } => {
                    let on = on.map(|on| value_of(&variables, on));
                    block = &source.blocks[targets[self.choose(stores, on, targets.len())?]];
                }
            }
        }
    }

    fn evaluate(
        &mut self,
        sources: &[Source],
        variables: &[i64],
        expression: Expression,
    ) -> Result<i64, Stop> {
        let get = |operand| value_of(variables, operand);
        match expression {
            Expression::Copy(x) => Ok(get(x)),
            Expression::Binary(operator, x, y) => operator.apply(get(x), get(y)),
            Expression::Load(address) => self.cell(get(address)).copied(),
            Expression::Alloc => Ok(self.allocate()),
            Expression::Call(callee, arguments) => {
                self.call_source(sources, callee, arguments.map(get))
            }
        }
    }

    fn call_graph(
        &mut self,
        program: &Program,
        function: usize,
        mut arguments: Vec<i64>,
    ) -> Result<i64, Stop> {
        let graph = &program.graphs[function];
        let mut frame = Frame {
            graph,
            registers: program.registers.map(|all| &all[function]),
            places: vec![None; graph.id_bound()],
        };
        let mut block = graph[graph.nodes_of::<Function>().next().unwrap()].entry;
        self.depth += 1;
        loop {
            self.enter_block()?;
            assert_eq!(arguments.len(), graph[block].parameters.len());
            for (&parameter, &argument) in graph[block].parameters.iter().zip(&arguments) {
                frame.set(parameter, argument);
            }
            let (&last, straight) = graph[block].code.split_last().unwrap();
            for &instruction in straight {
                self.execute(program, &mut frame, instruction)?;
            }
            if let Some(Return(results)) = graph.get(last) {
                self.depth -= 1;
                return Ok(frame.get(results[0]));
            }
            let Choice { stores, on } = choice_of(graph, last).unwrap();
            let on = on.map(|on| frame.get(on));
            let index = self.choose(stores, on, graph.successors(last).count())?;
            let (target, passed) = follow(graph, block, index);
            arguments = passed.into_iter().map(|value| frame.get(value)).collect();
            block = target;
        }
    }

    fn execute(&mut self, program: &Program, frame: &mut Frame, node: NodeId) -> Result<(), Stop> {
        let graph = frame.graph;
        let result = if let Some((operator, x, y)) = binary_of(graph, node) {
            operator.apply(frame.get(x), frame.get(y))?
        } else if let Some(&Load(address)) = graph.get(node) {
            *self.cell(frame.get(address))?
        } else if let Some(Alloc) = graph.get(node) {
            self.allocate()
        } else if let Some(&Print(value)) = graph.get(node) {
            self.events.push(Event::Print(frame.get(value)));
            return Ok(());
        } else if let Some(Call { callee, arguments }) = graph.get(node) {
            let arguments = arguments.iter().map(|&it| frame.get(it)).collect();
            self.call_graph(program, *callee, arguments)?
        } else {
            let &Store { address, value } = graph.get(node).unwrap();
            return self.store(frame.get(address), frame.get(value));
        };
        frame.set(node, result);
        Ok(())
    }
}

fn value_of(variables: &[i64], operand: Operand) -> i64 {
    match operand {
        Operand::Variable(number) => variables[number],
        Operand::Constant(value) => value,
    }
}

/// Where an edge out of the block leads, and the values that it passes.
pub fn follow(graph: &Graph, block: Id<Block>, index: usize) -> (Id<Block>, Vec<NodeId>) {
    let last = *graph[block].code.last().unwrap();
    if let Some(Branch { targets, .. }) = graph.get(last) {
        return (targets[index].block, targets[index].arguments.clone());
    }
    let target = graph.get::<Switch>(last).unwrap().targets[index];
    let incoming = |&phi: &NodeId| {
        let Phi { blocks, values } = graph.get(phi).unwrap();
        values[blocks.iter().position(|&it| it == block).unwrap()]
    };
    (
        target,
        graph[target].parameters.iter().map(incoming).collect(),
    )
}

struct Frame<'a> {
    graph: &'a Graph,
    registers: Option<&'a Registers<bool>>,
    places: Vec<Option<i64>>,
}

impl Frame<'_> {
    fn place_of(&self, value: NodeId) -> usize {
        self.registers
            .map_or(value.index(), |it| it.get(value).unwrap())
    }

    fn get(&self, value: NodeId) -> i64 {
        let constant = constant_of(self.graph, value);
        constant.unwrap_or_else(|| self.places[self.place_of(value)].unwrap())
    }

    fn set(&mut self, value: NodeId, content: i64) {
        let place = self.place_of(value);
        self.places[place] = Some(content);
    }
}
