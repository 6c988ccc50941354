//! An optimiser for [Bril](https://capra.cs.cornell.edu/bril/), and the model for a small compiler.
//!
//! Read `ir` first, which is all that the toolkit is told about the language. `read` and `write` are
//! the way into SSA form and out of it.

mod ir;
mod json;
mod read;
mod rules;
mod write;

use node_runtime::prelude::*;
use node_runtime::{Report, Runner, ssa};

pub fn default_passes() -> String {
    format!("inline,{}", ssa::DEFAULT_PASSES)
}

/// A program in SSA form.
pub struct Program {
    json: json::Program,
    pub module: ssa::Module,
}

impl Program {
    pub fn from_json(bytes: &[u8]) -> PhaseResult<Program> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let json = serde_json::from_slice(bytes);
        let json = json.map_err(|error| format!("this is not Bril's JSON: {error}"))?;
        let mut module = read::read(&json)?;
        if module.function("main").is_some() {
            module.export_only(["main"])?;
        }
        Ok(Program { json, module })
    }

    pub fn optimize(&mut self, passes: &str, verify_each: bool) -> PhaseResult<Report> {
        let runner = Runner::new().contexts(move |_| {
            let cx = Context::new().verify_each(verify_each);
            let check = |graph: &Graph| Ok(ssa::check(&ssa::Standard, graph)?);
            Ok(if verify_each {
                cx.with_check(check)
            } else {
                cx
            })
        });
        let simplify = || ssa::simplify(ssa::Standard).join(rules::algebra());
        let catalog = ssa::catalog(ssa::Standard).with("simplify", simplify);
        self.module.run_passes(&catalog, passes, &runner)
    }

    pub fn into_json(mut self) -> PhaseResult<String> {
        let functions = &mut self.json.functions;
        functions.retain(|function| self.module.function(&function.name).is_some());
        for (graph, function) in self.module.functions().iter().zip(functions) {
            write::write(graph, function)?;
        }
        Ok(serde_json::to_string(&self.json)? + "\n")
    }
}
