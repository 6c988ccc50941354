//! The values from outside that the regions of an instruction use.

use std::cmp::Reverse;

use crate::flow::BlockId;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::schema::Node;
use crate::ssa::Body;

/// By owner: the last block outside it that defines a value which is used inside. All such blocks
/// dominate the owner, so a loop around the owner that lacks this one lacks them all.
///
/// A use is captured by each owner between it and its definition, which could make for the square
/// of the depth. So the latest definitions go first, and an owner that has its answer is skipped.
pub fn latest_captures<B: Node>(
    graph: &Graph,
    body: &Body<B>,
    homes: &NodeMap<BlockId>,
) -> Vec<Option<BlockId>> {
    let owners = body.owners();
    if owners.is_empty() {
        return Vec::new();
    }
    let mut uses = Vec::new();
    for block in body.cfg().blocks() {
        let Some(within) = body.within(block) else {
            continue;
        };
        let operands = body.code(block).iter().flat_map(|&it| graph.inputs(it));
        let defined = operands.filter_map(|operand| homes.get(operand).copied());
        uses.extend(
            defined
                .filter(|&it| body.within(it) != Some(within))
                .map(|it| (it, within)),
        );
    }
    uses.sort_unstable_by_key(|&(home, _)| Reverse(home));

    let mut latest = vec![None; owners.len()];
    // By owner: one around it, such that all between them have their answers.
    let mut further_out: Vec<_> = owners.iter().map(|owner| owner.within).collect();
    let mut path = Vec::new();
    for (home, within) in uses {
        // An owner comes after those around it, and `None` before all.
        let mut next = Some(within);
        while let Some(owner) = next.filter(|_| next > body.within(home)) {
            latest[owner].get_or_insert(home);
            path.push(owner);
            next = further_out[owner];
        }
        for owner in path.drain(..) {
            further_out[owner] = next;
        }
    }
    latest
}
