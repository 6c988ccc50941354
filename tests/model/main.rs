//! Random edits against a naive model: both must accept the same edits, refuse the others for the
//! same cause, and end up alike. Set `MODEL_RUNS` for a longer test.

mod classes;
mod dice;
mod edit;
mod naive;
mod predict;
mod queries;

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use node_runtime::prelude::*;
use node_runtime::{ClassMap, ErrorKind, persist};
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::classes::{Add, Const};
use crate::dice::Dice;
use crate::edit::Edit;
use crate::naive::Naive;

const STEPS: usize = 60;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MODEL_RUNS").map_or(100, |runs| runs.parse().unwrap())
}

/// What the runs have got to try.
#[derive(Default)]
struct Coverage {
    accepted: HashSet<Discriminant<Edit>>,
    refused: HashSet<ErrorKind>,
}

struct Run<'a> {
    model: Naive,
    random: TestRng,
    /// Whether to ask all queries after each step.
    is_thorough: bool,
    coverage: &'a mut Coverage,
}

/// The payload of a panic that a transaction must survive.
struct OnPurpose;

impl<'a> Run<'a> {
    fn new(seed: u64, coverage: &'a mut Coverage) -> Self {
        let seed = seed.to_le_bytes().repeat(4);
        Run {
            model: Naive::default(),
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &seed),
            is_thorough: true,
            coverage,
        }
    }

    fn dice<'d>(&'d mut self, graph: &'d Graph) -> Dice<'d> {
        Dice {
            random: &mut self.random,
            graph,
        }
    }

    fn build(&mut self) -> Graph {
        self.build_in(Graph::new())
    }

    fn build_in(&mut self, mut graph: Graph) -> Graph {
        for step in 0..STEPS {
            self.step(&mut graph);
            if step % 25 == 24 {
                graph = graph.clone();
            }
        }
        graph
    }

    fn step(&mut self, graph: &mut Graph) {
        if self.dice(graph).chance(8) {
            self.transaction(graph);
        } else {
            self.edit(graph);
        }
        if self.is_thorough {
            queries::check_all(graph, &self.model);
        }
    }

    fn edit(&mut self, graph: &mut Graph) {
        let edit = self.dice(graph).edit();
        let is_tracked = self.dice(graph).chance(50);
        let version = graph.version();
        let control_version = graph.control_version();
        let (outcome, changes) = match is_tracked {
            true => graph.track(|graph| edit.apply(graph)),
            false => (edit.apply(graph), Vec::new()),
        };
        match (outcome, predict::predict(&self.model, &edit)) {
            (Ok(()), Ok(after)) => {
                assert_eq!(Naive::read(graph), after, "{edit:?} gave\n{graph}");
                assert!(after.nodes == self.model.nodes || graph.version() != version);
                if graph.control_version() == control_version {
                    let [was, is] = [&self.model, &after].map(queries::control_flow);
                    assert_eq!(was, is, "{edit:?}");
                }
                if is_tracked {
                    queries::check_changes(&changes, &self.model, &after);
                }
                self.model = after;
                self.coverage.accepted.insert(discriminant(&edit));
            }
            (Err(error), Err(causes)) if causes.contains(&error.kind()) => {
                assert!(changes.is_empty() && graph.version() == version, "{edit:?}");
                self.coverage.refused.insert(error.kind());
            }
            (outcome, predicted) => {
                let predicted = predicted.map(drop);
                panic!("{edit:?} gave {outcome:?}, not {predicted:?}, and left\n{graph}");
            }
        }
    }

    /// Some steps, which may be transactions again, and then success, an error or a panic.
    fn transaction(&mut self, graph: &mut Graph) {
        let before = self.model.clone();
        let fingerprint = queries::fingerprint(graph);
        let step_count = self.dice(graph).below(8);
        let succeeds = self.dice(graph).chance(30);
        let panics = self.dice(graph).chance(20);
        let attempt = |graph: &mut Graph| {
            for _ in 0..step_count {
                self.step(graph);
            }
            match (succeeds, panics) {
                (true, _) => Ok(()),
                (false, false) => Err(()),
                (false, true) => resume_unwind(Box::new(OnPurpose)),
            }
        };
        let caught =
            |graph: &mut Graph| catch_unwind(AssertUnwindSafe(|| graph.transaction(attempt)));
        match graph.track(caught) {
            (Ok(Ok(())), _) => {}
            (Err(payload), _) if !payload.is::<OnPurpose>() => resume_unwind(payload),
            (_, changes) => {
                assert_eq!(changes, []);
                assert_eq!(queries::fingerprint(graph), fingerprint);
                assert!(graph.id_bound() >= before.id_bound);
                self.model = before;
                self.model.id_bound = graph.id_bound();
            }
        }
    }
}

#[test]
fn edits_agree_with_the_model() {
    let mut coverage = Coverage::default();
    for seed in seeds() {
        println!("seed {seed}");
        Run::new(seed, &mut coverage).build();
    }
    assert_eq!(coverage.accepted.len(), dice::EDIT_COUNT);
    let expected = {
        use ErrorKind::*;
        [
            DeadNode,
            WrongClass,
            InUse,
            HasParent,
            Cycle,
            OutOfRange,
            NotOptional,
            NotInList,
            NotInChain,
            NotEqual,
        ]
    };
    assert_eq!(coverage.refused, HashSet::from(expected));
}

#[test]
fn a_cleared_graph_acts_as_a_new_one() {
    let run_in = |seed, graph| {
        let mut coverage = Coverage::default();
        let mut run = Run::new(seed, &mut coverage);
        run.is_thorough = false;
        run.build_in(graph)
    };
    let mut reused = Graph::new();
    for seed in seeds() {
        reused.clear();
        reused = run_in(seed, reused);
        let new = run_in(seed, Graph::new());
        assert_eq!(reused.to_string(), new.to_string(), "seed {seed}");
        assert_eq!(reused.verify(), new.verify(), "seed {seed}");
        for (ours, theirs) in reused.nodes().zip(new.nodes()) {
            assert!(reused.uses(ours).eq(new.uses(theirs)), "seed {seed}");
        }
    }
}

/// The graph of a run, and a copy of it in another order with the map to that.
fn graph_and_shuffled(seed: u64) -> (Graph, Graph, node_runtime::IdMap) {
    let mut coverage = Coverage::default();
    let mut run = Run::new(seed, &mut coverage);
    run.is_thorough = false;
    let graph = run.build();
    let mut order: Vec<_> = graph.nodes().collect();
    order.sort_by_cached_key(|_| run.dice(&graph).below(1000));
    let mut shuffled = Graph::new();
    let map = shuffled.copy_from(&graph, order, &[]).unwrap();
    (graph, shuffled, map)
}

#[test]
fn renumbering_keeps_the_structure() -> PhaseResult {
    for seed in seeds() {
        let (graph, mut shuffled, _) = graph_and_shuffled(seed);
        assert!(shuffled.structurally_eq(&graph), "seed {seed}");
        let add = shuffled.nodes_of::<Add>().next();
        if let Some(add) = add {
            shuffled.morph(add, Const(99))?;
            assert!(!shuffled.structurally_eq(&graph), "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn saving_keeps_the_structure_and_text_does_not_depend_on_ids() -> PhaseResult {
    let classes = ClassMap::from_registry();
    for seed in seeds() {
        println!("seed {seed}");
        let (graph, shuffled, map) = graph_and_shuffled(seed);
        let roots: Vec<_> = graph.nodes().skip(3).step_by(9).collect();
        let bytes = persist::to_bytes(&graph, &roots)?;
        let text = persist::to_text(&graph, &roots)?;
        let outline =
            persist::to_named_outline(&graph, &roots, roots.iter().map(|id| ("root", id)))?;
        for loaded in [
            persist::from_text(&outline, &classes)?,
            persist::from_bytes(&bytes, &classes)?,
            persist::from_text(&text, &classes)?,
        ] {
            loaded.graph.verify()?;
            assert!(loaded.graph.structurally_eq(&graph));
            assert_eq!(persist::to_text(&loaded.graph, &loaded.roots)?, text);
        }
        let roots: Vec<_> = roots.iter().filter_map(|&root| map.get(root)).collect();
        assert_eq!(persist::to_text(&shuffled, &roots)?, text);
    }
    Ok(())
}
