//! The front end: from variables to a graph, through `ssa::Builder`.

use node_runtime::ssa::{self, Builder, Variable};
use node_runtime::{Spot, prelude::*};

use crate::ir::*;
use crate::source::{Exit, Expression, Operand, Operator, Source, SourceBlock, Statement};

#[derive(Clone, Copy, Debug)]
pub enum Sealing {
    Never,
    /// Each block, once the last block that leads to it has been emitted.
    Early,
}

/// The checked graph of a function's text.
#[track_caller]
pub fn build(style: Style, text: &str) -> Graph {
    let graph = lower(style, &Source::parse(text), Sealing::Early).unwrap();
    ssa::check(&style, &graph).unwrap();
    graph
}

pub fn lower(style: Style, source: &Source, sealing: Sealing) -> PhaseResult<Graph> {
    let mut lowering = Lowering::new(style, source)?;
    // By block: those that are complete before it is emitted.
    let mut complete_before = vec![Vec::new(); source.blocks.len()];
    let mut turns = vec![0; source.blocks.len()];
    for (number, block) in source.blocks.iter().enumerate() {
        for &target in block.targets() {
            turns[target] = number + 1;
        }
    }
    for (&block, turn) in lowering.blocks.iter().zip(turns) {
        if let (Sealing::Early, Some(complete)) = (sealing, complete_before.get_mut(turn)) {
            complete.push(block);
        }
    }

    for (number, block) in source.blocks.iter().enumerate() {
        for &complete in &complete_before[number] {
            lowering.builder.seal(&lowering.graph, complete);
        }
        lowering.current = lowering.blocks[number];
        lowering.block(block)?;
    }
    lowering.builder.finish(&mut lowering.graph)?;
    Ok(lowering.graph)
}

struct Lowering {
    style: Style,
    graph: Graph,
    builder: Builder<Style>,
    variables: Vec<Variable>,
    blocks: Vec<Id<Block>>,
    current: Id<Block>,
}

impl Lowering {
    fn new(style: Style, source: &Source) -> PhaseResult<Self> {
        let mut graph = Graph::new();
        let mut blocks = Vec::new();
        for block in &source.blocks {
            let label = block.label.clone();
            blocks.push(graph.add(Block {
                label,
                ..Block::default()
            })?);
        }
        let entry = blocks[0];
        graph.add(Function {
            entry,
            blocks: blocks.clone(),
            pool: Vec::new(),
        })?;

        let mut builder = Builder::new(style);
        let mut variables = Vec::new();
        for _ in ["a", "b"] {
            let parameter = graph.add(Parameter)?;
            graph.move_to(parameter, Spot::end_of(entry, Block::PARAMETERS))?;
            variables.push(builder.variable(parameter));
        }
        while variables.len() < source.variable_count {
            variables.push(builder.variable(graph.unique(Const(0))?));
        }
        Ok(Lowering {
            style,
            graph,
            builder,
            variables,
            blocks,
            current: entry,
        })
    }

    fn block(&mut self, block: &SourceBlock) -> PhaseResult {
        for &statement in &block.statements {
            match statement {
                Statement::Assign(variable, expression) => {
                    let value = self.expression(expression)?;
                    self.builder
                        .write(self.current, self.variables[variable], value);
                }
                Statement::Print(value) => {
                    let value = self.operand(value)?;
                    self.emit(Print(value))?;
                }
                Statement::Store(address, value) => {
                    let address = self.operand(address)?;
                    let value = self.operand(value)?;
                    self.emit(Store { address, value })?;
                }
            }
        }
        match block.exit {
            Exit::Return(result) => {
                let result = self.operand(result)?;
                self.emit(Return(vec![result]))?;
            }
            Exit::Switch {
                stores,
                on,
                ref targets,
            } => {
                let on = on.map(|on| self.operand(on)).transpose()?;
                let targets = targets.iter().map(|&it| self.blocks[it]).collect();
                let branch = self
                    .style
                    .add_branch(&mut self.graph, Choice { stores, on }, targets);
                self.graph.push(self.current, Block::CODE, branch)?;
            }
        }
        Ok(())
    }

    fn expression(&mut self, expression: Expression) -> PhaseResult<NodeId> {
        match expression {
            Expression::Copy(x) => self.operand(x),
            Expression::Binary(operator, x, y) => {
                let x = self.operand(x)?;
                let y = self.operand(y)?;
                match operator {
                    Operator::Add | Operator::Mul => self.emit(Commutative { operator, x, y }),
                    _ => self.emit(Ordered { operator, x, y }),
                }
            }
            Expression::Alloc => self.emit(Alloc),
            Expression::Load(address) => {
                let address = self.operand(address)?;
                self.emit(Load(address))
            }
            Expression::Call(callee, [x, y]) => {
                let arguments = vec![self.operand(x)?, self.operand(y)?];
                self.emit(Call { callee, arguments })
            }
        }
    }

    fn operand(&mut self, operand: Operand) -> PhaseResult<NodeId> {
        match operand {
            Operand::Constant(value) => Ok(self.graph.unique(Const(value))?.into()),
            Operand::Variable(number) => {
                self.builder
                    .read(&mut self.graph, self.current, self.variables[number])
            }
        }
    }

    fn emit(&mut self, instruction: impl Node) -> PhaseResult<NodeId> {
        let node: NodeId = self.graph.add(instruction)?.into();
        self.graph.push(self.current, Block::CODE, node)?;
        Ok(node)
    }
}
