//! Where memory may have been written.

use crate::flow::{BlockId, Cfg};
use crate::schema::NodeId;

/// By loop header: whether the loop writes. `writes` tells that of each block.
pub fn loops_that_write<L>(cfg: &Cfg<L>, writes: impl Iterator<Item = bool>) -> Vec<bool> {
    let mut by_header: Vec<_> = writes.collect();
    // A header comes before its loop's other blocks.
    for block in cfg.blocks().rev() {
        if let Some(header) = cfg.loops().parent(block) {
            by_header[header.index()] |= by_header[block.index()];
        }
    }
    by_header
}

/// A state of memory. Between two places in one state, of which the first dominates the second,
/// nothing is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    After(NodeId),
    /// Several meet at the start of this block.
    Joined(BlockId),
}

/// By block: the state at its start, given the last write of each.
pub fn states_at_start<L>(cfg: &Cfg<L>, last_writes: &[Option<NodeId>]) -> Vec<State> {
    let loops = cfg.loops();
    let loop_writes = loops_that_write(cfg, last_writes.iter().map(Option::is_some));
    let mut states: Vec<State> = Vec::with_capacity(last_writes.len());
    for block in cfg.blocks() {
        // An irreducible loop may be entered at its side, in another state.
        let may_change_around =
            loops.is_header(block) && (loop_writes[block.index()] || loops.is_irreducible(block));
        let at_end =
            |it: &BlockId| last_writes[it.index()].map_or(states[it.index()], State::After);
        let earlier = cfg.predecessors(block).iter().filter(|&&it| it < block);
        let mut arriving = earlier.map(at_end);
        let first = arriving.next().filter(|_| !may_change_around);
        let common = first.filter(|&first| arriving.all(|other| other == first));
        states.push(common.unwrap_or(State::Joined(block)));
    }
    states
}
