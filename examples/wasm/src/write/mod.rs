//! From a graph back to a function's bytes.
//!
//! 1. [`stack`] finds the values that can stay on the operand stack.
//! 2. [`locals`] gives the others locals.
//! 3. [`nesting`] decides where each block goes, and [`control`] writes the structured code
//!    around what [`instructions`] writes.
//! 4. [`code`] resolves the labels, and encodes it.

mod code;
mod control;
mod instructions;
mod locals;
mod nesting;
mod stack;

use node_runtime::prelude::*;
use node_runtime::ssa::Body;
use wasm_encoder::Function;

use self::instructions::Instructions;
use self::locals::Locals;
use self::stack::Stacking;
use crate::describe::Wasm;

/// The limits that engines agree on, and that wasmparser holds a module to.
const MAX_LOCALS: usize = 50_000;
const MAX_BYTES: usize = 7_654_321;

/// Encodes a function, and leaves its graph as it is.
pub struct Write {
    pub has_results: bool,
    /// The function's body, unless that would pass a limit.
    pub output: Option<Vec<u8>>,
}

#[phase(required)]
impl Phase for Write {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let body = Body::read(&Wasm, graph, cx)?;
        let stacking = Stacking::new(graph, &body);
        let locals = Locals::new(graph, &body, &stacking);
        let instructions = Instructions::new(graph, &body, &stacking, &locals);
        let code = control::structure(graph, &body, instructions, self.has_results);

        let mut function = Function::new_with_locals_types(locals.declared());
        code.encode(&mut function);
        let fits = locals.count() <= MAX_LOCALS && function.byte_len() <= MAX_BYTES;
        self.output = fits.then(|| function.into_raw_body());
        Ok(())
    }
}
