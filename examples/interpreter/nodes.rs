//! The nodes of the tree.
//!
//! An operation rewrites itself to suit the values that it meets, and never goes back:
//!
//! ```text
//! UninitializedOp --integers--> IntegerOp --anything else, or an overflow--> GenericOp
//! ```

use node_runtime::prelude::*;

use crate::value::{Op, Value};

/// Running recurses as the guest program does, so its calls are limited.
const MAX_CALLS: usize = 200;

pub struct Frame<'a> {
    pub arguments: &'a [Value],
    /// How many calls are under way.
    pub depth: usize,
}

#[interface]
pub trait Expression {
    /// Takes the node's id, not `&self`, so that the node can rewrite itself.
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value>;
}

pub type Child = Id<dyn Expression>;

#[derive(Node)]
pub struct Function {
    pub name: &'static str,
    #[child(required)]
    pub body: Option<Child>,
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct Literal {
    pub value: Value,
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct Argument {
    pub index: usize,
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct If {
    #[child]
    pub condition: Child,
    #[child]
    pub then: Child,
    #[child]
    pub otherwise: Child,
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct Call {
    #[input]
    pub callee: Id<Function>,
    #[child]
    pub arguments: Vec<Child>,
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct UninitializedOp {
    pub op: Op,
    #[child]
    pub operands: [Child; 2],
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct IntegerOp {
    op: Op,
    #[child]
    operands: [Child; 2],
}

#[derive(Node)]
#[node(implements(Expression))]
pub struct GenericOp {
    op: Op,
    #[child]
    operands: [Child; 2],
}

pub fn call(
    graph: &mut Graph,
    function: Id<Function>,
    arguments: &[Value],
    depth: usize,
) -> PhaseResult<Value> {
    let Function { name, body } = graph[function];
    if depth == MAX_CALLS {
        return Err(format!("{name}: more than {MAX_CALLS} nested calls").into());
    }
    let body = body.ok_or("the function has no body")?;
    let frame = Frame {
        arguments,
        depth: depth + 1,
    };
    body.execute(graph, &frame)
}

impl Expression for Literal {
    fn execute(id: Id<Self>, graph: &mut Graph, _: &Frame<'_>) -> PhaseResult<Value> {
        Ok(graph[id].value.clone())
    }
}

impl Expression for Argument {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let index = graph[id].index;
        let value = frame.arguments.get(index).ok_or("too few arguments")?;
        Ok(value.clone())
    }
}

impl Expression for If {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        // A morph keeps a node's id, so these stay right whatever the condition rewrites.
        let If {
            condition,
            then,
            otherwise,
        } = graph[id];
        if condition.execute(graph, frame)? != Value::Integer(0) {
            then.execute(graph, frame)
        } else {
            otherwise.execute(graph, frame)
        }
    }
}

impl Expression for Call {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        // By index, since running an argument needs the graph to be free of borrows.
        let count = graph[id].arguments.len();
        let mut values = Vec::with_capacity(count);
        for index in 0..count {
            let argument = graph[id].arguments[index];
            values.push(argument.execute(graph, frame)?);
        }
        call(graph, graph[id].callee, &values, frame.depth)
    }
}

impl Expression for UninitializedOp {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let UninitializedOp { op, operands } = graph[id];
        let values = execute_both(operands, graph, frame)?;
        let Some(result) = op.on_integers(&values) else {
            return generalize(graph, id.into(), op, operands, &values);
        };
        // A recursive call may have rewritten this very node in the meantime.
        if graph.class_of(id).is::<Self>() {
            graph.because("both operands are integers", |graph| {
                graph.morph(id, IntegerOp { op, operands })
            })?;
        }
        Ok(result)
    }
}

impl Expression for IntegerOp {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let IntegerOp { op, operands } = graph[id];
        let values = execute_both(operands, graph, frame)?;
        match op.on_integers(&values) {
            Some(result) => Ok(result),
            None => generalize(graph, id.into(), op, operands, &values),
        }
    }
}

impl Expression for GenericOp {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let GenericOp { op, operands } = graph[id];
        let values = execute_both(operands, graph, frame)?;
        op.on_anything(&values)
    }
}

fn execute_both(
    [left, right]: [Child; 2],
    graph: &mut Graph,
    frame: &Frame<'_>,
) -> PhaseResult<[Value; 2]> {
    let x = left.execute(graph, frame)?;
    let y = right.execute(graph, frame)?;
    Ok([x, y])
}

/// Turns the node into a `GenericOp`, and finishes its work on the values that it already has.
fn generalize(
    graph: &mut Graph,
    id: NodeId,
    op: Op,
    operands: [Child; 2],
    values: &[Value; 2],
) -> PhaseResult<Value> {
    if !graph.class_of(id).is::<GenericOp>() {
        let [x, y] = values;
        let reason = format!("{op:?} of {x:?} and {y:?} is no integer");
        graph.because(reason, |graph| graph.morph(id, GenericOp { op, operands }))?;
    }
    op.on_anything(values)
}
