//! Random modules do the same before and after: results, traps, globals, tables and memory.
//!
//! `WASM_MODULES` says how many of each kind to try.

use arbitrary::Unstructured;
use node_runtime::{Report, Runner};
use wasm_optimizer::{DEFAULT_PASSES, Options, optimize};
use wasm_smith::{Config, InstructionKind, InstructionKinds};

use crate::interpreter::{Event, observe};
use crate::programs;

const PASSES: [&str; 8] = [
    "cleanup",
    "dce",
    "gvn",
    "inline",
    "licm",
    "sccp",
    "simplify",
    "split-edges",
];

fn from_wasm_smith(seed: u64) -> Vec<u8> {
    use InstructionKind::{Control, MemoryInt, NumericInt, Parametric, Variable};
    let mut random = fastrand::Rng::with_seed(seed);
    let integers = [Control, MemoryInt, NumericInt, Parametric, Variable];
    let config = Config {
        // WebAssembly 2.0.
        compact_imports_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        tail_call_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        // The specification leaves the bits of a computed NaN open.
        canonicalize_nans: true,
        // Otherwise most functions end at an early trap.
        disallow_traps: random.bool(),
        allowed_instructions: match random.u8(..3) {
            0 => InstructionKinds::new(&integers),
            _ => InstructionKinds::all(),
        },
        export_everything: true,
        max_imports: 0,
        min_types: 1,
        min_funcs: 1,
        max_funcs: 5,
        max_instructions: 300,
        max_data_segments: 3,
        max_element_segments: 3,
        max_globals: 5,
        max_tables: 2,
        max_table_elements: 50,
        table_max_size_required: true,
        max_memory32_bytes: 2 << 16,
        memory_max_size_required: true,
        ..Config::default()
    };
    let dice: Vec<_> = (0..8_000).map(|_| random.u8(..)).collect();
    let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&dice)).unwrap();
    module.ensure_termination(200).unwrap();
    module.to_bytes()
}

/// The usual passes for most modules, and any for the rest.
fn passes_for(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(!seed);
    if random.u8(..3) > 0 {
        return DEFAULT_PASSES.to_owned();
    }
    let names = (0..random.u8(..8)).map(|_| random.choice(PASSES).unwrap());
    names.collect::<Vec<_>>().join(",")
}

/// Returns the merged report, and the share of the modules in which some call returned.
fn compare(generate: fn(u64) -> Vec<u8>, default_count: u64) -> (Report, f64) {
    let count = std::env::var("WASM_MODULES").map_or(default_count, |it| it.parse().unwrap());
    let batch = Runner::new().run(0..count, |seed, _| {
        let before = generate(seed);
        let options = Options {
            passes: passes_for(seed),
            verify_each: true,
            ..Options::default()
        };
        let after = optimize(&before, &options)?;
        let expected = observe(&before, seed);
        assert_eq!(observe(&after.bytes, seed), expected, "{}", options.passes);
        let has_returned = expected.iter().any(|it| matches!(it, Event::Returned(_)));
        Ok((after.report, has_returned))
    });
    let mut report = Report::default();
    let mut returning = 0.0;
    for (own, has_returned) in batch.unwrap_or_else(|error| panic!("{error}")).outputs {
        report.merge(&own);
        returning += f64::from(has_returned);
    }
    (report, returning / count as f64)
}

#[test]
fn modules_from_wasm_smith_do_the_same() {
    let (report, returning) = compare(from_wasm_smith, 300);
    assert!(returning > 0.5, "only {returning} of the modules got far");
    assert!(report.counters["ssa.folded_values"] > 0);
}

#[test]
fn programs_of_loops_and_locals_do_the_same() {
    let (report, returning) = compare(programs::generate, 150);
    assert!(returning > 0.5, "only {returning} of the programs got far");
    for (name, &count) in report.counters.iter().chain(&report.rule_hits) {
        assert!(count > 0, "no program led to {name}");
    }
    assert_eq!(report.rule_hits.len(), 3);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_counts() {
    for seed in 0..10 {
        let module = programs::generate(seed);
        let [one, four] = [1, 4].map(|threads| {
            let options = Options {
                threads,
                ..Options::default()
            };
            optimize(&module, &options).unwrap()
        });
        assert_eq!(one.bytes, four.bytes);
        assert_eq!(one.report.counters, four.report.counters);
    }
}
