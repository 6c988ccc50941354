//! Ids of another graph, or from before `compact` or `clear`, and what holds them.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};

use node_runtime::prelude::*;
use node_runtime::{DeadCode, Sequence};

#[derive(Node)]
#[node(value_number, persist)]
struct Const(i64);

#[derive(Node)]
#[node(value_number, persist)]
struct Neg(#[input] NodeId);

#[derive(Node)]
#[node(persist)]
struct Block(#[child] Sequence<NodeId>);

struct Sample {
    graph: Graph,
    one: NodeId,
    neg: Id<Neg>,
    block: Id<Block>,
}

/// Its first id is dead, so a compaction moves all nodes.
fn sample() -> Sample {
    let mut graph = Graph::new();
    let gap = graph.add(Const(0)).unwrap();
    let one = graph.add(Const(1)).unwrap().into();
    let neg = graph.add(Neg(one)).unwrap();
    let block = graph.add(Block([one, neg.into()].into())).unwrap();
    graph.remove(gap).unwrap();
    Sample {
        graph,
        one,
        neg,
        block,
    }
}

/// Each gives the old ids to other nodes.
const RENUMBERINGS: [fn(&mut Graph); 3] = [
    |graph| *graph = sample().graph,
    |graph| {
        graph.compact();
        graph.add(Const(2)).unwrap();
    },
    |graph| {
        graph.clear();
        for value in 0..4 {
            graph.add(Const(value)).unwrap();
        }
    },
];

fn panics<R>(call: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(call)).is_err()
}

#[test]
fn an_id_compares_hashes_and_prints_by_its_index() {
    let hasher = RandomState::new();
    let ids = [sample().one, sample().one, NodeId::from_index(1)];
    for id in ids {
        assert!(id == ids[0] && id.cmp(&ids[0]).is_eq());
        assert_eq!(hasher.hash_one(id), hasher.hash_one(ids[0]));
        assert_eq!(format!("{id} {id:?}"), "%1 %1");
    }
    let size = if cfg!(debug_assertions) { 8 } else { 4 };
    assert_eq!(size_of::<Option<Id<Neg>>>(), size);
}

#[test]
fn an_id_that_is_made_of_a_number_serves_in_any_graph() -> PhaseResult {
    for renumber in RENUMBERINGS {
        let mut graph = sample().graph;
        renumber(&mut graph);
        let id = NodeId::from_index(3);
        let user = graph.add(Neg(id))?;
        assert!(graph.users(id).eq([user]));
    }
    Ok(())
}

#[test]
fn a_clone_takes_the_ids_marks_and_roots_of_its_original() -> PhaseResult {
    let Sample {
        graph, one, block, ..
    } = sample();
    let mark = graph.mark();
    let mut dead_code = DeadCode::new().keep(block);
    for mut clone in [graph.clone(), graph.clone().clone()] {
        let user = clone.add(Neg(one))?;
        assert!(clone.nodes_since(mark).eq([user]));
        assert!(clone.children(block).all(|child| graph.contains(child)));
        Context::new().run(&mut dead_code, &mut clone)?;
        assert!(clone.structurally_eq(&graph));
    }
    Ok(())
}

#[test]
fn a_cursor_or_a_mark_fails_once_its_ids_are_void() {
    for renumber in RENUMBERINGS {
        let Sample {
            mut graph,
            one,
            block,
            ..
        } = sample();
        let mark = graph.mark();
        let mut children = graph.child_cursor(block, Block::_0);
        let mut unused = graph.cursor();
        let mut cursor = graph.cursor();
        assert_eq!(cursor.next(&graph), Some(one));

        renumber(&mut graph);
        assert!(panics(|| cursor.next(&graph)));
        assert!(panics(|| children.next(&graph)));
        assert!(panics(|| graph.nodes_since(mark)));
        assert!(panics(|| mark.precedes(&graph, NodeId::from_index(3))));
        assert_eq!(unused.next(&graph), graph.nodes().next());
    }
}

#[test]
fn a_cursor_goes_on_after_an_undone_compaction() {
    let Sample { mut graph, neg, .. } = sample();
    let mut cursor = graph.cursor();
    cursor.next(&graph);
    let undone = graph.transaction(|graph| Err::<(), _>(graph.compact()));
    assert!(undone.is_err() && graph.contains(neg));
    assert_eq!(cursor.next(&graph), Some(neg.into()));
}

#[test]
fn dead_code_fails_once_its_root_is_void() -> PhaseResult {
    for renumber in RENUMBERINGS {
        let Sample {
            mut graph, block, ..
        } = sample();
        let never_run = DeadCode::new().keep(block);
        let mut run_before = never_run.clone();
        Context::new().run(&mut run_before, &mut graph)?;

        renumber(&mut graph);
        let text = graph.to_string();
        for mut dead_code in [never_run, run_before] {
            let error = Context::new().run(&mut dead_code, &mut graph).unwrap_err();
            assert!(format!("{error:?}").contains("its root %3 is of another graph"));
            assert_eq!(graph.to_string(), text);
        }
    }
    Ok(())
}

#[test]
fn dead_code_keeps_to_the_graph_of_its_first_run() -> PhaseResult {
    let mut older = sample().graph;
    let Sample {
        mut graph, block, ..
    } = sample();
    let mut dead_code = DeadCode::new().keep(block);
    Context::new().run(&mut dead_code, &mut graph)?;
    assert!(Context::new().run(&mut dead_code, &mut older).is_err());
    Ok(())
}

#[test]
fn dead_code_that_finds_no_root_fails_unless_the_graph_is_empty() -> PhaseResult {
    let mut dead_code = DeadCode::new().keep_all::<Block>();
    let mut graph = Graph::new();
    Context::new().run(&mut dead_code, &mut graph)?;
    graph.add(Const(1))?;
    assert!(Context::new().run(&mut dead_code, &mut graph).is_err());
    assert_eq!(graph.len(), 1);
    Ok(())
}

#[cfg(debug_assertions)]
mod with_debug_assertions {
    use node_runtime::{ClassMap, ErrorKind, NodeMap, Spot, persist};

    use super::*;

    #[test]
    fn every_edit_refuses_an_id_of_another_graph() {
        let Sample {
            mut graph,
            one,
            neg,
            block,
        } = sample();
        let other = sample();
        let foreign = other.one;
        let version = graph.version();
        let outcomes = [
            graph.add(Neg(foreign)).map(drop),
            graph.unique(Neg(foreign)).map(drop),
            graph.set(neg, Neg::_0, foreign),
            graph.set(other.neg, Neg::_0, one),
            graph.set_at(block, Block::_0, 0, foreign),
            graph.set_edge(other.graph.uses(foreign).next().unwrap(), one),
            graph.push(block, Block::_0, foreign),
            graph.update(neg, |neg| neg.0 = foreign),
            graph.update(other.neg, |_| ()),
            graph.morph(neg, Neg(foreign)).map(drop),
            graph.wrap(foreign, Neg).map(drop),
            graph.replace(one, foreign),
            graph.replace(foreign, one),
            graph.replace_uses(one, foreign),
            graph.supersede(one, foreign),
            graph.supersede_and_prune(one, foreign).map(drop),
            graph.merge_equal(one, foreign),
            graph.insert_before(foreign, one),
            graph.move_to(one, Spot::before(foreign)),
            graph.move_to(foreign, Spot::before(one)),
            graph.splice(one, foreign, Spot::after(neg)).map(drop),
            graph.detach(foreign),
            graph.detach_all([one, foreign]),
            graph.remove(other.block),
            graph.remove_all([block, other.block]),
            graph.remove_subtree(other.block).map(drop),
            graph.retain_reachable([block, other.block]).map(drop),
            graph.deep_copy(other.block).map(drop),
            graph.copy([foreign], &[]).map(drop),
            graph.copy_from(&other.graph, [one], &[]).map(drop),
            graph.set_location(foreign, None),
            persist::to_bytes(&graph, &[foreign]).map(drop),
            persist::to_text(&graph, &[foreign]).map(drop),
        ];
        for (number, outcome) in outcomes.into_iter().enumerate() {
            let error = outcome.expect_err(&format!("edit {number}"));
            assert_eq!(error.kind(), ErrorKind::DeadNode, "edit {number}");
            assert!(error.to_string().contains("is of another graph"), "{error}");
        }
        assert_eq!(graph.version(), version);
    }

    #[test]
    fn every_query_takes_a_void_id_for_a_dead_one() {
        for renumber in RENUMBERINGS {
            let Sample {
                mut graph,
                one,
                neg,
                block,
            } = sample();
            renumber(&mut graph);
            assert!(!graph.contains(one) && graph.get::<Const>(one).is_none());
            assert!(graph.downcast::<Const>(one).is_none());
            assert!(panics(|| graph[neg].0));
            assert!(panics(|| graph.inputs(neg).count()));
            assert!(panics(|| graph.use_count(one)));
            assert!(panics(|| graph.parent(one)));
            assert!(panics(|| graph.next_sibling(one)));
            assert!(panics(|| graph.subtree(block).count()));
        }
    }

    /// Every id that the common queries give out.
    fn ids_of(graph: &Graph) -> Vec<NodeId> {
        let mut ids = Vec::from_iter(graph.nodes_of::<Const>().map(NodeId::from));
        for id in graph.nodes() {
            ids.push(id);
            ids.extend(graph.inputs(id).chain(graph.users(id)));
            ids.extend(graph.children(id).chain(graph.children(id).rev()));
            ids.extend(graph.descendants(id).chain(graph.parent(id)));
        }
        ids
    }

    #[test]
    fn an_id_knows_its_graph_however_it_was_got() -> PhaseResult {
        let mut stranger = Graph::new();
        for value in 0..9 {
            stranger.add(Const(value))?;
        }
        let Sample {
            mut graph, block, ..
        } = sample();
        let roots = [block.into()];
        let classes = ClassMap::from_registry();
        let binary = persist::from_bytes(&persist::to_bytes(&graph, &roots)?, &classes)?;
        let text = persist::from_text(persist::to_text(&graph, &roots)?, &classes)?;
        graph.compact();
        let originals = Vec::from_iter(graph.nodes());
        let copies = graph.copy(originals, &[])?;

        let mut ids = [&graph, &binary.graph, &text.graph].map(ids_of).concat();
        ids.extend(copies.iter().flat_map(|(old, new)| [old, new]));
        ids.extend([binary.roots[0], text.roots[0], text.names["0"]]);
        assert!(ids.into_iter().all(|id| !stranger.contains(id)));
        Ok(())
    }

    #[test]
    fn a_clone_and_its_original_share_no_later_ids() -> PhaseResult {
        let mut graph = sample().graph;
        let mut clone = graph.clone();
        let ours = graph.add(Const(2))?;
        let theirs = clone.add(Const(3))?;
        assert!(!clone.contains(ours) && !graph.contains(theirs));
        Ok(())
    }

    #[test]
    fn a_map_does_not_mix_up_ids_from_before_and_after_a_compaction() {
        let Sample {
            mut graph,
            one,
            neg,
            ..
        } = sample();
        let mut names = NodeMap::from_iter([(one, "one"), (neg.into(), "neg")]);
        let map = graph.compact();
        let moved = map.get(neg).unwrap();
        assert_eq!(moved.index(), one.index());
        assert_eq!((map.get(moved), names.get(moved)), (None, None));
        names.remap(&map);
        assert_eq!((names.get(moved), names.get(one)), (Some(&"neg"), None));
    }
}
