//! What a transaction means to those who watch. tests/model rolls back random edits.

mod common;

use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use common::*;
use node_runtime::prelude::*;
use node_runtime::{Analysis, Change, Result, Rewriter};

/// Runs `edit`, and rolls it back.
fn attempt(graph: &mut Graph, edit: impl FnOnce(&mut Graph) -> PhaseResult) {
    let failed = graph.transaction(|graph| {
        edit(graph).unwrap();
        Err::<(), _>("on purpose")
    });
    assert_eq!(failed, Err("on purpose"));
}

#[test]
fn ids_from_inside_stay_dead() -> Result<()> {
    let mut graph = Graph::new();
    let mut inside = None;
    attempt(&mut graph, |graph| {
        inside = Some(graph.add(Const { value: 1 })?);
        Ok(())
    });
    let after = graph.add(Const { value: 1 })?;
    assert!(inside != Some(after) && !graph.contains(inside.unwrap()));
    Ok(())
}

#[test]
fn subscribers_hear_only_what_is_kept_and_only_at_the_end() -> Result<()> {
    let mut graph = Graph::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    graph.subscribe(move |change| log.lock().unwrap().push(change.clone()));
    let kept = graph.transaction(|graph| {
        let kept = graph.transaction(|graph| graph.add(Const { value: 1 }))?;
        attempt(graph, |graph| Ok(graph.remove(kept)?));
        assert_eq!(*heard.lock().unwrap(), []);
        Result::<_>::Ok(kept)
    })?;
    assert_eq!(*heard.lock().unwrap(), [Change::Added(kept.into())]);
    Ok(())
}

#[test]
fn a_removed_struct_comes_back_itself_or_is_dropped_at_the_end() -> Result<()> {
    #[derive(Node)]
    struct Holder(#[data(skip)] Option<Arc<()>>);

    let token = Arc::new(());
    let mut graph = Graph::new();
    let id = graph.add(Holder(Some(token.clone())))?;
    attempt(&mut graph, |graph| Ok(graph.remove(id)?));
    attempt(&mut graph, |graph| {
        Ok(graph.morph(id, Return(None)).map(drop)?)
    });
    assert!(graph[id].0.is_some());
    graph.transaction(|graph| graph.remove(id))?;
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}

#[derive(Clone, PartialEq)]
struct Sum;

impl Analysis for Sum {
    type Output = i64;

    fn compute(&self, graph: &Graph, _: &mut Context) -> PhaseResult<i64> {
        Ok(graph.nodes_of::<Const>().map(|id| graph[id].value).sum())
    }
}

#[test]
fn an_analysis_from_before_stays_good_and_one_from_inside_does_not() -> PhaseResult {
    let mut graph = Graph::new();
    let mut cx = Context::new();
    graph.add(Const { value: 1 })?;
    let before = cx.analysis(&Sum, &graph)?;
    attempt(&mut graph, |graph| {
        Ok(graph.add(Const { value: 2 }).map(drop)?)
    });
    assert!(Arc::ptr_eq(&before, &cx.analysis(&Sum, &graph)?));

    attempt(&mut graph, |graph| {
        graph.add(Const { value: 2 })?;
        assert_eq!(*cx.analysis(&Sum, graph)?, 3);
        Ok(())
    });
    graph.add(Const { value: 5 })?;
    assert_eq!(*cx.analysis(&Sum, &graph)?, 6);
    Ok(())
}

#[test]
fn a_rule_that_is_rolled_back_is_no_hit() -> PhaseResult {
    let mut loaded = parse("%a = Const(value: 1)  %n = Neg(x: %a)  %end = Return(0: %n)");
    let try_folding = |graph: &mut Graph, id: Id<Neg>| {
        attempt(graph, |graph| {
            let folded = graph.add(Const { value: -1 })?;
            Ok(graph.replace(id, folded)?)
        });
        Ok(())
    };
    let mut cx = Context::new();
    let mut rules = Rewriter::new("Try").rule("fold", try_folding);
    assert!(!cx.run(&mut rules, &mut loaded.graph)?.changed);
    let stats = cx.report().phase("Try").unwrap();
    assert_eq!((stats.nodes_added, stats.nodes_removed), (0, 0));
    Ok(())
}

#[test]
fn a_whole_rewriter_run_is_rolled_back() -> PhaseResult {
    let text = "%a = Const(value: 1) %m = Neg(x: %a) %n = Neg(x: %m) %end = Return(0: %n)";
    let graph = &mut parse(text).graph;
    let before = graph.to_string();
    let cancel = |graph: &mut Graph, id: Id<Neg>| match graph.get(graph[id].x) {
        Some(&Neg { x }) => Ok(graph.replace(id, x)?),
        None => Ok(()),
    };
    attempt(graph, |graph| {
        Context::new().run(&mut Rewriter::new("Cancel").rule("--x", cancel), graph)?;
        assert_eq!(graph.len(), 2);
        Ok(())
    });
    assert_eq!(graph.to_string(), before);
    Ok(graph.verify()?)
}

#[test]
#[should_panic(expected = "after its graph was swapped for another")]
fn swapping_the_graph_cannot_be_undone() {
    attempt(&mut Graph::new(), |graph| {
        *graph = Graph::new();
        Ok(())
    });
}

/// Data whose `Clone` and `Hash` panic if it is 0.
#[derive(Debug, PartialEq, Eq)]
struct Brittle(u8);

impl Clone for Brittle {
    fn clone(&self) -> Self {
        assert!(self.0 != 0, "on purpose");
        Brittle(self.0)
    }
}

impl Hash for Brittle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.clone().0.hash(state);
    }
}

#[derive(Node)]
#[node(value_number)]
struct Fragile(Brittle, #[input] Vec<NodeId>);

#[test]
fn a_copy_that_panics_half_way_is_rolled_back() -> PhaseResult {
    let mut graph = Graph::new();
    let bad = graph.add(Fragile(Brittle(0), vec![]))?;
    let good = graph.add(Fragile(Brittle(1), vec![bad.into()]))?;
    let copy_both = || graph.transaction(|graph| graph.copy([good, bad], &[]));
    assert!(catch_unwind(AssertUnwindSafe(copy_both)).is_err());

    let later = graph.add(Fragile(Brittle(2), vec![good.into(); 2]))?;
    assert!(graph.len() == 3 && graph[later].0 == Brittle(2));
    Ok(graph.verify()?)
}

#[test]
fn a_copy_that_panics_outside_a_transaction_leaves_no_copies() -> PhaseResult {
    let mut graph = Graph::new();
    let bad = graph.add(Fragile(Brittle(0), vec![]))?;
    let good = graph.add(Fragile(Brittle(1), vec![bad.into()]))?;
    assert!(catch_unwind(AssertUnwindSafe(|| graph.copy([good, bad], &[]))).is_err());

    let later = graph.add(Fragile(Brittle(2), vec![]))?;
    assert_eq!((graph.len(), graph.use_count(later)), (3, 0));
    Ok(graph.verify()?)
}

#[test]
fn a_hash_that_panics_hides_no_other_node() -> PhaseResult {
    let fragile = |value| Fragile(Brittle(value), vec![]);
    let mut graph = Graph::new();
    let [first, bad, last] = [1, 0, 2].map(|value| graph.add(fragile(value)).unwrap());
    assert!(catch_unwind(AssertUnwindSafe(|| graph.unique(fragile(3)))).is_err());
    graph.remove(bad)?;
    assert_eq!(
        [graph.unique(fragile(1))?, graph.unique(fragile(2))?],
        [first, last]
    );
    Ok(())
}

#[test]
fn a_copy_that_panics_in_its_second_class_takes_back_the_first() -> PhaseResult {
    #[derive(Node)]
    struct Sturdy(#[input] Vec<NodeId>);

    let mut source = Graph::new();
    let bad: NodeId = source.add(Fragile(Brittle(0), vec![]))?.into();
    let good = source.add(Sturdy(vec![bad]))?.into();
    let mut graph = Graph::new();
    let first = graph.add(Sturdy(vec![]))?.into();
    let copy_both = || graph.copy_from(&source, [good, bad], &[]);
    assert!(catch_unwind(AssertUnwindSafe(copy_both)).is_err());

    let later = graph.add(Sturdy(vec![first; 2]))?;
    assert!(graph.len() == 2 && graph[later].0 == [first; 2]);
    Ok(graph.verify()?)
}
