//! The interpreter on a graph, written twice: to rewrite itself, and only to read.

use node_runtime::prelude::*;

use super::{Op, Outcome, Source, Stack, Trap, Value, ZERO, start};

#[interface]
trait Expression {
    /// An operation morphs itself to suit the values that it meets.
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome;
    /// Leaves the tree as it is.
    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome;
}

type Child = Id<dyn Expression>;

#[derive(Node)]
struct Function {
    #[child(required)]
    body: Option<Child>,
}

#[derive(Node)]
#[node(implements(Expression))]
struct Literal(Value);

#[derive(Node)]
#[node(implements(Expression))]
struct Get(usize);

#[derive(Node)]
#[node(implements(Expression))]
struct Set(usize, #[child] Child);

#[derive(Node)]
#[node(implements(Expression))]
struct NewOp(Op, #[child] [Child; 2]);

#[derive(Node)]
#[node(implements(Expression))]
struct IntegerOp(Op, #[child] [Child; 2]);

#[derive(Node)]
#[node(implements(Expression))]
struct GenericOp(Op, #[child] [Child; 2]);

#[derive(Node)]
#[node(implements(Expression))]
struct If(#[child] [Child; 3]);

#[derive(Node)]
#[node(implements(Expression))]
struct While(#[child] [Child; 2]);

#[derive(Node)]
#[node(implements(Expression))]
struct Block(#[child] Vec<Child>);

#[derive(Node)]
#[node(implements(Expression))]
struct Call(#[input] Id<Function>, #[child] Child);

pub struct Program {
    graph: Graph,
    functions: Vec<Id<Function>>,
}

impl Program {
    pub(super) fn new(bodies: &[Source]) -> Self {
        let mut graph = Graph::new();
        let declare = |_| graph.add(Function { body: None }).unwrap();
        let functions = bodies.iter().map(declare).collect();
        let mut program = Program { graph, functions };
        for (number, source) in bodies.iter().enumerate() {
            let body = program.build(source);
            let function = program.functions[number];
            program.graph.set(function, Function::BODY, body).unwrap();
        }
        program
    }

    fn build(&mut self, source: &Source) -> Child {
        match source {
            Source::Literal(number) => self.add(|_| Literal(Value::Integer(*number))),
            Source::Get(local) => self.add(|_| Get(*local)),
            Source::Set(local, value) => self.add(|it| Set(*local, it.build(value))),
            Source::Binary(op, parts) => self.add(|it| NewOp(*op, it.build_each(parts))),
            Source::If(parts) => self.add(|it| If(it.build_each(parts))),
            Source::While(parts) => self.add(|it| While(it.build_each(parts))),
            Source::Block(items) => {
                self.add(|it| Block(items.iter().map(|item| it.build(item)).collect()))
            }
            Source::Call(callee, argument) => {
                self.add(|it| Call(it.functions[*callee], it.build(argument)))
            }
        }
    }

    fn build_each<const N: usize>(&mut self, parts: &[Source; N]) -> [Child; N] {
        parts.each_ref().map(|part| self.build(part))
    }

    fn add<T: Node>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Child {
        let node = make(self);
        let id = self.graph.add(node).unwrap();
        self.graph.downcast(id).unwrap()
    }

    pub fn execute(&mut self) -> u64 {
        let main = body_of(&self.graph, self.functions[0]);
        start(|stack| main.execute(&mut self.graph, stack))
    }

    pub fn evaluate(&self) -> u64 {
        let main = body_of(&self.graph, self.functions[0]);
        start(|stack| self.graph[main].evaluate(&self.graph, stack))
    }
}

#[inline]
fn body_of(graph: &Graph, function: Id<Function>) -> Child {
    graph[function].body.expect("each function has a body")
}

impl Expression for Literal {
    fn execute(id: Id<Self>, graph: &mut Graph, _: &mut Stack) -> Outcome {
        Ok(graph[id].0)
    }

    fn evaluate(&self, _: &Graph, _: &mut Stack) -> Outcome {
        Ok(self.0)
    }
}

impl Expression for Get {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        Ok(*stack.local(graph[id].0))
    }

    fn evaluate(&self, _: &Graph, stack: &mut Stack) -> Outcome {
        Ok(*stack.local(self.0))
    }
}

impl Expression for Set {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let Set(local, source) = graph[id];
        let value = source.execute(graph, stack)?;
        *stack.local(local) = value;
        Ok(value)
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let value = graph[self.1].evaluate(graph, stack)?;
        *stack.local(self.0) = value;
        Ok(value)
    }
}

impl Expression for NewOp {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let NewOp(op, [left, right]) = graph[id];
        let x = left.execute(graph, stack)?;
        let y = right.execute(graph, stack)?;
        let Some(result) = op.on_integers(x, y) else {
            become_a(graph, id.into(), GenericOp(op, [left, right]))?;
            return Ok(op.on_anything(x, y));
        };
        // A recursive call may have rewritten this very node in the meantime.
        if graph.class_of(id).is::<Self>() {
            become_a(graph, id.into(), IntegerOp(op, [left, right]))?;
        }
        Ok(result)
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        GenericOp(self.0, self.1).evaluate(graph, stack)
    }
}

impl Expression for IntegerOp {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let IntegerOp(op, [left, right]) = graph[id];
        let x = left.execute(graph, stack)?;
        let y = right.execute(graph, stack)?;
        if let Some(result) = op.on_integers(x, y) {
            return Ok(result);
        }
        become_a(graph, id.into(), GenericOp(op, [left, right]))?;
        Ok(op.on_anything(x, y))
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let IntegerOp(op, [left, right]) = *self;
        let x = graph[left].evaluate(graph, stack)?;
        let y = graph[right].evaluate(graph, stack)?;
        Ok(op.on_integers(x, y).unwrap_or_else(|| op.on_anything(x, y)))
    }
}

impl Expression for GenericOp {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let GenericOp(op, [left, right]) = graph[id];
        let x = left.execute(graph, stack)?;
        let y = right.execute(graph, stack)?;
        Ok(op.on_anything(x, y))
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let GenericOp(op, [left, right]) = *self;
        let x = graph[left].evaluate(graph, stack)?;
        let y = graph[right].evaluate(graph, stack)?;
        Ok(op.on_anything(x, y))
    }
}

#[cold]
fn become_a(graph: &mut Graph, id: NodeId, node: impl Node) -> Result<(), Trap> {
    graph.morph(id, node).map_err(|_| Trap::Rewriting)?;
    Ok(())
}

impl Expression for If {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let [condition, then, otherwise] = graph[id].0;
        if condition.execute(graph, stack)? != ZERO {
            then.execute(graph, stack)
        } else {
            otherwise.execute(graph, stack)
        }
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let [condition, then, otherwise] = self.0;
        if graph[condition].evaluate(graph, stack)? != ZERO {
            graph[then].evaluate(graph, stack)
        } else {
            graph[otherwise].evaluate(graph, stack)
        }
    }
}

impl Expression for While {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let [condition, body] = graph[id].0;
        while condition.execute(graph, stack)? != ZERO {
            body.execute(graph, stack)?;
        }
        Ok(ZERO)
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let [condition, body] = self.0;
        while graph[condition].evaluate(graph, stack)? != ZERO {
            graph[body].evaluate(graph, stack)?;
        }
        Ok(ZERO)
    }
}

impl Expression for Block {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let mut last = ZERO;
        // By index, since running an item needs the graph to be free of borrows.
        for index in 0..graph[id].0.len() {
            last = graph[id].0[index].execute(graph, stack)?;
        }
        Ok(last)
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let mut last = ZERO;
        for &item in &self.0 {
            last = graph[item].evaluate(graph, stack)?;
        }
        Ok(last)
    }
}

impl Expression for Call {
    fn execute(id: Id<Self>, graph: &mut Graph, stack: &mut Stack) -> Outcome {
        let Call(callee, argument) = graph[id];
        let argument = argument.execute(graph, stack)?;
        let body = body_of(graph, callee);
        stack.call(argument, |stack| body.execute(graph, stack))
    }

    fn evaluate(&self, graph: &Graph, stack: &mut Stack) -> Outcome {
        let argument = graph[self.1].evaluate(graph, stack)?;
        let body = body_of(graph, self.0);
        stack.call(argument, |stack| graph[body].evaluate(graph, stack))
    }
}
