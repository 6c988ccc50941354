//! Where a node can go to leave a loop.

use super::Cfg;
use super::adjacency::BlockId;
use super::ancestry::Ancestry;
use super::search::NONE;

/// The forest in which a block's parent is its nearest dominator of a lesser loop depth.
///
/// The ancestors of a block in that forest have rising loop depths, so its parent is found by a
/// binary search among those of its immediate dominator. A walk of the dominator tree keeps them
/// in one array: each block overwrites one entry, and puts it back when its subtree is done.
pub fn shallower_dominators(cfg: &Cfg) -> Ancestry {
    enum Step {
        /// `chain[..len]` is the block's immediate dominator with its ancestors in the forest.
        Enter {
            block: BlockId,
            len: usize,
        },
        Restore {
            position: usize,
            former: BlockId,
        },
    }

    let blocks: Vec<_> = cfg.blocks().collect();
    let loops = cfg.loops();
    let mut parents = vec![NONE; blocks.len()];
    let mut chain = vec![cfg.entry(); blocks.len()];
    let mut steps = vec![Step::Enter {
        block: cfg.entry(),
        len: 0,
    }];
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter { block, len } => {
                let depth = loops.depth(block);
                let position = chain[..len].partition_point(|&above| loops.depth(above) < depth);
                if position > 0 {
                    parents[block.index()] = chain[position - 1].0;
                }
                let former = std::mem::replace(&mut chain[position], block);
                steps.push(Step::Restore { position, former });
                let len = position + 1;
                for &block in cfg.dominators().children(block) {
                    steps.push(Step::Enter { block, len });
                }
            }
            Step::Restore { position, former } => chain[position] = former,
        }
    }
    Ancestry::new(&parents, &blocks)
}
