//! Random programs through random passes, against the interpreter of their source.
//!
//! `SSA_RUNS` sets the number of programs, and `SSA_SEED` the first seed.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use node_runtime::ssa::{self, Body, CallGraph, Effects, Inlining};
use node_runtime::{Batch, NodeSet, Report, Runner, prelude::*};

use crate::generate::{self, Dice};
use crate::ir::{Alloc, Block, Lie, Load, Ordered, Print, Store, Style};
use crate::lower::{Sealing, lower};
use crate::machine::{Behaviour, Machine, Program, Stop};
use crate::source::Source;
use crate::{checking, print, registers, run_passes};

const PASSES: [&str; 9] = [
    "cleanup",
    "dce",
    "dse",
    "gvn",
    "licm",
    "rotate",
    "sccp",
    "split-edges",
    "thread",
];
const INPUTS: [[i64; 2]; 6] = [[2, 3], [1, 0], [2, 0], [3, 7], [0, -2], [1, 4]];
const FUEL: usize = 300;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

#[test]
fn passes_keep_the_behaviour_with_phis() {
    run_trials(Style::Phis);
}

#[test]
fn passes_keep_the_behaviour_with_block_arguments() {
    run_trials(Style::Arguments);
}

/// Were it otherwise, the tests above would say nothing about that effect.
#[test]
fn each_false_declaration_is_caught() {
    let lies = [
        (Load::class(), Effects::MAY_TRAP),
        (Load::class(), Effects::READS),
        (Store::class(), Effects::MAY_TRAP),
        (Alloc::class(), Effects::PURE),
        (Print::class(), Effects::PURE),
        (Print::class(), Effects::MAY_TRAP),
        (Ordered::class(), Effects::PURE),
    ];
    for (class, effects) in lies {
        let lie = Lie { class, effects };
        let is_caught = (0..300).any(|seed| shows_in_behaviour(lie, seed));
        assert!(is_caught, "{lie:?}");
    }
}

fn shows_in_behaviour(lie: Lie, seed: u64) -> bool {
    let style = Style::Arguments;
    let texts = generate::program(&mut Dice::new(seed));
    let mut trial = Trial::new(style, &texts, &mut Tally::default());
    trial.build(Sealing::Never);
    for graph in &mut trial.graphs {
        graph.add(lie).unwrap();
        run_passes(style, "gvn,licm,dce", graph, &mut checking(style));
    }
    let program = Program {
        graphs: &trial.graphs,
        registers: None,
    };
    let run = |input| Machine::with_fuel(100 * FUEL).run_graphs(&program, input);
    let mut expected = trial.expected.iter();
    expected.any(|(input, behaviour)| run(*input) != *behaviour)
}

fn run_trials(style: Style) {
    let first = setting("SSA_SEED", 0);
    let runs = setting("SSA_RUNS", 150);
    let mut tally = Tally::default();
    for seed in first..first + runs {
        let mut dice = Dice::new(seed);
        let texts = generate::program(&mut dice);
        let mut steps = Vec::new();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            Trial::new(style, &texts, &mut tally).run(&mut dice, &mut steps, &mut tally);
        }));
        assert!(
            outcome.is_ok(),
            "seed {seed}, in {steps:?}:\n{}",
            texts.join("\n\n")
        );
    }
    println!("{style:?}: {:#?}", tally.0);
    // A few programs need not show everything.
    if runs >= 100 {
        tally.assert_all_happened(runs);
    }
}

/// How often each thing happened.
#[derive(Default)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn add(&mut self, what: &str, amount: u64) {
        *self.0.entry(what.to_owned()).or_default() += amount;
    }

    fn add_counters(&mut self, report: &Report) {
        for (name, &amount) in &report.counters {
            self.add(name, amount);
        }
    }

    fn assert_all_happened(&self, runs: u64) {
        let all = [
            "ssa.dead_instructions",
            "ssa.dead_parameters",
            "ssa.dead_stores",
            "ssa.folded_branches",
            "ssa.folded_values",
            "ssa.forwarded_loads",
            "ssa.hoisted_instructions",
            "ssa.inlined_calls",
            "ssa.merged_blocks",
            "ssa.merged_instructions",
            "ssa.redundant_parameters",
            "ssa.rotated_loops",
            "ssa.skipped_blocks",
            "ssa.split_edges",
            "ssa.threaded_edges",
            "ssa.unreachable_blocks",
            "irreducible loops",
            "returns",
            "traps",
        ];
        for what in all {
            let count = self.0.get(what).copied().unwrap_or(0);
            assert!(count >= runs / 40, "only {count} of {what}");
        }
    }
}

/// Its blocks start with the initial values, unless a sealed one looks through to its predecessor.
fn has_a_loop_that_nothing_enters(graph: &Graph) -> bool {
    let blocks = graph.nodes_of::<Block>();
    let roots = blocks
        .clone()
        .filter(|&it| graph.predecessors(it).next().is_none());
    let mut entered = NodeSet::new();
    let mut pending: Vec<NodeId> = roots.map(NodeId::from).collect();
    while let Some(block) = pending.pop() {
        if entered.insert(block) {
            pending.extend(graph.children(block).flat_map(|it| graph.successors(it)));
        }
    }
    entered.len() < blocks.len()
}

/// One program in one style.
struct Trial {
    style: Style,
    graphs: Vec<Graph>,
    /// For each input on which the source ends.
    expected: Vec<([i64; 2], Behaviour)>,
    sources: Vec<Source>,
}

impl Trial {
    fn new(style: Style, texts: &[String], tally: &mut Tally) -> Self {
        let sources: Vec<_> = texts.iter().map(|text| Source::parse(text)).collect();
        let mut expected = Vec::new();
        for input in INPUTS {
            let behaviour = Machine::with_fuel(FUEL).run_sources(&sources, input);
            match behaviour.result {
                Ok(_) => tally.add("returns", 1),
                Err(Stop::OutOfFuel) => continue,
                Err(_) => tally.add("traps", 1),
            }
            expected.push((input, behaviour));
        }
        Trial {
            style,
            graphs: Vec::new(),
            expected,
            sources,
        }
    }

    fn run(&mut self, dice: &mut Dice, steps: &mut Vec<&'static str>, tally: &mut Tally) {
        let style = self.style;
        let mut sealings = [Sealing::Never, Sealing::Early];
        sealings.rotate_left(dice.below(2));
        let sizes = sealings.map(|sealing| self.build(sealing));
        if !self.graphs.iter().any(has_a_loop_that_nothing_enters) {
            assert_eq!(sizes[0], sizes[1], "sealing changes the parameters");
        }
        self.compare_on_registers(tally);

        // They last from pass to pass, as do the analyses that they keep.
        let mut contexts: Vec<_> = self.graphs.iter().map(|_| checking(style)).collect();
        for _ in 0..10 {
            let pass = dice.pick(&PASSES);
            if dice.chance(15) {
                let afterwards = dice.pick(&["", pass]);
                steps.extend(["inline", afterwards]);
                self.inline(afterwards, tally);
            } else {
                steps.push(pass);
                for (graph, cx) in self.graphs.iter_mut().zip(&mut contexts) {
                    run_passes(style, pass, graph, cx);
                }
            }
            self.compare(None);
        }
        if dice.chance(30) {
            steps.push("until stable");
            self.settle(&mut contexts);
        }
        steps.push("registers");
        self.compare_on_registers(tally);
        for cx in contexts {
            tally.add_counters(&cx.report());
        }
    }

    /// Returns the number of parameters in reachable blocks.
    fn build(&mut self, sealing: Sealing) -> usize {
        self.graphs.clear();
        let mut parameter_count = 0;
        for source in &self.sources {
            let graph = lower(self.style, source, sealing).unwrap();
            graph.verify().unwrap();
            ssa::check(&self.style, &graph).unwrap();
            let body = Body::read(&self.style, &graph, &mut Context::new()).unwrap();
            for block in body.cfg().blocks() {
                parameter_count += body.parameters(block).len();
            }
            self.graphs.push(graph);
        }
        self.compare(None);
        parameter_count
    }

    /// No pass undoes the work of another for ever.
    fn settle(&mut self, contexts: &mut [Context]) {
        for (graph, cx) in self.graphs.iter_mut().zip(contexts) {
            let round = ssa::catalog(self.style).pipeline("Settle", "sccp,gvn,licm,dce,cleanup");
            cx.run(&mut round.unwrap().until_stable(20), graph).unwrap();
        }
        self.compare(None);
    }

    fn inline(&mut self, afterwards: &str, tally: &mut Tally) {
        let [alone, shared] = [1, 4].map(|threads| self.inline_on(threads, afterwards));
        assert_eq!(alone.report.counters, shared.report.counters);
        for (one, other) in alone.outputs.iter().zip(&shared.outputs) {
            assert_eq!(one.to_string(), other.to_string());
        }
        tally.add_counters(&alone.report);
        self.graphs = alone.outputs;
    }

    fn inline_on(&self, threads: usize, afterwards: &str) -> Batch<Graph> {
        let style = self.style;
        let runner = Runner::new().threads(threads);
        let runner = runner.contexts(move |_| Ok(checking(style)));
        let calls = CallGraph::of(&style, &self.graphs);
        let batch = calls.compile(&runner, self.graphs.clone(), |mut graph, done, cx| {
            let inlining = Inlining::new(&style, |callee| done.get(callee));
            cx.run(&mut inlining.max_callee_size(80), &mut graph)?;
            run_passes(style, afterwards, &mut graph, cx);
            Ok(graph)
        });
        batch.unwrap()
    }

    fn compare_on_registers(&self, tally: &mut Tally) {
        let mut assignments = Vec::new();
        for graph in &self.graphs {
            let body = Body::read(&self.style, graph, &mut Context::new()).unwrap();
            let loops = body.cfg().loops();
            let irreducible = loops.headers().filter(|&it| loops.is_irreducible(it));
            tally.add("irreducible loops", irreducible.count() as u64);
            registers::compare_liveness(graph, &body);
            assignments.push(registers::assign_two_kinds(graph, &body));
        }
        self.compare(Some(&assignments));
    }

    fn compare(&self, registers: Option<&[ssa::Registers<bool>]>) {
        let program = Program {
            graphs: &self.graphs,
            registers,
        };
        for (input, expected) in &self.expected {
            // Passes add blocks.
            let found = Machine::with_fuel(100 * FUEL).run_graphs(&program, *input);
            assert_eq!(&found, expected, "on {input:?}, as\n{}", self.listing());
        }
    }

    fn listing(&self) -> String {
        let texts: Vec<_> = self
            .graphs
            .iter()
            .map(|it| print::print(self.style, it))
            .collect();
        texts.join("\n\n")
    }
}
