//! Programs in Bril's JSON survive being printed and read.

use std::{env, fs};

use bril_optimizer::{Program, default_passes};
use node_runtime::ssa::Module;
use node_runtime::{Graph, PhaseResult};

/// The text leaves those out.
fn without_unused_constants(graph: &Graph) -> PhaseResult<Graph> {
    let mut used = graph.clone();
    for id in graph.nodes() {
        if graph.class_of(id).is_constant() && graph.use_count(id) == 0 {
            used.remove(id)?;
        }
    }
    Ok(used)
}

fn check(name: &str, module: &Module) -> PhaseResult {
    let text = module.to_string();
    let read = Module::parse_file(name, &text)?;
    assert_eq!(read.to_string(), text, "{name}");
    for (position, graph) in module.functions().iter().enumerate() {
        let is_equal =
            without_unused_constants(graph)?.structurally_eq(&read.functions()[position]);
        assert!(is_equal, "function {position} of {name}");
    }
    Ok(())
}

#[test]
#[ignore = "needs a folder of programs in JSON, named by BRIL_PROGRAMS"]
fn each_function_reads_back_equal_before_and_after_the_passes() -> PhaseResult {
    let mut function_count = 0;
    for entry in fs::read_dir(env::var("BRIL_PROGRAMS")?)? {
        let path = entry?.path();
        let name = path.display().to_string();
        let mut program = Program::from_json(&fs::read(&path)?)?;
        check(&name, &program.module)?;
        program.optimize(&default_passes(), false)?;
        check(&name, &program.module)?;
        function_count += program.module.functions().len();
    }
    assert!(function_count > 0, "the folder holds no program");
    println!("{function_count} functions read back");
    Ok(())
}
