//! The interpreter on boxes. Its operations are specialised from the start, which favours it.

use super::{Op, Outcome, Source, Stack, Value, ZERO, start};

trait Expression {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome;
}

type Child = Box<dyn Expression>;

struct Literal(Value);
struct Get(usize);
struct Set(usize, Child);
struct IntegerOp(Op, [Child; 2]);
struct If([Child; 3]);
struct While([Child; 2]);
struct Block(Vec<Child>);
struct Call(usize, Child);

pub struct Program {
    bodies: Vec<Child>,
}

impl Program {
    pub(super) fn new(bodies: &[Source]) -> Self {
        let bodies = bodies.iter().map(build).collect();
        Program { bodies }
    }

    pub fn evaluate(&self) -> u64 {
        start(|stack| self.bodies[0].evaluate(self, stack))
    }
}

fn build(source: &Source) -> Child {
    match source {
        Source::Literal(number) => Box::new(Literal(Value::Integer(*number))),
        Source::Get(local) => Box::new(Get(*local)),
        Source::Set(local, value) => Box::new(Set(*local, build(value))),
        Source::Binary(op, parts) => Box::new(IntegerOp(*op, parts.each_ref().map(build))),
        Source::If(parts) => Box::new(If(parts.each_ref().map(build))),
        Source::While(parts) => Box::new(While(parts.each_ref().map(build))),
        Source::Block(items) => Box::new(Block(items.iter().map(build).collect())),
        Source::Call(callee, argument) => Box::new(Call(*callee, build(argument))),
    }
}

impl Expression for Literal {
    fn evaluate(&self, _: &Program, _: &mut Stack) -> Outcome {
        Ok(self.0)
    }
}

impl Expression for Get {
    fn evaluate(&self, _: &Program, stack: &mut Stack) -> Outcome {
        Ok(*stack.local(self.0))
    }
}

impl Expression for Set {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let value = self.1.evaluate(program, stack)?;
        *stack.local(self.0) = value;
        Ok(value)
    }
}

impl Expression for IntegerOp {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let IntegerOp(op, [left, right]) = self;
        let x = left.evaluate(program, stack)?;
        let y = right.evaluate(program, stack)?;
        Ok(op.on_integers(x, y).unwrap_or_else(|| op.on_anything(x, y)))
    }
}

impl Expression for If {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let [condition, then, otherwise] = &self.0;
        if condition.evaluate(program, stack)? != ZERO {
            then.evaluate(program, stack)
        } else {
            otherwise.evaluate(program, stack)
        }
    }
}

impl Expression for While {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let [condition, body] = &self.0;
        while condition.evaluate(program, stack)? != ZERO {
            body.evaluate(program, stack)?;
        }
        Ok(ZERO)
    }
}

impl Expression for Block {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let mut last = ZERO;
        for item in &self.0 {
            last = item.evaluate(program, stack)?;
        }
        Ok(last)
    }
}

impl Expression for Call {
    fn evaluate(&self, program: &Program, stack: &mut Stack) -> Outcome {
        let argument = self.1.evaluate(program, stack)?;
        let body = &program.bodies[self.0];
        stack.call(argument, |stack| body.evaluate(program, stack))
    }
}
