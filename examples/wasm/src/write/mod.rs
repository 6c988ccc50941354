//! From a graph back to a function's bytes.
//!
//! 1. [`stack`] finds the values that can stay on the operand stack.
//! 2. [`presets`] and [`constants`] add instructions that do once what would be done in many
//!    places. If they add any, the first step is taken again.
//! 3. [`locals`] gives the other values locals, unless [`lives`] finds that too costly.
//! 4. [`nesting`] decides where each block goes, and [`control`] writes the structured code
//!    around what [`instructions`] writes.
//! 5. [`code`] resolves the labels, and encodes it.

mod code;
mod constants;
mod control;
mod instructions;
mod lives;
mod locals;
mod nesting;
mod presets;
mod stack;

use std::sync::Arc;

use node_runtime::prelude::*;
use node_runtime::ssa::{Block, Body, Standard};
use wasm_encoder::Function;

use self::instructions::Instructions;
use self::locals::Locals;
use self::presets::Presets;
use self::stack::Stacking;
use crate::keep::Kept;

/// The limits that engines agree on, and that wasmparser holds a module to.
const MAX_LOCALS: usize = 50_000;
const MAX_BYTES: usize = 7_654_321;

/// Encodes a function. It adds instructions that no pass knows, so it comes last.
pub struct Write {
    pub has_results: bool,
    pub max_visits: u64,
    /// The function's body, once the phase has run.
    pub output: Option<Result<Vec<u8>, Kept>>,
}

/// A function's blocks, and the order in which their values are pushed.
struct Layout {
    body: Arc<Body<Block>>,
    stacking: Stacking,
}

#[phase(required)]
impl Phase for Write {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if is_irreducible(&*Body::read(&Standard, graph, cx)?) {
            self.output = Some(Err(Kept::Unsupported));
            return Ok(());
        }
        self.output = Some(match self.prepare(graph, cx)? {
            Some((layout, presets)) => self.encode(graph, &layout, &presets),
            None => Err(Kept::TooCostly),
        });
        Ok(())
    }
}

/// No ready pass makes a loop with two entries, which `loop` cannot express. One of your own might.
fn is_irreducible(body: &Body<Block>) -> bool {
    let loops = body.cfg().loops();
    loops.headers().any(|it| loops.is_irreducible(it))
}

impl Write {
    /// `None` if the locals would cost too much.
    fn prepare(
        &self,
        graph: &mut Graph,
        cx: &mut Context,
    ) -> PhaseResult<Option<(Layout, Presets)>> {
        let Some(layout) = self.lay_out(graph, cx)? else {
            return Ok(None);
        };
        let size_before = graph.len();
        let presets = Presets::add(graph, &layout)?;
        constants::share_wide(graph, &layout)?;
        if graph.len() == size_before {
            return Ok(Some((layout, presets)));
        }
        Ok(self.lay_out(graph, cx)?.map(|layout| (layout, presets)))
    }

    /// The passes may have made values live far longer than the survey saw.
    fn lay_out(&self, graph: &Graph, cx: &mut Context) -> PhaseResult<Option<Layout>> {
        let body = Body::read(&Standard, graph, cx)?;
        if !lives::are_within(self.max_visits, graph, &body) {
            return Ok(None);
        }
        let stacking = Stacking::new(graph, &body);
        Ok(Some(Layout { body, stacking }))
    }

    fn encode(&self, graph: &Graph, layout: &Layout, presets: &Presets) -> Result<Vec<u8>, Kept> {
        let locals = Locals::new(graph, layout);
        let instructions = Instructions::new(graph, layout, &locals, presets);
        let code = control::structure(graph, &layout.body, instructions, self.has_results);
        let mut function = Function::new_with_locals_types(locals.declared());
        code.encode(&mut function);
        if locals.count() > MAX_LOCALS || function.byte_len() > MAX_BYTES {
            return Err(Kept::OverLimit);
        }
        Ok(function.into_raw_body())
    }
}
