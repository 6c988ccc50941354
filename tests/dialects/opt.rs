//! An `opt` command for the two dialects.

use node_runtime::ssa::{self, Opt, Standard};
// A crate's classes are registered only if something names the crate.
use {arith_dialect as _, memory_dialect as _};

fn main() -> std::process::ExitCode {
    Opt::new(ssa::catalog(Standard)).main()
}
