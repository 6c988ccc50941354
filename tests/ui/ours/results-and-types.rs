use node_runtime::{Type, prelude::*};

#[derive(Node)]
#[node(result = ty, results = types)]
struct Both {
    ty: Type,
    types: Vec<Type>,
}

#[derive(Node)]
#[node(results = arguments, types(argument = 7, next = arguments))]
struct Call {
    #[input]
    arguments: Vec<NodeId>,
    #[successor]
    next: NodeId,
}

#[derive(Node)]
#[node(types(x))]
struct Not(#[input] NodeId);

#[derive(Type, Clone, Debug, PartialEq, Eq, Hash)]
struct Vector<T>(T);

fn main() {}
