//! Sizes at which recursion overflows the stack, and at which quadratic work would not end.

mod common;

use std::fmt::Write;

use common::*;
use node_runtime::prelude::*;
use node_runtime::{
    Along, ClassMap, Edges, ErrorKind, Rewriter, Sequence, Spot, ValueNumbering, persist,
};

#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

const DEEP: usize = 1_000_000;
const WIDE: usize = 200_000;

#[derive(Node)]
#[node(persist)]
struct Link(#[child] Option<NodeId>);

#[test]
fn a_deep_tree_needs_no_stack() {
    on_small_stack(|| {
        let mut graph = Graph::new();
        let top = graph.add(Link(None)).unwrap();
        let mut bottom = top;
        // From the top down and two at a time, so that each attached node already has a child.
        for _ in 0..DEEP / 2 {
            let lower = graph.add(Link(None)).unwrap();
            let upper = graph.add(Link(Some(lower.into()))).unwrap();
            graph
                .set(std::mem::replace(&mut bottom, lower), Link::_0, upper)
                .unwrap();
        }
        assert_eq!(
            graph.set(bottom, Link::_0, top).unwrap_err().kind(),
            ErrorKind::Cycle
        );
        assert_eq!(
            (
                graph.ancestors(bottom).count(),
                graph.descendants(top).count()
            ),
            (DEEP, DEEP)
        );
        let mut text = String::new();
        write!(text, "{}", graph.display_tree(top)).unwrap();
        assert!(text.len() < 100 * DEEP);
        let copy = graph.deep_copy(top).unwrap();
        graph.verify().unwrap();
        graph.remove_subtree(top).unwrap();
        assert_eq!(graph.compact().get(copy).map(Id::index), Some(0));
        let loaded = persist::from_bytes(
            &persist::to_bytes(&graph, &[]).unwrap(),
            &ClassMap::from_registry(),
        )
        .unwrap();
        assert!(loaded.graph.structurally_eq(&graph));
    });
}

#[test]
fn a_deep_chain_of_inputs_needs_no_stack() {
    on_small_stack(|| {
        let mut graph = Graph::new();
        let first = graph.add(Const { value: 1 }).unwrap().upcast();
        let last = (0..DEEP).fold(first, |x, _| graph.add(Neg { x }).unwrap().upcast());
        let end = graph.add(Return(Some(last.into()))).unwrap();
        assert_eq!(
            graph.post_order([end], Along::Inputs).next(),
            Some(first.into())
        );

        let mut reversed = Graph::new();
        reversed
            .copy_from(&graph, graph.nodes().rev(), &[])
            .unwrap();
        let text = persist::to_text(&reversed, &[NodeId::from_index(0)]).unwrap();
        assert!(
            persist::from_text(text, &ClassMap::from_registry())
                .unwrap()
                .graph
                .structurally_eq(&reversed)
        );

        let cancel = |graph: &mut Graph, id: Id<Neg>| match graph.get(graph[id].x) {
            Some(&Neg { x }) => Ok(graph.replace(id, x)?),
            None => Ok(()),
        };
        let mut copy = graph.clone();
        let mut cut = Rewriter::new("Cut").rule("cut", |graph, id: Id<Return>| {
            Ok(graph.set(id, Return::_0, None)?)
        });
        Context::new().run(&mut cut, &mut copy).unwrap();
        assert_eq!(copy.len(), 1);
        Context::new()
            .run(&mut Rewriter::new("Cancel").rule("--x", cancel), &mut graph)
            .unwrap();
        assert_eq!((graph.len(), graph[end].0), (2, Some(first.into())));
    });
}

#[test]
fn a_hub_costs_no_more_for_each_use() -> PhaseResult {
    let mut graph = Graph::new();
    let (hub, spare) = (
        graph.add(Const { value: 0 })?.into(),
        graph.add(Const { value: 1 })?,
    );
    let twins = (0..WIDE)
        .map(|_| graph.add(Add { x: hub, y: hub }))
        .collect::<Result<Vec<_>, _>>()?;
    let holder = graph.add(Wide::default())?;
    for &twin in &twins {
        graph.push(holder, Wide::ARGS, twin)?;
        graph.push(holder, Wide::STATE, hub)?;
    }
    graph.replace_uses(hub, spare)?;
    graph.verify()?;
    let mut merged = graph.clone();
    Context::new().run(&mut ValueNumbering::new(), &mut merged)?;
    assert_eq!(merged.nodes_of::<Add>().len(), 1);

    (0..WIDE)
        .rev()
        .try_for_each(|index| graph.remove_at(holder, Wide::ARGS, index).map(drop))?;
    for index in 0..WIDE {
        assert!(
            graph
                .unique(Add {
                    x: spare.into(),
                    y: spare.into()
                })?
                .index()
                < WIDE + 2
        );
        graph.remove(twins[index * 7919 % WIDE])?;
    }
    assert_eq!(graph.use_count(spare), WIDE);
    Ok(graph.verify()?)
}

#[test]
fn each_of_many_children_is_replaced_in_constant_time() -> PhaseResult {
    let mut graph = Graph::new();
    let items = (0..WIDE)
        .map(|_| graph.add(Const { value: 0 }).map(NodeId::from))
        .collect::<Result<Vec<_>, _>>()?;
    let block = graph.add(Wide {
        items: items.clone(),
        ..Wide::default()
    })?;
    for (value, old) in (0..).zip(items) {
        let new = graph.add(Const { value })?;
        graph.replace(old, new)?;
    }
    assert!(
        graph
            .descendants_of::<Const>(block)
            .map(|id| graph[id].value)
            .eq(0..WIDE as i64)
    );
    Ok(())
}

#[test]
fn ten_million_morphs_do_not_grow_the_graph() -> PhaseResult {
    let mut graph = Graph::new();
    let (a, b) = (
        graph.add(Const { value: 1 })?.into(),
        graph.add(Const { value: 2 })?.into(),
    );
    let id = graph.add(Link(None))?;
    graph.unique(Const { value: 1 })?;
    let before = alloc_count::AllocSnapshot::now();
    for _ in 0..10_000_000 / 4 {
        graph.morph(id, Pair { halves: [a, b] })?;
        graph.morph(id, Link(Some(b)))?;
        graph.morph(id, Add { x: a, y: b })?;
        graph.morph(id, Const { value: 3 })?;
    }
    assert!(
        before.elapsed().net_bytes() < 20_000,
        "{:?}",
        before.elapsed()
    );
    Ok(graph.verify()?)
}

#[test]
fn growing_a_numbered_list_does_not_slow_the_look_ups_of_other_classes() -> PhaseResult {
    #[derive(Node)]
    #[node(value_number)]
    struct Concat(#[input] Vec<NodeId>);
    let mut graph = Graph::new();
    let list = graph.unique(Concat(Vec::new()))?;
    for value in 0..WIDE as i64 {
        let part = graph.unique(Const { value })?;
        graph.push(list, Concat::_0, part)?;
    }
    assert_eq!(graph.unique(Concat(graph[list].0.clone()))?, list);
    Ok(())
}

#[test]
fn rewriting_a_hub_many_times_revisits_its_users_once() -> PhaseResult {
    let (mut graph, mut visits) = (Graph::new(), 0);
    let leaf = graph.add(Link(None))?.into();
    let hub = graph.add(Wide {
        args: vec![leaf; 1000],
        ..Wide::default()
    })?;
    (0..1000).try_for_each(|_| graph.add(Return(Some(hub.into()))).map(drop))?;
    let shorten = |graph: &mut Graph, id: Id<Wide>| match graph[id].args.len() {
        0 => Ok(()),
        len => Ok(graph.remove_at(id, Wide::ARGS, len - 1).map(drop)?),
    };
    let count = |_: &mut Graph, _: Id<Return>| {
        visits += 1;
        Ok(())
    };
    Context::new().run(
        &mut Rewriter::new("Shorten")
            .rule("shorten", shorten)
            .rule("count", count),
        &mut graph,
    )?;
    assert_eq!((graph[hub].args.len(), visits), (0, 2000));
    Ok(())
}

#[test]
fn a_short_walk_costs_nothing_for_the_rest_of_the_graph() -> PhaseResult {
    let mut graph = Graph::new();
    let last = (0..DEEP).try_fold(None, |_, _| graph.add(Const { value: 0 }).map(Some))?;
    let before = alloc_count::AllocSnapshot::now();
    assert_eq!(
        graph
            .pre_order(last, Along::Inputs)
            .chain(graph.post_order(last, Along::Inputs))
            .count(),
        2
    );
    assert!(before.elapsed().bytes_allocated < 1000);
    Ok(())
}

#[test]
fn growing_a_numbered_list_does_not_slow_the_look_ups_of_its_own_class() -> PhaseResult {
    #[derive(Node)]
    #[node(value_number)]
    struct Concat(#[input] Vec<NodeId>);
    let mut graph = Graph::new();
    let hub = graph.add(Const { value: 0 })?.into();
    let short = graph.unique(Concat(vec![hub]))?;
    let long = graph.unique(Concat(vec![hub; 2]))?;
    for _ in 0..WIDE {
        graph.push(long, Concat::_0, hub)?;
        assert_eq!(graph.unique(Concat(vec![hub]))?, short);
    }
    assert_eq!(graph.unique(Concat(vec![hub; WIDE + 2]))?, long);
    Ok(())
}

#[test]
fn either_end_of_a_growing_list_is_found_at_once() -> PhaseResult {
    let mut graph = Graph::new();
    let wide = graph.add(Wide::default())?;
    for _ in 0..WIDE {
        let new = graph.add(Const { value: 0 })?;
        graph.push(wide, Wide::ITEMS, new)?;
        graph.push(wide, Wide::EXITS, new)?;
        graph.push(wide, Wide::STATE, new)?;
        for mut targets in [
            graph.children(wide),
            graph.successors(wide),
            graph.inputs(wide),
        ] {
            assert_eq!(targets.clone().next_back(), Some(new.into()));
            assert_eq!(targets.next(), Some(NodeId::from_index(1)));
        }
    }
    Ok(())
}

#[test]
fn a_removed_node_keeps_no_more_than_the_readme_says() -> PhaseResult {
    // A power of two, at which the tables have no spare room.
    const COUNT: usize = 1 << 17;
    let mut graph = Graph::new();
    let hub = graph.add(Const { value: 0 })?.into();
    let before = alloc_count::AllocSnapshot::now();
    while graph.id_bound() < COUNT - 1 {
        let child = graph.add(Const { value: 0 })?.into();
        let wide = graph.add(Wide {
            args: vec![hub; 40],
            exits: vec![hub],
            body: Some(child),
            ..Wide::default()
        })?;
        graph.remove_subtree(wide)?;
    }
    let kept = before.elapsed().net_bytes() as usize / COUNT;
    // With debug assertions, the id in its parent link is twice as large.
    let most = if cfg!(debug_assertions) { 54 } else { 50 };
    assert!(kept <= most, "{kept} bytes");
    Ok(())
}

#[derive(Node, Default)]
struct Block(#[child] Sequence<NodeId>);

#[test]
fn a_long_sequence_is_edited_anywhere_in_constant_time() -> PhaseResult {
    let mut graph = Graph::new();
    let mut ids = vec![graph.add(Const { value: 0 })?.into()];
    let block = graph.add(Block(ids.clone().into()))?;
    let scattered = |step: usize, len: usize| step * 7919 % len;
    for step in 0..WIDE {
        // Every other one goes to the same place, which uses up the room between two ranks.
        let anchor = ids[scattered(step, ids.len()) * (step % 2)];
        let new = graph.add(Const { value: 0 })?.into();
        graph.insert_before(anchor, new)?;
        assert!(graph.comes_before(new, anchor));
        ids.push(new);
    }
    for step in 0..WIDE {
        let moved = ids[1 + scattered(step, WIDE)];
        graph.move_to(moved, Spot::after(ids[0]))?;
        assert!(graph.comes_before(ids[0], moved));
        assert!(graph.insert_after(ids[0], moved).is_err());
    }
    graph.verify()?;
    for step in 0..WIDE {
        let gone = ids[1 + scattered(step, WIDE)];
        match step % 2 {
            0 => graph.remove_subtree(gone)?,
            _ => graph.supersede(gone, ids[0])?,
        }
    }
    assert!(graph.children(block).eq([ids[0]]));
    Ok(())
}

#[test]
fn a_long_range_is_spliced_between_vectors_in_one_pass() -> PhaseResult {
    let mut graph = Graph::new();
    let mut ids = Vec::new();
    for _ in 0..2 * WIDE {
        ids.push(graph.add(Const { value: 0 })?.into());
    }
    let [_, second] = [&ids[..WIDE], &ids[WIDE..]].map(|half| {
        let items = half.to_vec();
        graph
            .add(Wide {
                items,
                ..Wide::default()
            })
            .unwrap()
    });
    graph.splice(ids[0], ids[WIDE / 2], Spot::before(ids[WIDE]))?;
    assert_eq!(
        graph[second].items,
        [&ids[..=WIDE / 2], &ids[WIDE..]].concat()
    );
    Ok(graph.verify()?)
}

#[test]
fn each_edge_of_a_huge_switch_is_reached_without_the_others() -> PhaseResult {
    #[derive(Edges)]
    struct Case(#[input] Vec<NodeId>, #[child] NodeId);
    #[derive(Node)]
    struct Switch(#[edges] Vec<Case>);

    let mut graph = Graph::new();
    let hub = graph.add(Const { value: 0 })?.into();
    let mut cases = Vec::new();
    for _ in 0..WIDE / 4 {
        let own = graph.add(Const { value: 1 })?.into();
        cases.push(Case(vec![hub, own], own));
    }
    let switch = graph.add(Switch(cases))?;
    for old in Vec::from_iter(graph.children(switch)) {
        graph.replace_with(old, |_, _| Const { value: 2 })?;
    }
    let last = graph.uses(hub).next().unwrap();
    assert_eq!(last.path(&graph), format!("0[{}].0[0]", WIDE / 4 - 1));
    assert_eq!(graph.edges(switch).count(), 3 * (WIDE / 4));
    Ok(graph.verify()?)
}

#[test]
fn a_transaction_costs_nothing_for_the_rest_of_the_graph() -> PhaseResult {
    let mut graph = Graph::new();
    let hub = graph.add(Const { value: 0 })?.into();
    let mut users = Vec::new();
    for _ in 0..WIDE {
        users.push(graph.add(Add { x: hub, y: hub })?.into());
    }
    let block = graph.add(Block(users.clone().into()))?;
    let order: Vec<_> = graph.users(hub).collect();
    for &user in &users {
        let failed = graph.transaction(|graph| {
            graph.remove_subtree(user)?;
            graph.remove(hub)
        });
        assert!(failed.is_err());
    }
    assert!(graph.users(hub).eq(order) && graph.children(block).eq(users));
    Ok(())
}

#[test]
fn a_deep_descendant_replaces_the_top_without_a_stack() {
    #[derive(Node)]
    struct Parens(#[child] NodeId);
    on_small_stack(|| {
        let mut graph = Graph::new();
        let leaf = graph.add(Const { value: 0 }).unwrap().into();
        let mut top = leaf;
        for _ in 0..WIDE {
            top = graph.add(Parens(top)).unwrap().into();
        }
        let root = graph.add(Link(Some(top))).unwrap();
        let mut pruned = graph.clone();
        graph.replace(top, leaf).unwrap();
        assert!(graph.len() == 2 && graph[root].0 == Some(leaf));

        let other = pruned.add(Const { value: 1 }).unwrap();
        assert_eq!(pruned.supersede_and_prune(top, other), Ok(WIDE));
    });
}
