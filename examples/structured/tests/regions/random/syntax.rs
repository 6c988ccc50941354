//! A small language with variables. Each function takes two numbers and returns one, and calls only
//! later ones.

pub const VARIABLES: usize = 4;
pub const CELLS: usize = 3;

/// A function's first two variables are its parameters, and its first cell is too.
pub struct Function(pub Scope, pub Expression);

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Mul,
    And,
    Div,
}

pub enum Expression {
    Number(i64),
    Variable(usize),
    /// That of the nearest `For`.
    Counter,
    Binary(Operator, Box<[Expression; 2]>),
    Load(usize),
    Global(usize),
    /// The callee, the cell that it is given, and the numbers.
    Call(usize, usize, Box<[Expression; 2]>),
    If(Box<Condition>, Box<[(Scope, Expression); 2]>),
}

pub enum Condition {
    Known(bool),
    Less([Expression; 2]),
    /// A variable, which at first says whether the first argument is less than the second.
    Flag,
}

#[derive(Default)]
pub struct Scope {
    pub statements: Vec<Statement>,
    pub ending: Option<Ending>,
}

pub enum Ending {
    Return(Expression),
    Trap,
    Break(Expression),
}

/// How a conditional or a loop is emitted.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// As `scf.if` or `scf.while`.
    Structured,
    /// As `odd.when` or `odd.times`.
    Odd,
    Branches,
}

/// A loop runs as often as the lowest two bits of its expression say.
pub enum Statement {
    Assign(usize, Expression),
    Print(Expression),
    Store(usize, Expression),
    PrivateStore(usize, Expression),
    SetGlobal(usize, Expression),
    SetFlag(Condition),
    NewCell(usize, Expression),
    /// The first cell becomes one of a pair, and the second the one that the lowest bit picks.
    NewPair([usize; 2], Expression),
    /// The first cell becomes another name for the second.
    Alias(usize, usize),
    If(Form, Condition, [Scope; 2]),
    For(Expression, Scope),
    Repeat(Form, Expression, Scope),
    /// Adds 1 to the shared cell after each round.
    Noisy(Expression, Scope),
    Twice(Scope),
    /// The variable gets what a break gives, or else 0.
    Breakable(usize, Expression, Scope),
}
