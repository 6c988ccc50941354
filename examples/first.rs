use node_runtime::prelude::*;

#[derive(Node)]
#[node(value_number)]
struct Const {
    value: i64,
}

#[derive(Node)]
#[node(value_number)]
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
            let Some(&Add { x, y }) = graph.get(id) else { continue };
            if let (Some(a), Some(b)) = (graph.get::<Const>(x), graph.get::<Const>(y)) {
                let sum = graph.unique(Const { value: a.value.wrapping_add(b.value) })?;
                graph.replace(id, sum)?;
            }
        }
        Ok(())
    }
}

fn main() -> PhaseResult {
    let mut graph = Graph::new();
    let half = graph.add(Const { value: 21 })?;
    graph.add(Add { x: half.into(), y: half.into() })?;

    let mut cx = Context::new().verify_each(true);
    cx.run(&mut Fold, &mut graph)?;
    assert_eq!(graph.to_string(), "%0 = Const(value: 21)\n%2 = Const(value: 42)\n");
    println!("{graph}\n{}", cx.report());
    Ok(())
}
