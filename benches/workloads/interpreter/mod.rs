//! A tree interpreter with calls, loops and locals: on a graph, and on `Box<dyn Trait>`.
//!
//! This file has what the two share: the guest program, its values and its stack.

mod on_boxes;
mod on_graph;

use crate::harness::Bench;

/// How often the program's loop runs.
const TURNS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Integer(i64),
    Real(f64),
}

/// A run has failed.
#[derive(Debug)]
enum Trap {
    StackOverflow,
    Rewriting,
}

type Outcome = Result<Value, Trap>;

const ZERO: Value = Value::Integer(0);

#[derive(Clone, Copy, Debug)]
enum Op {
    Add,
    Sub,
    Rem,
    Less,
}

impl Op {
    /// `None` unless both values and the result are integers.
    #[inline]
    fn on_integers(self, x: Value, y: Value) -> Option<Value> {
        let (Value::Integer(x), Value::Integer(y)) = (x, y) else {
            return None;
        };
        Some(Value::Integer(match self {
            Op::Add => x.checked_add(y)?,
            Op::Sub => x.checked_sub(y)?,
            Op::Rem => x.checked_rem(y)?,
            Op::Less => (x < y).into(),
        }))
    }

    #[inline(never)]
    fn on_anything(self, x: Value, y: Value) -> Value {
        let [a, b] = [x, y].map(|value| match value {
            Value::Integer(number) => number as f64,
            Value::Real(number) => number,
        });
        self.on_integers(x, y).unwrap_or(match self {
            Op::Add => Value::Real(a + b),
            Op::Sub => Value::Real(a - b),
            Op::Rem => Value::Real(a % b),
            Op::Less => Value::Integer((a < b).into()),
        })
    }
}

/// The locals of all calls that are under way.
#[derive(Default)]
struct Stack {
    values: Vec<Value>,
    /// Where those of the innermost start.
    base: usize,
}

impl Stack {
    const LOCALS: usize = 2;
    const LIMIT: usize = 1000;

    #[inline]
    fn local(&mut self, index: usize) -> &mut Value {
        &mut self.values[self.base + index]
    }

    /// Runs `body` with new locals, of which `argument` is the first.
    #[inline]
    fn call(&mut self, argument: Value, body: impl FnOnce(&mut Stack) -> Outcome) -> Outcome {
        let base = self.values.len();
        if base > Stack::LIMIT {
            return Err(Trap::StackOverflow);
        }
        let locals: [Value; Stack::LOCALS] = [argument, ZERO];
        self.values.extend(locals);
        let outer = std::mem::replace(&mut self.base, base);
        let outcome = body(self);
        self.base = outer;
        self.values.truncate(base);
        outcome
    }
}

enum Source {
    Literal(i64),
    Get(usize),
    Set(usize, Box<Source>),
    Binary(Op, Box<[Source; 2]>),
    If(Box<[Source; 3]>),
    While(Box<[Source; 2]>),
    Block(Vec<Source>),
    /// Calls the function with this number.
    Call(usize, Box<Source>),
}

/// The body of each function. The run starts in the first.
fn program() -> [Source; 2] {
    use Source::{Block, Call, Get, If, Literal, Set, While};
    let binary = |op, x, y| Source::Binary(op, Box::new([x, y]));
    let set = |local, value| Set(local, Box::new(value));
    let fibonacci = |argument| Call(1, Box::new(argument));

    let term = fibonacci(binary(Op::Rem, Get(0), Literal(8)));
    let turn = Block(vec![
        set(1, binary(Op::Add, Get(1), term)),
        set(0, binary(Op::Sub, Get(0), Literal(1))),
    ]);
    let is_unfinished = binary(Op::Less, Literal(0), Get(0));
    let main = Block(vec![While(Box::new([is_unfinished, turn])), Get(1)]);

    let earlier = |steps| fibonacci(binary(Op::Sub, Get(0), Literal(steps)));
    let is_small = binary(Op::Less, Get(0), Literal(2));
    let sum = binary(Op::Add, earlier(1), earlier(2));
    [main, If(Box::new([is_small, Get(0), sum]))]
}

/// Calls the first function, whose body is `main`.
fn start(main: impl FnOnce(&mut Stack) -> Outcome) -> u64 {
    match Stack::default().call(Value::Integer(TURNS as i64), main) {
        Ok(Value::Integer(sum)) => sum as u64,
        other => panic!("the program gave {other:?}"),
    }
}

pub fn run(bench: &Bench) {
    let row = |name| bench.row(name, TURNS);
    let fresh = || (on_graph::Program::new(&program()), 0);
    row("interpreter_rewriting").time(fresh, |(it, sum)| *sum = it.execute(), |state| state.1);

    let mut specialised = on_graph::Program::new(&program());
    specialised.execute();
    row("interpreter_fixed").query(|| specialised.evaluate());

    let boxes = on_boxes::Program::new(&program());
    row("interpreter_on_boxes").query(|| boxes.evaluate());
}
