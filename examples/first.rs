use node_runtime::prelude::*;

#[derive(Node)]
#[node(constant)]
struct Int(i64);

#[derive(Node)]
#[node(pure, commutative(0, 1))]
struct Add(#[input] NodeId, #[input] NodeId);

#[derive(Node)]
struct Arg;

#[derive(Node)]
struct Return(#[input] NodeId);

#[node_runtime::rules]
fn simplify(node: NodeId) {
    match node {
        Add(x, Int(0)) => x,
        Add(Add(x, Int(a)), Int(b)) => Add(x, Int(a.wrapping_add(b))),
    }
}

fn main() -> PhaseResult {
    let mut graph = Graph::new();
    let mut sum = graph.add(Arg)?.into();
    for step in [5, -5] {
        let step = graph.unique(Int(step))?.into();
        sum = graph.unique(Add(step, sum))?.into();
    }
    graph.add(Return(sum))?;

    let mut cx = Context::new().verify_each(true);
    cx.run(&mut simplify(), &mut graph)?;
    assert_eq!(graph.to_string(), "%0 = Arg\n%5 = Return(0: %0)\n");
    println!("{graph}\n{}", cx.report());
    Ok(())
}
