//! Holding a wide constant in a local, where that is shorter than to write it at each use.

use node_runtime::NodeMap;
use node_runtime::flow::BlockId;
use node_runtime::prelude::*;
use wasm_encoder::Encode;

use super::Layout;
use crate::ir::{self, Constant, Int, Operation};
use crate::op::Op;

/// A narrower one would save little, and take a register from the engine. `ref.func` is narrower
/// in any valid module, and must be: a local would lose its exact type.
const MIN_BYTES: usize = 5;

/// The size of a `local.get`, of a `local.set`, or of a declaration.
const LOCAL_BYTES: usize = 2;

/// The last place that comes before all uses of a constant that have been seen.
#[derive(Clone, Copy)]
struct Place {
    block: BlockId,
    instruction: NodeId,
}

/// Puts an instruction in the place of each such constant.
pub fn share_wide(graph: &mut Graph, layout: &Layout) -> PhaseResult {
    let integers = graph.nodes_of::<Int>().map(NodeId::from);
    let constants = integers.chain(graph.nodes_of::<Constant>().map(NodeId::from));
    let with_ops = constants.filter_map(|id| Some((id, ir::op_of(graph, id)?)));
    let wanted: Vec<_> = with_ops
        .filter(|&(id, op)| pays(op, graph.use_count(id)))
        .collect();
    if wanted.is_empty() {
        return Ok(());
    }
    let places = places(graph, layout);
    for (constant, op) in wanted {
        // Only unreachable code may use it.
        let Some(place) = places.get(constant) else {
            continue;
        };
        let ty = op.constant_type().expect("it is a constant");
        let shared = graph.add(Operation::within(ty, op, &[]))?;
        graph.insert_before(layout.stacking.statement_start(place.instruction), shared)?;
        graph.replace_uses(constant, shared)?;
    }
    Ok(())
}

fn pays(constant: Op, uses: usize) -> bool {
    if uses < 2 {
        return false;
    }
    let mut bytes = Vec::new();
    constant.instruction().encode(&mut bytes);
    let repeated = uses * bytes.len();
    let shared = bytes.len() + (uses + 2) * LOCAL_BYTES;
    bytes.len() >= MIN_BYTES && shared < repeated
}

/// By constant.
fn places(graph: &Graph, layout: &Layout) -> NodeMap<Place> {
    let body = &*layout.body;
    let dominators = body.cfg().dominators();
    let mut places = NodeMap::new();
    for block in body.cfg().blocks() {
        for &instruction in body.code(block) {
            let operands = graph.inputs(instruction);
            for constant in operands.filter(|&it| ir::is_constant(graph, it)) {
                let place = places.get_or_insert_with(constant, || Place { block, instruction });
                if !dominators.dominates(place.block, block) {
                    let common = dominators.common(place.block, block);
                    place.block = common.expect("both are reachable");
                    place.instruction = body.terminator(place.block);
                }
            }
        }
    }
    places
}
