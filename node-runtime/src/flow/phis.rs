//! Whether each phi has one operand for each edge into its block.

use super::Role;
use super::adjacency::BlockId;
use super::blocks::Blocks;
use super::description::Description;
use crate::graph::Graph;
use crate::schema::{Error, ErrorKind, NodeId, Result};

pub fn check_phis(graph: &Graph, description: &Description, blocks: &Blocks) -> Result<()> {
    let mut sources: Vec<Option<BlockId>> = Vec::new();
    for (phi, role) in description.nodes() {
        let Role::Phi(merge) = role else { continue };
        let block = blocks.block_of[merge.index()].expect("a merge is a control node");
        let edges = blocks.cfg.predecessors(block);
        let listed = description.phi_predecessors(phi, merge);
        let operand_count = description.operands.of(phi.index()).len();
        if operand_count != edges.len() || listed.len() != edges.len() {
            let cause = format!(
                "has {operand_count} operands for {} listed predecessors, and {} edges lead to \
                 its merge",
                listed.len(),
                edges.len()
            );
            return Err(misfit(graph, phi, &cause));
        }

        sources.clear();
        sources.extend(listed.iter().map(|node| blocks.block_of[node.index()]));
        sources.sort_unstable();
        if !sources.iter().copied().eq(edges.iter().copied().map(Some)) {
            let cause = "lists other predecessors than those that lead to its merge";
            return Err(misfit(graph, phi, cause));
        }
    }
    Ok(())
}

#[cold]
fn misfit(graph: &Graph, phi: NodeId, cause: &str) -> Error {
    let message = format!("the phi {} {cause}", graph.label(phi));
    let hint = "`predecessors` must list them all, in the order of the phi's fields";
    let error = Error::new(ErrorKind::BadControlFlow, message).about([phi]);
    error.with_hint(hint)
}
