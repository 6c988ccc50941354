//! An edit that is refused, undone or cut short by a panic leaves no trace.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

use node_runtime::prelude::*;
use node_runtime::{Edges, ErrorKind};

#[derive(Node)]
struct Leaf;

#[derive(Node)]
struct Parens(#[child] NodeId);

/// Two `skip` fields, of which only one can be cloned.
#[derive(Edges, Default)]
struct Notes {
    #[data(skip)]
    register: Option<u8>,
    #[data(skip)]
    visits: AtomicU32,
}

impl Notes {
    fn new(register: u8, visits: u32) -> Self {
        Notes {
            register: Some(register),
            visits: visits.into(),
        }
    }

    fn read(&self) -> (Option<u8>, u32) {
        (self.register, self.visits.load(Ordering::Relaxed))
    }
}

#[derive(Node)]
struct Switch {
    keys: Vec<i64>,
    #[successor]
    targets: Vec<NodeId>,
    #[data(skip)]
    table: Vec<u8>,
    #[data(skip)]
    hits: AtomicU32,
    #[edges]
    notes: Vec<Notes>,
}

struct Sample {
    graph: Graph,
    switch: Id<Switch>,
    dead: NodeId,
}

impl Sample {
    fn new() -> PhaseResult<Self> {
        let mut graph = Graph::new();
        let dead = graph.add(Leaf)?.into();
        graph.remove(dead)?;
        let target = graph.add(Leaf)?.into();
        let switch = graph.add(Switch {
            keys: vec![7],
            targets: vec![target],
            table: vec![1],
            hits: 2.into(),
            notes: vec![Notes::new(3, 4)],
        })?;
        Ok(Sample {
            graph,
            switch,
            dead,
        })
    }

    /// Runs `edit`, which must leave the graph as it was.
    #[track_caller]
    fn assert_unchanged_by(mut self, edit: impl FnOnce(&mut Graph)) {
        let text = self.graph.to_string();
        let version = self.graph.version();
        let ((), changes) = self.graph.track(edit);
        assert_eq!(changes, []);
        assert_eq!(self.graph.version(), version);
        assert_eq!(self.graph.to_string(), text);
        assert_eq!(self.graph.verify(), Ok(()));

        let switch = &self.graph[self.switch];
        assert_eq!(switch.table, [1]);
        assert_eq!(switch.hits.load(Ordering::Relaxed), 2);
        assert_eq!(switch.notes[0].read(), (Some(3), 4));
    }
}

fn add_case(switch: &mut Switch, target: NodeId) {
    switch.keys.insert(0, 3);
    switch.targets.insert(0, target);
    switch.table.push(9);
    switch.notes[0].register = None;
}

/// Runs `edit`, and rolls it back.
fn attempt(graph: &mut Graph, edit: impl FnOnce(&mut Graph) -> PhaseResult) {
    let failed = graph.transaction(|graph| {
        edit(graph).unwrap();
        Err::<(), _>("on purpose")
    });
    assert_eq!(failed, Err("on purpose"));
}

#[test]
fn a_refused_update_changes_nothing() -> PhaseResult {
    let sample @ Sample { switch, dead, .. } = Sample::new()?;
    sample.assert_unchanged_by(|graph| {
        let refusal = graph.update(switch, |it| add_case(it, dead)).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::DeadNode);
    });
    Ok(())
}

#[test]
fn an_update_that_panics_changes_nothing() -> PhaseResult {
    let sample @ Sample { switch, .. } = Sample::new()?;
    let spoil = |it: &mut Switch| {
        add_case(it, switch.into());
        panic!("on purpose")
    };
    sample.assert_unchanged_by(|graph| {
        assert!(catch_unwind(AssertUnwindSafe(|| graph.update(switch, spoil))).is_err());
    });
    Ok(())
}

#[test]
fn an_undone_update_changes_nothing() -> PhaseResult {
    let sample @ Sample { switch, .. } = Sample::new()?;
    sample.assert_unchanged_by(|graph| {
        attempt(graph, |graph| {
            graph.update(switch, |it| add_case(it, switch.into()))?;
            Ok(graph.update(switch, |it| it.table.clear())?)
        });
    });
    Ok(())
}

#[test]
fn an_undone_compaction_or_clearing_changes_nothing() -> PhaseResult {
    let sample @ Sample { switch, .. } = Sample::new()?;
    sample.assert_unchanged_by(|graph| {
        attempt(graph, |graph| {
            let moved = graph.compact().get(switch).unwrap();
            graph.update(moved, |it| add_case(it, moved.into()))?;
            graph.clear();
            Ok(graph.add(Leaf).map(drop)?)
        });
    });
    Ok(())
}

#[test]
fn an_update_sees_and_keeps_skip_fields() -> PhaseResult {
    let Sample {
        mut graph, switch, ..
    } = Sample::new()?;
    graph.update(switch, |it| add_case(it, switch.into()))?;
    assert_eq!(graph[switch].table, [1, 9]);
    assert_eq!(graph[switch].notes[0].read(), (None, 4));
    Ok(())
}

thread_local!(static IS_BROKEN: Cell<bool> = const { Cell::new(false) });

/// Its `Clone` and its `PartialEq` panic inside `while_broken`.
#[derive(Debug, Eq)]
struct Count(u32);

impl Clone for Count {
    fn clone(&self) -> Self {
        assert!(!IS_BROKEN.get(), "on purpose");
        Count(self.0)
    }
}

impl PartialEq for Count {
    fn eq(&self, other: &Self) -> bool {
        assert!(!IS_BROKEN.get(), "on purpose");
        self.0 == other.0
    }
}

/// Returns whether `edit` panicked.
fn while_broken<R>(edit: impl FnOnce() -> R) -> bool {
    IS_BROKEN.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(edit));
    IS_BROKEN.set(false);
    outcome.is_err()
}

#[derive(Node)]
#[node(value_number, merge = Const::merge)]
struct Const {
    value: i64,
    #[data(no_compare)]
    count: Count,
    #[data(skip)]
    register: Option<u8>,
}

impl Const {
    fn one(count: u32) -> Self {
        Const {
            value: 1,
            count: Count(count),
            register: Some(3),
        }
    }

    /// A count of 0 breaks the comparison that follows the hook.
    fn merge(&mut self, other: &Self) {
        self.count.0 += 1;
        self.register = None;
        IS_BROKEN.set(other.count.0 == 0);
    }
}

#[test]
fn a_refused_merge_changes_nothing() -> PhaseResult {
    let mut graph = Graph::new();
    let gone = graph.add(Const::one(1))?;
    let kept = graph.add(Const::one(1))?;
    graph.add(Parens(gone.into()))?;
    graph.add(Parens(kept.into()))?;
    assert!(graph.merge_equal(gone, kept).is_err());
    assert_eq!((graph[kept].count.0, graph[kept].register), (1, Some(3)));
    Ok(())
}

#[test]
fn a_merge_whose_comparison_panics_changes_nothing() -> PhaseResult {
    let mut graph = Graph::new();
    let first = graph.unique(Const::one(1))?;
    let version = graph.version();
    assert!(catch_unwind(AssertUnwindSafe(|| graph.unique(Const::one(0)))).is_err());
    IS_BROKEN.set(false);
    assert_eq!((graph[first].count.0, graph.version()), (1, version));
    assert_eq!(graph.unique(Const::one(1))?, first);
    Ok(())
}

#[test]
fn a_clone_that_panics_leaves_the_index_and_the_version_true() -> PhaseResult {
    let mut graph = Graph::new();
    let gap = graph.add(Leaf)?;
    graph.remove(gap)?;
    let first = graph.unique(Const::one(1))?;
    assert_eq!(graph.unique(Const::one(1))?, first);

    // Each edit, and whether it copies a struct.
    type Edit<'a> = &'a dyn Fn(&mut Graph);
    let edits: [(Edit, bool); 4] = [
        (&|graph| graph.clear(), false),
        (&|graph| _ = graph.compact(), true),
        (&|graph| _ = graph.update(first, |it| it.value = 2), true),
        (&|graph| _ = graph.unique(Const::one(1)), true),
    ];
    for (edit, copies) in edits {
        let version = graph.version();
        let edit = |graph: &mut Graph| {
            edit(graph);
            Ok(())
        };
        assert_eq!(while_broken(|| attempt(&mut graph, edit)), copies);
        assert_eq!(graph.version(), version);
        assert_eq!(graph.unique(Const::one(1))?, first);
        graph.verify()?;
    }
    Ok(())
}

#[test]
fn an_update_without_edges_that_panics_counts_as_a_change() -> PhaseResult {
    let mut graph = Graph::new();
    let first = graph.unique(Const::one(1))?;
    assert_eq!(graph.unique(Const::one(1))?, first);
    let version = graph.version();
    let spoil = |it: &mut Const| {
        it.value = 2;
        panic!("on purpose")
    };
    assert!(catch_unwind(AssertUnwindSafe(|| graph.update(first, spoil))).is_err());
    assert_ne!(graph.version(), version);
    let two = Const {
        value: 2,
        ..Const::one(1)
    };
    assert_eq!(graph.unique(two)?, first);
    Ok(())
}
