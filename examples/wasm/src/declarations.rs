//! The functions of a module as the toolkit sees them: named by their indices, and typed.

use node_runtime::prelude::*;
use node_runtime::ssa::{self, Type};
use serde::{Deserialize, Serialize};
use wasmparser::ValType;

use crate::ir::Call;
use crate::keep::Outcome;
use crate::module::{Module, Source};
use crate::op::Ty;

/// Stands for any type that the IR lacks, in the signature of a function that has no graph.
#[derive(Type, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Lacking {
    Ref,
}

/// The function with this index, in the module of `source`.
pub fn declaration(source: &Source<'_>, index: u32) -> ssa::Function {
    let signature = source.signature_of(index);
    let convert = |&parsed: &ValType| match Ty::of(parsed) {
        Some(ty) => ty.into(),
        // `ref.func` may be passed as one, and the IR takes that for a `funcref`.
        None if source.is_function_reference(parsed) => Ty::FuncRef.into(),
        None => Lacking::Ref.into(),
    };
    let parameters: Vec<Type> = signature.params().iter().map(convert).collect();
    let results: Vec<Type> = signature.results().iter().map(convert).collect();
    ssa::Function::new(index.to_string(), parameters, results)
}

/// Takes the graphs out of the outcomes. A function that has none is declared, as an import is.
pub fn gather(module: &Module<'_>, outcomes: &mut [Outcome]) -> PhaseResult<ssa::Module> {
    let mut gathered = ssa::Module::new();
    let Some(first) = module.functions.first() else {
        return Ok(gathered);
    };
    for imported in 0..first.index() {
        gathered.declare(declaration(first, imported))?;
    }
    for (source, outcome) in module.functions.iter().zip(outcomes) {
        match outcome.as_mut().ok().and_then(|it| it.graph.take()) {
            Some(graph) => gathered.add(*graph)?,
            None => gathered.declare(declaration(source, source.index()))?,
        }
    }
    Ok(gathered)
}

/// The checker sees one graph, so it cannot hold a call to the signature of its callee.
pub fn check_calls(source: &Source<'_>, graph: &Graph) -> PhaseResult {
    for id in graph.nodes_of::<Call>() {
        let call = &graph[id];
        let callee = declaration(source, call.function_index);
        let passed = call.arguments.iter().map(|&it| graph.type_of(it));
        if !passed.eq(callee.parameters.into_iter().map(Some)) || call.gives != callee.results {
            return Err(format!("call {id} does not fit the signature of @{}", callee.name).into());
        }
    }
    Ok(())
}
