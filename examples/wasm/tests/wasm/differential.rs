//! Random modules do the same before and after: results, traps, globals, tables and memory.
//!
//! `WASM_MODULES` says how many of each kind to try.

use arbitrary::Unstructured;
use node_runtime::{PhaseResult, Report, Runner};
use wasm_optimizer::{DEFAULT_PASSES, Optimized, Options, optimize};
use wasm_smith::{Config, InstructionKind, InstructionKinds};

use crate::interpreter::{Event, observe};
use crate::{inspect, programs};

const PASSES: [&str; 11] = [
    "cleanup",
    "dce",
    "dse",
    "rotate",
    "thread",
    "gvn",
    "inline",
    "licm",
    "sccp",
    "simplify",
    "split-edges",
];

/// WebAssembly 2.0.
fn early_features() -> Config {
    Config {
        compact_imports_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        tail_call_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Config::default()
    }
}

/// All that wasmi can run.
fn later_features() -> Config {
    Config {
        custom_page_sizes_enabled: true,
        extended_const_enabled: true,
        max_memories: 3,
        memory64_enabled: true,
        relaxed_simd_enabled: true,
        tail_call_enabled: true,
        wide_arithmetic_enabled: true,
        ..early_features()
    }
}

/// Any, with those that make most functions unsupported in only some modules.
pub fn any_features(seed: u64) -> Config {
    Config {
        acquire_release_atomics_enabled: true,
        exceptions_enabled: seed & 1 != 0,
        gc_enabled: seed & 2 != 0,
        shared_everything_threads_enabled: seed & 12 == 0,
        threads_enabled: true,
        ..later_features()
    }
}

pub fn from_wasm_smith(features: Config, seed: u64) -> Vec<u8> {
    use InstructionKind::{Control, MemoryInt, NumericInt, Parametric, Variable};
    let mut random = fastrand::Rng::with_seed(seed);
    let can_run = !features.threads_enabled;
    let integers = [Control, MemoryInt, NumericInt, Parametric, Variable];
    let config = Config {
        // The specification leaves the bits of a computed NaN open.
        canonicalize_nans: true,
        // Otherwise most functions end at an early trap.
        disallow_traps: can_run && random.bool(),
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
        max_memory64_bytes: 2 << 16,
        memory_max_size_required: true,
        ..features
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

/// A function that is kept tests nothing, so most modules may grow.
fn optimize_somehow(before: &[u8], seed: u64) -> PhaseResult<Optimized> {
    let options = Options {
        passes: passes_for(seed),
        verify_each: true,
        may_grow: !seed.is_multiple_of(5),
        ..Options::default()
    };
    let after = optimize(before, &options)?;
    assert!(options.may_grow || after.bytes.len() <= before.len());
    Ok(after)
}

pub fn module_count(default: u64) -> u64 {
    std::env::var("WASM_MODULES").map_or(default, |it| it.parse().unwrap())
}

/// Returns the merged report, and the share of the modules in which some call returned.
fn compare(generate: fn(u64) -> Vec<u8>, default_count: u64) -> (Report, f64) {
    let count = module_count(default_count);
    let batch = Runner::new().run(0..count, |seed, _| {
        let before = generate(seed);
        let after = optimize_somehow(&before, seed)?;
        let expected = observe(&before, seed);
        assert_eq!(
            observe(&after.bytes, seed),
            expected,
            "{}",
            passes_for(seed)
        );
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
    let (report, returning) = compare(|seed| from_wasm_smith(early_features(), seed), 300);
    assert!(returning > 0.5, "only {returning} of the modules got far");
    assert!(report.counters["ssa.folded_values"] > 0);
}

#[test]
fn modules_with_later_features_do_the_same_and_all_fit_the_ir() {
    let (report, returning) = compare(|seed| from_wasm_smith(later_features(), seed), 300);
    assert!(returning > 0.4, "only {returning} of the modules got far");
    assert_eq!(report.counters["wasm.kept.unsupported"], 0);
}

/// wasmi has no threads, exceptions or typed references.
#[test]
fn modules_with_any_features_stay_valid() {
    let batch = Runner::new().run(0..module_count(400), |seed, _| {
        let before = from_wasm_smith(any_features(seed), seed);
        let after = optimize_somehow(&before, seed)?;
        inspect::validate(&after.bytes);
        Ok(after.report)
    });
    let reports = batch.unwrap_or_else(|error| panic!("{error}")).outputs;
    for counter in ["wasm.optimized", "wasm.kept.unsupported"] {
        let counted = reports.iter().filter(|it| it.counters[counter] > 0);
        assert!(counted.count() > reports.len() / 10, "{counter}");
    }
}

#[test]
fn programs_of_loops_and_locals_do_the_same() {
    let (report, returning) = compare(programs::generate, 150);
    assert!(returning > 0.5, "only {returning} of the programs got far");
    for (name, &count) in &report.counters {
        assert!(
            count > 0 || name.starts_with("wasm.kept"),
            "no program led to {name}"
        );
    }
    let on_branches = ["a branch on a negation", "a branch on x != 0"];
    for rule in ["fold", "x + 0", "x - x", "wrap(extend(x))"]
        .into_iter()
        .chain(on_branches)
    {
        assert!(report.rule_hits[rule] > 0, "no program led to {rule}");
    }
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
