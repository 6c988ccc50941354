//! Optimises a program, lowers it, optimises it again, and runs it at each stage.

use node_runtime::{PhaseResult, Runner, ssa};
use structured::catalog;
use structured::machine::Machine;

fn main() -> PhaseResult {
    let mut module = ssa::Module::parse_file("sample.ir", include_str!("sample.ir"))?;
    module.export_only(["main"])?;
    let optimize = &format!("inline,{}", ssa::DEFAULT_PASSES);
    let stages = [
        ("As written", ""),
        ("Optimised", optimize),
        ("Lowered", "lower"),
        ("Optimised again", optimize),
    ];
    for (stage, passes) in stages {
        module.run_passes(&catalog(), passes, &Runner::new())?;
        module.verify()?;
        let mut machine = Machine::default();
        let results = machine.call(&module, "main", &[10, 3])?;
        println!(
            "// {stage}: main(10, 3) is {results:?}, in {} steps.\n{module}",
            machine.steps
        );
    }
    Ok(())
}
