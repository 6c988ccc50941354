//! Functions with variables, and their text. A line is a block, and the first is the entry:
//!
//! ```text
//! entry: x = 1; y = add x a; z = load y; store z 3; r = call 0 y z; goto next
//! next: p = alloc; print x; switch r left right left
//! left: signal r right
//! right: return x
//! ```
//!
//! The variables `a` and `b` start as the arguments, and all others as 0. A call names a function
//! by its number. `signal` is a `switch` that first stores its operand at address 0.

use std::collections::HashMap;

use crate::machine::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Mul,
    Sub,
    Less,
    Div,
}

impl Operator {
    pub fn apply(self, x: i64, y: i64) -> Result<i64, Stop> {
        Ok(match self {
            Operator::Add => x.wrapping_add(y),
            Operator::Mul => x.wrapping_mul(y),
            Operator::Sub => x.wrapping_sub(y),
            Operator::Less => i64::from(x < y),
            Operator::Div if y == 0 => return Err(Stop::DivisionByZero(x)),
            Operator::Div => x.wrapping_div(y),
        })
    }

    fn named(name: &str) -> Operator {
        match name {
            "add" => Operator::Add,
            "mul" => Operator::Mul,
            "sub" => Operator::Sub,
            "less" => Operator::Less,
            "div" => Operator::Div,
            _ => panic!("no operator is named `{name}`"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    Variable(usize),
    Constant(i64),
}

#[derive(Clone, Copy)]
pub enum Expression {
    Copy(Operand),
    Binary(Operator, Operand, Operand),
    Load(Operand),
    Alloc,
    Call(usize, [Operand; 2]),
}

#[derive(Clone, Copy)]
pub enum Statement {
    Assign(usize, Expression),
    Store(Operand, Operand),
    Print(Operand),
}

pub enum Exit {
    Return(Operand),
    Switch {
        stores: bool,
        on: Option<Operand>,
        targets: Vec<usize>,
    },
}

pub struct SourceBlock {
    pub label: String,
    pub statements: Vec<Statement>,
    pub exit: Exit,
}

impl SourceBlock {
    pub fn targets(&self) -> &[usize] {
        match &self.exit {
            Exit::Return(_) => &[],
            Exit::Switch { targets, .. } => targets,
        }
    }
}

pub struct Source {
    pub blocks: Vec<SourceBlock>,
    pub variable_count: usize,
}

impl Source {
    pub fn parse(text: &str) -> Source {
        let lines = text.trim().lines();
        let lines: Vec<_> = lines.map(|it| it.trim().split_once(':').unwrap()).collect();
        let mut parser = Parser {
            labels: lines.iter().map(|&(label, _)| label).zip(0..).collect(),
            variables: HashMap::from([("a", 0), ("b", 1)]),
        };
        let mut blocks = Vec::new();
        for (label, code) in lines {
            let mut parts: Vec<_> = code.split(';').collect();
            let exit = parser.exit(parts.pop().unwrap());
            blocks.push(SourceBlock {
                label: label.to_owned(),
                statements: parts.into_iter().map(|it| parser.statement(it)).collect(),
                exit,
            });
        }
        Source {
            blocks,
            variable_count: parser.variables.len(),
        }
    }
}

struct Parser<'a> {
    labels: HashMap<&'a str, usize>,
    variables: HashMap<&'a str, usize>,
}

impl<'a> Parser<'a> {
    fn variable(&mut self, name: &'a str) -> usize {
        let next = self.variables.len();
        *self.variables.entry(name).or_insert(next)
    }

    fn operand(&mut self, word: &'a str) -> Operand {
        match word.parse() {
            Ok(constant) => Operand::Constant(constant),
            Err(_) => Operand::Variable(self.variable(word)),
        }
    }

    fn expression(&mut self, words: &[&'a str]) -> Expression {
        match *words {
            ["alloc"] => Expression::Alloc,
            [x] => Expression::Copy(self.operand(x)),
            ["load", address] => Expression::Load(self.operand(address)),
            ["call", callee, x, y] => {
                Expression::Call(callee.parse().unwrap(), [x, y].map(|it| self.operand(it)))
            }
            [name, x, y] => {
                Expression::Binary(Operator::named(name), self.operand(x), self.operand(y))
            }
            _ => panic!("{words:?} is no expression"),
        }
    }

    fn statement(&mut self, text: &'a str) -> Statement {
        let words: Vec<_> = text.split_whitespace().collect();
        match words[..] {
            ["store", address, x] => Statement::Store(self.operand(address), self.operand(x)),
            ["print", x] => Statement::Print(self.operand(x)),
            [name, "=", ..] => Statement::Assign(self.variable(name), self.expression(&words[2..])),
            _ => panic!("`{text}` is no statement"),
        }
    }

    fn exit(&mut self, text: &'a str) -> Exit {
        let words: Vec<_> = text.split_whitespace().collect();
        let (on, labels) = match words[..] {
            ["return", x] => return Exit::Return(self.operand(x)),
            ["goto", _] => (None, &words[1..]),
            ["switch" | "signal", on, ..] => (Some(self.operand(on)), &words[2..]),
            _ => panic!("`{text}` ends no block"),
        };
        Exit::Switch {
            stores: words[0] == "signal",
            on,
            targets: labels.iter().map(|label| self.labels[label]).collect(),
        }
    }
}
