//! Seeded random programs. A syntax tree is evaluated as it is, and must agree with its IR after
//! each of some random passes, before and after lowering.
//!
//! `PROGRAMS=100000 cargo test --release -p structured random` runs more of them.

mod emit;
mod evaluate;
mod generate;
mod syntax;

use node_runtime::{Context, Runner, ssa};
use structured::machine::{Machine, Stop};

use self::evaluate::{Behaviour, evaluate};
use self::generate::Random;
use crate::odd::SHARED;

const PASSES: [&str; 12] = [
    "cleanup",
    "dce",
    "dse",
    "gvn",
    "inline",
    "licm",
    "promote",
    "rotate",
    "sccp",
    "simplify",
    "split-edges",
    "thread",
];
const INPUTS: [[i64; 2]; 3] = [[0, 1], [3, -2], [7, 7]];

fn run(module: &ssa::Module, arguments: [i64; 2]) -> Behaviour {
    let mut machine = Machine::default();
    machine.cells = vec![0; SHARED];
    let result = match machine.call(module, "f0", &[arguments[0], arguments[1], 0]) {
        Ok(results) => Some(results[0]),
        Err(Stop::Trap("trap" | "an operation has no result")) => None,
        Err(stop) => panic!("{stop}\n{module}"),
    };
    Behaviour {
        printed: machine.printed,
        shared: machine.cells[..SHARED].to_vec(),
        result,
    }
}

fn check_program(seed: u64) {
    let mut random = Random::new(seed);
    let program = generate::program(&mut random);
    let expected = INPUTS.map(|arguments| evaluate(&program, arguments));
    let mut module = emit::module(&program).unwrap_or_else(|error| panic!("seed {seed}: {error}"));

    let mut some_passes = || match random.below(4) {
        0 => Vec::from_iter(ssa::DEFAULT_PASSES.split(',')),
        _ => Vec::from_iter((0..random.below(16)).map(|_| PASSES[random.below(PASSES.len())])),
    };
    let passes = [vec![""], some_passes(), vec!["lower"], some_passes()].concat();
    if seed.is_multiple_of(2) {
        module.export_only(["f0"]).unwrap();
    }
    let catalog = structured::catalog();
    let runner = Runner::new().threads(1);
    for (position, pass) in passes.into_iter().enumerate() {
        let before = module.clone();
        let fail = |what: String| -> ! {
            panic!("seed {seed}, after `{pass}`: {what}\nBefore it:\n{before}")
        };
        if let Err(error) = module.run_passes(&catalog, pass, &runner) {
            fail(error.to_string());
        }
        if module.verify().is_err() || INPUTS.map(|arguments| run(&module, arguments)) != expected {
            fail(format!("it is broken, or does something else:\n{module}"));
        }
        if position as u64 == seed % 8 {
            module = read_back(&module, seed);
        }
    }
}

/// By way of the text or of the binary form.
fn read_back(module: &ssa::Module, seed: u64) -> ssa::Module {
    let text = module.to_string();
    let read = match seed % 3 {
        0 => ssa::Module::from_bytes(&module.to_bytes().unwrap()),
        _ => ssa::Module::parse(&text),
    };
    let read = read.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
    assert_eq!(read.to_string(), text, "seed {seed}");
    read
}

#[test]
fn random_programs_do_the_same_after_any_passes() {
    let count = std::env::var("PROGRAMS").map_or(400, |count| count.parse().unwrap());
    (0..count).for_each(check_program);
}

#[test]
fn the_passes_find_work_in_random_programs() {
    let catalog = structured::catalog();
    let mut cx = Context::new();
    for seed in 0..100 {
        let program = generate::program(&mut Random::new(seed));
        let mut module = emit::module(&program).unwrap();
        let mut passes = catalog
            .pipeline("Optimize", &format!("{0},lower,{0}", ssa::DEFAULT_PASSES))
            .unwrap();
        cx.run(&mut passes, module.function_mut("f0").unwrap())
            .unwrap();
    }
    let counters = cx.report().counters;
    let names = [
        "dead_results",
        "dead_stores",
        "folded_branches",
        "forwarded_loads",
        "hoisted_instructions",
        "implied_branches",
        "merged_instructions",
        "promoted_allocations",
        "rotated_loops",
        "threaded_edges",
    ];
    for name in names {
        assert!(counters[format!("ssa.{name}").as_str()] > 0, "{name}");
    }
}
