//! What a syntax tree means, told without any IR.

use super::syntax::*;
use crate::odd::{SHARED, UNWRITTEN, disturb};

#[derive(Debug, PartialEq)]
pub struct Behaviour {
    pub printed: Vec<i64>,
    /// At the end, also after a trap.
    pub shared: Vec<i64>,
    /// `None` after a trap.
    pub result: Option<i64>,
}

enum Exit {
    Return(i64),
    Trap,
    Break(i64),
}

#[derive(Default)]
struct Locals {
    variables: [i64; VARIABLES],
    cells: [usize; CELLS],
    counter: i64,
    flag: bool,
}

struct Evaluator<'a> {
    program: &'a [Function],
    memory: Vec<i64>,
    printed: Vec<i64>,
    locals: Locals,
}

pub fn evaluate(program: &[Function], arguments: [i64; 2]) -> Behaviour {
    let mut evaluator = Evaluator {
        program,
        memory: vec![0; SHARED],
        printed: Vec::new(),
        locals: Locals::default(),
    };
    let result = evaluator.call(0, 0, arguments).ok();
    Behaviour {
        printed: evaluator.printed,
        shared: evaluator.memory[..SHARED].to_vec(),
        result,
    }
}

impl Evaluator<'_> {
    fn new_cell(&mut self, value: i64) -> usize {
        self.memory.push(value);
        self.memory.len() - 1
    }

    fn call(&mut self, number: usize, cell: usize, arguments: [i64; 2]) -> Result<i64, Exit> {
        let mut locals = Locals::default();
        locals.variables[..2].copy_from_slice(&arguments);
        locals.cells = [(); CELLS].map(|()| self.new_cell(0));
        locals.cells[0] = cell;
        locals.flag = arguments[0] < arguments[1];
        let callers = std::mem::replace(&mut self.locals, locals);
        let Function(body, result) = &self.program[number];
        let outcome = self.scope(body).and_then(|()| self.value(result));
        self.locals = callers;
        match outcome {
            Err(Exit::Return(value)) => Ok(value),
            other => other,
        }
    }

    fn scope(&mut self, scope: &Scope) -> Result<(), Exit> {
        scope
            .statements
            .iter()
            .try_for_each(|it| self.statement(it))?;
        match &scope.ending {
            None => Ok(()),
            Some(Ending::Return(value)) => Err(Exit::Return(self.value(value)?)),
            Some(Ending::Break(value)) => Err(Exit::Break(self.value(value)?)),
            Some(Ending::Trap) => Err(Exit::Trap),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Exit> {
        match statement {
            Statement::Assign(variable, value) => {
                self.locals.variables[*variable] = self.value(value)?
            }
            Statement::Print(value) => {
                let value = self.value(value)?;
                self.printed.push(value);
            }
            Statement::Store(cell, value) => {
                let value = self.value(value)?;
                self.memory[self.locals.cells[*cell]] = value;
            }
            Statement::PrivateStore(cell, value) => {
                let value = self.value(value)?;
                match self.locals.cells[*cell] {
                    0 => return Err(Exit::Trap),
                    address => self.memory[address] = value,
                }
            }
            Statement::SetGlobal(global, value) => self.memory[1 + global] = self.value(value)?,
            Statement::SetFlag(condition) => self.locals.flag = self.side(condition)? == 0,
            Statement::NewPair([first, picked], bit) => {
                let bit = self.value(bit)? & 1;
                let [pair, _] = [UNWRITTEN; 2].map(|value| self.new_cell(value));
                self.locals.cells[*first] = pair;
                self.locals.cells[*picked] = pair + bit as usize;
            }
            Statement::NewCell(cell, value) => {
                let value = self.value(value)?;
                self.locals.cells[*cell] = self.new_cell(value);
            }
            Statement::Alias(cell, other) => self.locals.cells[*cell] = self.locals.cells[*other],
            Statement::If(_, condition, sides) => {
                let side = self.side(condition)?;
                self.scope(&sides[side])?;
            }
            Statement::For(count, body) => {
                let outer = self.locals.counter;
                let outcome = (0..self.value(count)? & 3).try_for_each(|counter| {
                    self.locals.counter = counter;
                    self.scope(body)
                });
                self.locals.counter = outer;
                outcome?;
            }
            Statement::Repeat(_, count, body) => {
                (0..self.value(count)? & 3).try_for_each(|_| self.scope(body))?
            }
            Statement::Noisy(count, body) => {
                for _ in 0..self.value(count)? & 3 {
                    self.scope(body)?;
                    disturb(&mut self.memory);
                }
            }
            Statement::Twice(body) => {
                self.scope(body)?;
                disturb(&mut self.memory);
                self.scope(body)?;
            }
            Statement::Breakable(variable, count, body) => {
                let outcome = (0..self.value(count)? & 3).try_for_each(|_| self.scope(body));
                self.locals.variables[*variable] = match outcome {
                    Err(Exit::Break(value)) => value,
                    other => other.map(|()| 0)?,
                };
            }
        }
        Ok(())
    }

    fn side(&mut self, condition: &Condition) -> Result<usize, Exit> {
        let holds = match condition {
            Condition::Known(holds) => *holds,
            Condition::Flag => self.locals.flag,
            Condition::Less([x, y]) => self.value(x)? < self.value(y)?,
        };
        Ok(usize::from(!holds))
    }

    fn value(&mut self, expression: &Expression) -> Result<i64, Exit> {
        Ok(match expression {
            Expression::Number(number) => *number,
            Expression::Variable(variable) => self.locals.variables[*variable],
            Expression::Global(global) => self.memory[1 + global],
            Expression::Counter => self.locals.counter,
            Expression::Load(cell) => self.memory[self.locals.cells[*cell]],
            Expression::Binary(operator, operands) => {
                let [x, y] = [self.value(&operands[0])?, self.value(&operands[1])?];
                match operator {
                    Operator::Add => x.wrapping_add(y),
                    Operator::Mul => x.wrapping_mul(y),
                    Operator::And => x & y,
                    Operator::Div => x.checked_div(y).ok_or(Exit::Trap)?,
                }
            }
            Expression::Call(callee, cell, operands) => {
                let arguments = [self.value(&operands[0])?, self.value(&operands[1])?];
                self.call(*callee, self.locals.cells[*cell], arguments)?
            }
            Expression::If(condition, sides) => {
                let (scope, value) = &sides[self.side(condition)?];
                self.scope(scope)?;
                self.value(value)?
            }
        })
    }
}
