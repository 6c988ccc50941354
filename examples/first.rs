use node_runtime::prelude::*;

#[derive(Node)]
#[node(pure)]
struct Const(i64);

#[derive(Node)]
#[node(pure)]
struct Add {
    #[input]
    x: NodeId,
    #[input]
    y: NodeId,
}

struct Fold;

#[phase]
impl Phase for Fold {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        let mut cursor = graph.cursor();
        while let Some(id) = cursor.next(graph) {
            if let Some(&Add { x, y }) = graph.get(id)
                && let Some(&Const(a)) = graph.get(x)
                && let Some(&Const(b)) = graph.get(y)
            {
                let sum = graph.unique(Const(a.wrapping_add(b)))?;
                graph.replace(id, sum)?;
            }
        }
        Ok(())
    }
}

fn main() -> PhaseResult {
    let mut graph = Graph::new();
    let half = graph.add(Const(21))?.into();
    graph.add(Add { x: half, y: half })?;

    let mut cx = Context::new().verify_each(true);
    cx.run(&mut Fold, &mut graph)?;
    assert_eq!(graph.to_string(), "%0 = Const(0: 21)\n%2 = Const(0: 42)\n");
    println!("{graph}\n{}", cx.report());
    Ok(())
}
