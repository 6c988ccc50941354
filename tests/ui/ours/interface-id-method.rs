use node_runtime::prelude::*;

#[interface]
trait A {
    fn twin(id: Id<Self>, graph: &mut Graph) -> Id<Self>;
    fn no_graph(id: Id<Self>);
    fn generic<T>(id: Id<Self>, graph: &mut Graph, value: T);
    fn visit(id: Id<Self>, graph: &mut Graph, visitor: &mut impl FnMut());
}

fn main() {}
