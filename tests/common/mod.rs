#![allow(
    dead_code,
    unused_imports,
    reason = "each test crate uses its own part"
)]

mod classes;

pub use classes::*;
use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, NodeId};

pub fn parse(text: &str) -> Loaded {
    persist::from_text(text, &ClassMap::from_registry()).unwrap()
}

pub fn ids<const N: usize>(loaded: &Loaded, names: [&str; N]) -> [NodeId; N] {
    names.map(|name| loaded.names[name])
}

/// Anything that recursed on a graph would overflow this stack.
pub fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
