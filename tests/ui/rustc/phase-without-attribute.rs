use node_runtime::prelude::*;

struct A;

impl Phase for A {
    fn run(&mut self, _: &mut Graph, _: &mut Context) -> PhaseResult {
        Ok(())
    }
}

fn main() {}
