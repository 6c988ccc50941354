//! A parsed program, with every name resolved.

use crate::ir::Op;
use crate::lexer::Position;

/// A variable's place among those in scope. `arg` is 0.
pub type Variable = usize;

/// In postfix order, so that a long sum is no deep tree.
pub type Expression = Vec<Term>;

pub enum Term {
    Number(i64),
    Read(Variable),
    Apply(Op, Position),
}

pub enum Statement {
    /// Brings the next variable into scope, with this value.
    Declare(Expression),
    Assign(Variable, Expression),
    Block(Vec<Statement>),
    If(Box<Branch>),
    While(Box<Loop>),
    Break,
    Continue,
    Return(Expression),
}

impl Statement {
    pub const EMPTY: Statement = Statement::Block(Vec::new());
}

pub struct Branch {
    pub condition: Expression,
    pub then: Statement,
    pub otherwise: Statement,
}

pub struct Loop {
    pub condition: Expression,
    pub body: Statement,
    /// The variables from outside the loop that the body assigns. Each needs a phi.
    pub assigned: Vec<Variable>,
}
