//! A front end, which leaves it to the builder to carry its variables through regions.

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Block, Builder, Jump, Standard, Type, Variable};
use structured::arith::{Add, And, Branch, Div, Less, Mul, Print};
use structured::memory::{Cell, Load, New, Store};
use structured::scalar::{Bool, Int, Scalar};
use structured::scf::{For, If, While};

use super::syntax::*;
use crate::odd::{Blocks, Break, Get, Offset, Pair, PrivateStore, Set, Times, Trap, Twice, When};

fn int() -> Type {
    Scalar::Int.into()
}

pub fn module(program: &[Function]) -> PhaseResult<ssa::Module> {
    let mut module = ssa::Module::new();
    for (number, function) in program.iter().enumerate() {
        module.add(emit_function(number, function)?)?;
    }
    Ok(module)
}

fn emit_function(number: usize, Function(body, result): &Function) -> PhaseResult<Graph> {
    let mut graph = Graph::new();
    let types = [int(), int(), Cell.into()];
    let function = ssa::Function::new(format!("f{number}"), types, [int()]);
    let (mut builder, parameters) = Builder::function(&mut graph, function)?;
    let zero = builder.emit(&mut graph, Int(0))?;
    let mut cells = Vec::new();
    for _ in 0..CELLS {
        cells.push(builder.emit(&mut graph, New { initial: zero })?);
    }
    cells[0] = parameters[2];
    let flag = builder.emit(
        &mut graph,
        Less {
            x: parameters[0],
            y: parameters[1],
        },
    )?;
    let numbers = [parameters[0], parameters[1], zero, zero];
    let mut emitter = Emitter {
        variables: numbers.map(|initial| builder.variable(initial)),
        cells: cells
            .into_iter()
            .map(|cell| builder.variable(cell))
            .collect(),
        flag: builder.variable(flag),
        graph,
        builder,
        counter: zero,
        blocks: None,
    };
    emitter.scope(body)?;
    let values = vec![emitter.value(result)?];
    emitter.emit(ssa::Return { values })?;
    emitter.builder.finish(&mut emitter.graph)?;
    Ok(emitter.graph)
}

struct Emitter {
    graph: Graph,
    builder: Builder<Standard>,
    variables: [Variable; VARIABLES],
    cells: Vec<Variable>,
    flag: Variable,
    counter: NodeId,
    /// Those of the innermost region so far.
    blocks: Option<Blocks>,
}

impl Emitter {
    fn emit(&mut self, instruction: impl Node) -> PhaseResult<NodeId> {
        self.builder.emit(&mut self.graph, instruction)
    }

    fn get(&mut self, variable: Variable) -> PhaseResult<NodeId> {
        self.builder.get(&mut self.graph, variable)
    }

    fn is_open(&self) -> bool {
        self.builder.current().is_some()
    }

    fn add_block(&mut self) -> PhaseResult<Id<Block>> {
        let Some(blocks) = &mut self.blocks else {
            return self.builder.add_block(&mut self.graph);
        };
        let block = self.graph.add(Block::default())?;
        blocks.push(block);
        Ok(block)
    }

    /// `last` gives what to yield, unless the scope has an ending.
    fn region(
        &mut self,
        parameters: &[Type],
        scope: &Scope,
        first: impl FnOnce(&mut Self, &[NodeId]),
        last: impl FnOnce(&mut Self) -> PhaseResult<Vec<NodeId>>,
    ) -> PhaseResult<Blocks> {
        let outer = (
            self.builder.current().unwrap(),
            self.counter,
            self.blocks.replace(Blocks::new()),
        );
        let entry = self.add_block()?;
        let mut values = Vec::new();
        for &ty in parameters {
            let parameter = self.graph.add(ssa::Parameter { ty })?;
            self.graph.push(entry, Block::PARAMETERS, parameter)?;
            values.push(parameter.into());
        }
        self.builder.switch_to(entry);
        first(self, &values);
        self.scope(scope)?;
        if self.is_open() {
            let values = last(self)?;
            self.emit(ssa::Yield { values })?;
        }
        self.builder.switch_to(outer.0);
        self.counter = outer.1;
        Ok(std::mem::replace(&mut self.blocks, outer.2).unwrap())
    }

    fn plain_region(&mut self, scope: &Scope) -> PhaseResult<Blocks> {
        self.region(&[], scope, |_, _| {}, |_| Ok(Vec::new()))
    }

    fn scope(&mut self, scope: &Scope) -> PhaseResult {
        scope
            .statements
            .iter()
            .try_for_each(|it| self.statement(it))?;
        match &scope.ending {
            None => return Ok(()),
            Some(Ending::Trap) => self.emit(Trap)?,
            Some(Ending::Return(value)) => {
                let values = vec![self.value(value)?];
                self.emit(ssa::Return { values })?
            }
            Some(Ending::Break(value)) => {
                let value = self.value(value)?;
                self.emit(Break(vec![value]))?
            }
        };
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> PhaseResult {
        // The builder fills these.
        let initial = Vec::new();
        let types = Vec::new();
        match statement {
            Statement::Assign(variable, value) => {
                let value = self.value(value)?;
                self.builder.set(self.variables[*variable], value)?;
            }
            Statement::Print(value) => {
                let value = self.value(value)?;
                self.emit(Print(value))?;
            }
            Statement::Store(cell, value) => {
                let value = self.value(value)?;
                let cell = self.get(self.cells[*cell])?;
                self.emit(Store { cell, value })?;
            }
            Statement::PrivateStore(cell, value) => {
                let value = self.value(value)?;
                let cell = self.get(self.cells[*cell])?;
                self.emit(PrivateStore(cell, value))?;
            }
            Statement::SetGlobal(global, value) => {
                let value = self.value(value)?;
                self.emit(Set(*global as i64, value))?;
            }
            Statement::SetFlag(condition) => {
                let value = self.condition(condition)?;
                self.builder.set(self.flag, value)?;
            }
            Statement::NewPair([first, picked], bit) => {
                let [x, y] = [self.value(bit)?, self.emit(Int(1))?];
                let [pair, bit] = [self.emit(Pair)?, self.emit(And { x, y })?];
                let inside = self.emit(Offset(pair, bit))?;
                self.builder.set(self.cells[*first], pair)?;
                self.builder.set(self.cells[*picked], inside)?;
            }
            Statement::NewCell(cell, value) => {
                let initial = self.value(value)?;
                let new = self.emit(New { initial })?;
                self.builder.set(self.cells[*cell], new)?;
            }
            Statement::Alias(cell, other) => {
                let other = self.get(self.cells[*other])?;
                self.builder.set(self.cells[*cell], other)?;
            }
            Statement::If(form, condition, sides) => self.conditional(*form, condition, sides)?,
            Statement::For(count, body) => {
                let [from, to] = [self.emit(Int(0))?, self.count(count)?];
                let count =
                    |emitter: &mut Self, parameters: &[NodeId]| emitter.counter = parameters[0];
                let body = only(self.region(&[int()], body, count, |_| Ok(Vec::new()))?);
                self.emit(For {
                    from,
                    to,
                    initial,
                    body,
                    types,
                })?;
            }
            Statement::Repeat(Form::Odd, count, body) | Statement::Noisy(count, body) => {
                let is_noisy = matches!(statement, Statement::Noisy(..));
                let count = self.count(count)?;
                let body = self.plain_region(body)?;
                self.emit(Times {
                    is_noisy,
                    count,
                    initial,
                    body,
                    types,
                })?;
            }
            Statement::Repeat(form, count, body) => self.count_down(*form, count, body)?,
            Statement::Twice(body) => {
                let body = self.plain_region(body)?;
                self.emit(Twice { body })?;
            }
            Statement::Breakable(variable, count, body) => {
                let [count, zero] = [self.count(count)?, self.emit(Int(0))?];
                let body = self.region(&[int()], body, |_, _| {}, |_| Ok(vec![zero]))?;
                let times = Times {
                    is_noisy: false,
                    count,
                    initial: vec![zero],
                    body,
                    types: vec![int()],
                };
                let result = self.emit(times)?;
                self.builder.set(self.variables[*variable], result)?;
            }
        }
        Ok(())
    }

    fn conditional(
        &mut self,
        form: Form,
        condition: &Condition,
        sides: &[Scope; 2],
    ) -> PhaseResult {
        let on = self.condition(condition)?;
        let types = Vec::new();
        if form != Form::Branches {
            let [then, otherwise] = [self.plain_region(&sides[0])?, self.plain_region(&sides[1])?];
            match form {
                Form::Odd => self.emit(When {
                    on,
                    then,
                    otherwise,
                    types,
                })?,
                _ => self.emit(If {
                    on,
                    then: only(then),
                    otherwise: only(otherwise),
                    types,
                })?,
            };
            return Ok(());
        }
        let [then, otherwise, join] = [self.add_block()?, self.add_block()?, self.add_block()?];
        self.emit(Branch {
            on,
            then: then.into(),
            otherwise: otherwise.into(),
        })?;
        for (block, side) in [then, otherwise].into_iter().zip(sides) {
            self.builder.seal(&self.graph, block);
            self.builder.switch_to(block);
            self.scope(side)?;
            if self.is_open() {
                self.emit(Jump::to(join))?;
            }
        }
        self.builder.switch_to(join);
        Ok(())
    }

    fn count_down(&mut self, form: Form, count: &Expression, body: &Scope) -> PhaseResult {
        let [count, zero, minus_one] =
            [self.count(count)?, self.emit(Int(0))?, self.emit(Int(-1))?];
        let left = self.builder.variable(zero);
        self.builder.set(left, count)?;
        let on = self.emit(Less { x: zero, y: count })?;
        let step = |emitter: &mut Self| {
            let before = emitter.get(left)?;
            let after = emitter.emit(Add {
                x: before,
                y: minus_one,
            })?;
            emitter.builder.set(left, after)?;
            emitter.emit(Less { x: zero, y: after })
        };
        if form == Form::Structured {
            let body =
                only(self.region(&[], body, |_, _| {}, |emitter| Ok(vec![step(emitter)?]))?);
            self.emit(While {
                on,
                initial: Vec::new(),
                body,
                types: Vec::new(),
            })?;
            return Ok(());
        }
        let [test, round, after] = [self.add_block()?, self.add_block()?, self.add_block()?];
        self.emit(Jump::to(test))?;
        self.builder.switch_to(test);
        let y = self.get(left)?;
        let on = self.emit(Less { x: zero, y })?;
        self.emit(Branch {
            on,
            then: round.into(),
            otherwise: after.into(),
        })?;
        self.builder.switch_to(round);
        self.scope(body)?;
        if self.is_open() {
            step(self)?;
            self.emit(Jump::to(test))?;
        }
        self.builder.switch_to(after);
        Ok(())
    }

    fn count(&mut self, expression: &Expression) -> PhaseResult<NodeId> {
        let [x, y] = [self.value(expression)?, self.emit(Int(3))?];
        self.emit(And { x, y })
    }

    fn condition(&mut self, condition: &Condition) -> PhaseResult<NodeId> {
        match condition {
            Condition::Known(holds) => self.emit(Bool(*holds)),
            Condition::Flag => self.get(self.flag),
            Condition::Less([x, y]) => {
                let [x, y] = [self.value(x)?, self.value(y)?];
                self.emit(Less { x, y })
            }
        }
    }

    fn value(&mut self, expression: &Expression) -> PhaseResult<NodeId> {
        match expression {
            Expression::Number(number) => self.emit(Int(*number)),
            Expression::Variable(variable) => self.get(self.variables[*variable]),
            Expression::Global(global) => self.emit(Get(*global as i64)),
            Expression::Counter => Ok(self.counter),
            Expression::Load(cell) => {
                let cell = self.get(self.cells[*cell])?;
                self.emit(Load { cell })
            }
            Expression::Binary(operator, operands) => {
                let [x, y] = [self.value(&operands[0])?, self.value(&operands[1])?];
                match operator {
                    Operator::Add => self.emit(Add { x, y }),
                    Operator::Mul => self.emit(Mul { x, y }),
                    Operator::And => self.emit(And { x, y }),
                    Operator::Div => self.emit(Div { x, y }),
                }
            }
            Expression::Call(callee, cell, operands) => {
                let [x, y] = [self.value(&operands[0])?, self.value(&operands[1])?];
                let arguments = vec![x, y, self.get(self.cells[*cell])?];
                self.emit(ssa::Call {
                    callee: format!("f{callee}"),
                    arguments,
                    types: vec![int()],
                })
            }
            Expression::If(condition, sides) => {
                let on = self.condition(condition)?;
                let mut side = |(scope, value): &(Scope, Expression)| {
                    self.region(
                        &[],
                        scope,
                        |_, _| {},
                        |emitter| Ok(vec![emitter.value(value)?]),
                    )
                };
                let [then, otherwise] = [only(side(&sides[0])?), only(side(&sides[1])?)];
                self.emit(If {
                    on,
                    then,
                    otherwise,
                    types: vec![int()],
                })
            }
        }
    }
}

fn only(region: Blocks) -> Id<Block> {
    assert_eq!(region.len(), 1);
    region.first().unwrap()
}
