//! The classes, and expressions of them as text.

use node_runtime::{Edges, Rewriter, Sequence, Type, prelude::*};

#[derive(Type, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int,
    Bool,
}

#[derive(Node)]
#[node(constant, result = Scalar::Int)]
pub struct Int(pub i64);

#[derive(Node)]
#[node(constant, result = Scalar::Bool)]
pub struct Bool(pub bool);

#[derive(Node)]
#[node(constant)]
pub struct Float(pub f64);

#[derive(Node)]
#[node(pure, result = Scalar::Int)]
pub struct Arg(pub char);

#[derive(Node)]
#[node(pure, commutative(x, y), types(x = Scalar::Int, y = x), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_add(y.0))))]
pub struct Add {
    #[input]
    pub x: NodeId,
    #[input]
    pub y: NodeId,
}

#[derive(Node)]
#[node(pure, commutative(0), types(0 = Scalar::Int), result = Scalar::Int)]
#[node(fold = |_, xy: &[Int]| Some(Int(xy[0].0.wrapping_mul(xy[1].0))))]
pub struct Mul(#[input] pub [NodeId; 2]);

#[derive(Node)]
#[node(pure, types(0 = Scalar::Int, 1 = 0), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| Some(Int(x.0.wrapping_sub(y.0))))]
pub struct Sub(#[input] pub NodeId, #[input] pub NodeId);

#[derive(Node)]
#[node(value_number, effects(may_trap), types(0 = Scalar::Int, 1 = 0), result = Scalar::Int)]
#[node(fold = |_, x: &Int, y: &Int| x.0.checked_div(y.0).map(Int))]
pub struct Div(#[input] pub NodeId, #[input] pub NodeId);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Plain,
    Shift(u8),
    Named { name: String },
}

#[derive(Edges)]
pub enum Operand {
    Immediate(i64),
    #[edges(commutative(0, 1))]
    Either(#[input] NodeId, #[input] NodeId),
}

#[derive(Node)]
#[node(pure)]
pub struct Wide {
    pub op: Op,
    #[input]
    pub maybe: Option<NodeId>,
    #[input]
    pub list: Vec<NodeId>,
    #[edges]
    pub operand: Operand,
}

#[derive(Node)]
#[node(terminator)]
pub struct Return(#[input] pub NodeId);

#[derive(Node)]
pub struct Block(#[child] pub Sequence<NodeId>);

pub fn add(graph: &mut Graph, node: impl Node) -> NodeId {
    graph.unique(node).unwrap().into()
}

/// Builds an expression such as `+ a * 2 b`, with each operator first.
pub fn parse(graph: &mut Graph, words: &mut dyn Iterator<Item = &str>) -> NodeId {
    let word = words.next().unwrap();
    if let Ok(value) = word.parse() {
        return add(graph, Int(value));
    }
    if !"+*-/".contains(word) {
        return add(graph, Arg(word.parse().unwrap()));
    }
    let [x, y] = [(); 2].map(|()| parse(graph, words));
    match word {
        "+" => graph.add(Add { x, y }).unwrap().into(),
        "*" => graph.add(Mul([x, y])).unwrap().into(),
        "-" => graph.add(Sub(x, y)).unwrap().into(),
        _ => graph.add(Div(x, y)).unwrap().into(),
    }
}

pub fn show(graph: &Graph, id: NodeId) -> String {
    if let Some(&Arg(name)) = graph.get(id) {
        return name.to_string();
    }
    let operator = match graph.class_of(id).name() {
        "Add" => "+",
        "Mul" => "*",
        "Sub" => "-",
        "Div" => "/",
        _ => return format!("{:?}", graph.data(id).next().unwrap().1),
    };
    let operands: Vec<_> = graph.inputs(id).map(|it| show(graph, it)).collect();
    format!("{operator} {}", operands.join(" "))
}

/// What the rules make of a floating node.
pub fn rewrite(graph: &mut Graph, mut rules: Rewriter<'_>, id: NodeId) -> PhaseResult<NodeId> {
    let end = graph.add(Return(id))?;
    Context::new().verify_each(true).run(&mut rules, graph)?;
    Ok(graph[end].0)
}

#[track_caller]
pub fn rewritten(rules: Rewriter<'_>, text: &str) -> String {
    let mut graph = Graph::new();
    let id = parse(&mut graph, &mut text.split(' '));
    match rewrite(&mut graph, rules, id) {
        Ok(id) => show(&graph, id),
        Err(error) => error.to_string(),
    }
}
