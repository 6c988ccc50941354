//! What the passes know of memory: `place` tells whether two accesses overlap, and `states` which
//! write a read may see.

mod dead_stores;
mod place;
mod promotion;
mod states;

pub use self::dead_stores::DeadStoreElimination;
pub use self::promotion::AllocationPromotion;
pub use self::states::{Memory, Step};
