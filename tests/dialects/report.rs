//! For the browser tests: `dialect-report PASSES REPORT` runs the passes on the one function on
//! standard input, even a broken one, writes the report, and prints the result.

use std::{env, io};

use node_igv::Dump;
use node_runtime::ssa::{self, Module, Standard};
use node_runtime::{Runner, prelude::*};
use {arith_dialect::Bool, memory_dialect as _};

#[derive(Node)]
#[node(name = "if", persist, pure, results = types, taken = |_, on: &Bool| usize::from(!on.0))]
struct If {
    #[input]
    on: NodeId,
    #[child(region(choice))]
    then: Id<ssa::Block>,
    #[child(region(choice))]
    otherwise: Id<ssa::Block>,
    types: Vec<ssa::Type>,
}

fn main() -> PhaseResult {
    let [_, passes, report] = &Vec::from_iter(env::args())[..] else {
        return Err("expected the passes and the report's path".into());
    };
    let mut module = Module::parse(io::read_to_string(io::stdin())?)?;
    let runner = Runner::new().contexts(|_| Ok(Context::new().observe(Dump::create(report)?)));
    module.run_passes(&ssa::catalog(Standard), passes, &runner)?;
    print!("{module}");
    Ok(())
}
