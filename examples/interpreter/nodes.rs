//! The nodes of the tree. An operation starts uninitialised, and rewrites itself to suit the values that it meets.

use std::fmt;
use std::sync::Arc;

use node_runtime::prelude::*;

/// Running recurses as the guest program does, so its calls are limited.
const MAX_CALLS: usize = 200;

#[derive(Clone, PartialEq)]
pub enum Value {
    Integer(i64),
    Real(f64),
    Text(Arc<str>),
}

pub struct Frame<'a> {
    pub arguments: &'a [Value],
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

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Less,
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
    body.ok_or("the function has no body")?.execute(
        graph,
        &Frame {
            arguments,
            depth: depth + 1,
        },
    )
}

impl Expression for Literal {
    fn execute(id: Id<Self>, graph: &mut Graph, _: &Frame<'_>) -> PhaseResult<Value> {
        Ok(graph[id].value.clone())
    }
}

impl Expression for Argument {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        Ok(frame
            .arguments
            .get(graph[id].index)
            .ok_or("too few arguments")?
            .clone())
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
            then
        } else {
            otherwise
        }
        .execute(graph, frame)
    }
}

impl Expression for Call {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let values = (0..graph[id].arguments.len())
            .map(|index| graph[id].arguments[index].execute(graph, frame));
        let values = values.collect::<PhaseResult<Vec<_>>>()?;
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
        op.on_integers(&values)
            .map_or_else(|| generalize(graph, id.into(), op, operands, &values), Ok)
    }
}

impl Expression for GenericOp {
    fn execute(id: Id<Self>, graph: &mut Graph, frame: &Frame<'_>) -> PhaseResult<Value> {
        let GenericOp { op, operands } = graph[id];
        op.on_anything(&execute_both(operands, graph, frame)?)
    }
}

fn execute_both(
    [left, right]: [Child; 2],
    graph: &mut Graph,
    frame: &Frame<'_>,
) -> PhaseResult<[Value; 2]> {
    Ok([left.execute(graph, frame)?, right.execute(graph, frame)?])
}

fn generalize(
    graph: &mut Graph,
    id: NodeId,
    op: Op,
    operands: [Child; 2],
    values: &[Value; 2],
) -> PhaseResult<Value> {
    if !graph.class_of(id).is::<GenericOp>() {
        let reason = format!(
            "{op:?} of {:?} and {:?} is no integer",
            values[0], values[1]
        );
        graph.because(reason, |graph| graph.morph(id, GenericOp { op, operands }))?;
    }
    op.on_anything(values)
}

impl Op {
    fn on_integers(self, values: &[Value; 2]) -> Option<Value> {
        let [Value::Integer(x), Value::Integer(y)] = *values else {
            return None;
        };
        match self {
            Op::Add => x.checked_add(y),
            Op::Sub => x.checked_sub(y),
            Op::Mul => x.checked_mul(y),
            Op::Less => Some((x < y).into()),
        }
        .map(Value::Integer)
    }

    fn on_anything(self, values: &[Value; 2]) -> PhaseResult<Value> {
        let real = |value: &Value| match *value {
            Value::Integer(number) => Ok(number as f64),
            Value::Real(number) => Ok(number),
            Value::Text(_) => Err(format!("{self:?} does not take {value:?}")),
        };
        if let Some(result) = self.on_integers(values) {
            return Ok(result);
        }
        Ok(match (self, values) {
            (Op::Add, [Value::Text(x), Value::Text(y)]) => Value::Text(format!("{x}{y}").into()),
            (Op::Add, [x, y]) => Value::Real(real(x)? + real(y)?),
            (Op::Sub, [x, y]) => Value::Real(real(x)? - real(y)?),
            (Op::Mul, [x, y]) => Value::Real(real(x)? * real(y)?),
            (Op::Less, [x, y]) => Value::Integer((real(x)? < real(y)?).into()),
        })
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Integer(number) => number.fmt(f),
            Value::Real(number) => number.fmt(f),
            Value::Text(text) => text.fmt(f),
        }
    }
}
