//! Three dialects that know nothing of each other, and a lowering of one to the others.
//! docs/regions.md walks through them.

pub mod arith;
pub mod lower;
pub mod machine;
pub mod memory;
pub mod scalar;
pub mod scf;

use node_runtime::{PhaseCatalog, ssa};

/// The ready passes, and `lower`.
pub fn catalog() -> PhaseCatalog<'static> {
    let simplify = || ssa::simplify(ssa::Standard).join(arith::rules());
    let ready = ssa::catalog(ssa::Standard);
    ready
        .with("simplify", simplify)
        .with("lower", lower::to_blocks)
}
