//! Queries, edits and their errors. tests/model has the random sequences.

mod common;

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use common::*;
use node_runtime::prelude::*;
use node_runtime::{Along, Change, ErrorKind, Location, NodeMap, NodeSet, Result, Walk};

fn tree() -> node_runtime::persist::Loaded {
    parse(
        "%top = test.wide(args: [%a], body: %pair, guard: _, exits: [], state: [],
                          items: [%c, %neg])
         %pair = Pair(halves: [%a, %b])
         %a = Const(value: 1) @ \"t.src\":1:2
         %b = Const(value: 2)  %c = Const(value: 3)  %neg = Neg(x: %c)",
    )
}

#[test]
fn refusals_name_the_cause_and_the_place() {
    let mut loaded = tree();
    let [top, pair, a, b, c] = ids(&loaded, ["top", "pair", "a", "b", "c"]);
    let graph = &mut loaded.graph;
    let wide = graph.downcast::<Wide>(top).unwrap();
    let dead = graph.add(Const { value: 0 }).unwrap();
    graph.remove(dead).unwrap();
    let stale = graph.uses(a).next().unwrap();
    graph.set_edge(stale, b).unwrap();
    let errors = [
        graph.remove(c),
        graph.remove(dead),
        graph.push(wide, Wide::ARGS, dead),
        graph.push(wide, Wide::ITEMS, a),
        graph.push(wide, Wide::ITEMS, top),
        graph.set_at(wide, Wide::ARGS, 5, a),
        graph.set_edge(stale, a),
        graph.replace_uses(c, pair),
        graph.morph(c, Return(None)).map(drop),
        graph.add(Pair { halves: [top, top] }).map(drop),
        graph.detach(a),
        graph.remove_subtree(pair),
        graph.copy([pair], &[]).map(drop),
        Graph::new().copy_from(graph, [pair], &[]).map(drop),
    ];
    insta::assert_snapshot!(
        errors
            .map(|error| format!("{:?}", error.unwrap_err()))
            .join("\n")
    );
}

#[test]
#[should_panic(expected = "node %0 has been removed")]
fn indexing_a_dead_node_names_it() {
    let mut graph = Graph::new();
    let id = graph.add(Const { value: 1 }).unwrap();
    graph.remove(id).unwrap();
    _ = graph[id].value;
}

#[test]
fn an_id_of_the_class_before_a_morph_is_refused() -> Result<()> {
    let mut graph = Graph::new();
    let old = graph.add(Const { value: 1 })?;
    graph.morph(old, Return(None))?;
    assert_eq!(
        graph.update(old, |_| ()).unwrap_err().kind(),
        ErrorKind::WrongClass
    );
    assert_eq!(
        graph.add(Neg { x: old.upcast() }).unwrap_err().kind(),
        ErrorKind::WrongClass
    );
    Ok(())
}

#[test]
fn a_panic_in_update_puts_the_edges_back() -> Result<()> {
    let mut graph = Graph::new();
    let one = graph.add(Const { value: 1 })?.into();
    let wide = graph.add(Wide {
        args: vec![one],
        ..Wide::default()
    })?;
    let spoil = |node: &mut Wide| {
        (node.args, node.guard) = (Vec::new(), Some(one));
        panic!("on purpose")
    };
    assert!(catch_unwind(AssertUnwindSafe(|| graph.update(wide, spoil))).is_err());
    assert_eq!(
        (graph[wide].args.as_slice(), graph[wide].guard),
        (&[one][..], None)
    );
    assert!(graph.verify().is_ok());
    Ok(())
}

#[test]
fn an_edge_knows_its_field() -> Result<()> {
    let mut graph = Graph::new();
    let (a, b) = (
        graph.add(Const { value: 1 })?,
        graph.add(Const { value: 2 })?,
    );
    graph.add(Add {
        x: a.into(),
        y: b.into(),
    })?;
    let edge = graph.uses(b).next().unwrap();
    assert!(edge.field == Add::Y && edge.field != Add::X && edge.field != Wide::BODY);
    Ok(())
}

#[test]
fn unique_finds_nodes_whose_operands_are_all_hubs() -> Result<()> {
    let mut graph = Graph::new();
    let hubs = (0..30)
        .map(|value| Ok(graph.add(Const { value })?.into()))
        .collect::<Result<Vec<NodeId>>>()?;
    let pairs = || {
        hubs.iter()
            .flat_map(|&x| hubs.iter().map(move |&y| Add { x, y }))
    };
    let sums = pairs()
        .map(|add| graph.unique(add))
        .collect::<Result<Vec<_>>>()?;
    assert_eq!(
        pairs()
            .map(|add| graph.unique(add))
            .collect::<Result<Vec<_>>>()?,
        sums
    );

    graph.set(sums[0], Add::Y, hubs[1])?;
    graph.remove(sums[1])?;
    assert_eq!(
        graph.unique(Add {
            x: hubs[0],
            y: hubs[1]
        })?,
        sums[0]
    );
    let owner = graph.add(Wide {
        body: Some(sums[2].into()),
        ..Wide::default()
    })?;
    let twin = graph.unique(Add {
        x: hubs[0],
        y: hubs[2],
    })?;
    assert_ne!(twin, sums[2]);
    graph.remove_all([NodeId::from(twin), owner.into()])?;
    assert_eq!(
        graph.unique(Add {
            x: hubs[0],
            y: hubs[2]
        })?,
        sums[2]
    );
    Ok(())
}

#[test]
fn trees_print_with_field_names() {
    let loaded = tree();
    let printed = loaded.graph.display_tree(loaded.names["top"]);
    insta::assert_snapshot!(format!("{printed}\n{printed:#}"));
}

#[test]
fn tree_queries_and_visitors() {
    let loaded = tree();
    let ([top, pair, a, b, c, neg], graph) = (
        ids(&loaded, ["top", "pair", "a", "b", "c", "neg"]),
        &loaded.graph,
    );
    assert!(
        graph.ancestors(b).eq([pair, top])
            && graph.ancestors_of::<Wide>(b).map(NodeId::from).eq([top])
    );
    assert!(graph.descendants(top).eq([pair, a, b, c, neg]));
    assert!(
        graph
            .descendants_of::<Const>(top)
            .map(NodeId::from)
            .eq([a, b, c])
    );
    let edge = graph.parent_edge(neg).unwrap();
    assert!(edge.field == Wide::ITEMS && edge.index == 1);

    let mut seen = Vec::new();
    let ending = graph.visit(top, |id| {
        seen.push(id);
        [(pair, Walk::Skip), (c, Walk::Stop)]
            .iter()
            .find(|it| it.0 == id)
            .map_or(Walk::Continue, |it| it.1)
    });
    assert_eq!((seen, ending), (vec![top, pair, c], ControlFlow::Break(c)));
}

#[test]
fn walks_follow_one_kind_of_edge_and_survive_cycles() -> Result<()> {
    let mut loaded = parse(
        "%a = Add(x: %b, y: %c)  %b = Add(x: %c, y: %a)  %c = Const(value: 1)
         %d = Neg(x: %c)  %e = Neg(x: %e)",
    );
    let ([a, b, c, d], graph) = (ids(&loaded, ["a", "b", "c", "d"]), &mut loaded.graph);
    assert!(
        graph.pre_order([a], Along::Inputs).eq([a, b, c])
            && graph.post_order([a], Along::Inputs).eq([c, b, a])
    );
    assert!(
        graph.reachable([c], Along::Uses).iter().eq([a, b, c, d])
            && graph.pre_order([a], Along::Children).eq([a])
    );
    assert_eq!(graph.retain_reachable([d])?, 3);
    assert!(graph.nodes().eq([c, d]));
    Ok(())
}

#[test]
fn locations_follow_replace_morph_and_copy_into_faults() -> Result<()> {
    let (mut graph, location) = (Graph::new(), Location::new("f.src", 3, 9));
    let (old, new) = (
        graph.add(Const { value: 1 })?,
        graph.add(Const { value: 2 })?,
    );
    graph.set_location(old, location.clone())?;
    graph.replace(old, new)?;
    let morphed = graph.morph(new, Return(None))?;
    let copy = graph.deep_copy(morphed)?;
    graph.remove(morphed)?;
    let copy = graph.compact().get(copy).unwrap();
    assert_eq!(graph.location(copy), Some(&location));
    assert_eq!(
        graph.verify().unwrap_err().to_string(),
        "f.src:3:9: %0 (Return): input `0` is required but not set"
    );
    Ok(())
}

#[test]
fn side_tables_follow_a_compaction() -> Result<()> {
    let mut graph = Graph::new();
    let ids = (0..200)
        .map(|value| graph.add(Const { value }))
        .collect::<Result<Vec<_>>>()?;
    let mut values: NodeMap<_> = ids.iter().map(|&id| (id, graph[id].value)).collect();
    let mut set: NodeSet = [ids[1], ids[150], ids[199]].into_iter().collect();
    graph.remove_all(ids[..100].iter().copied())?;
    let map = graph.compact();
    values.remap(&map);
    set.remap(&map);
    assert!(
        values.len() == 100
            && graph
                .nodes_of::<Const>()
                .all(|id| values[id] == graph[id].value)
    );
    assert!(set.iter().map(NodeId::index).eq([50, 99]));
    Ok(())
}

#[test]
fn marks_and_cursors_see_new_nodes() -> Result<()> {
    let mut graph = Graph::new();
    let (old, mark, mut cursor) = (graph.add(Const { value: 1 })?, graph.mark(), graph.cursor());
    assert!(cursor.next(&graph).is_some() && cursor.next(&graph).is_none());
    let new = graph.add(Const { value: 2 })?;
    assert!(
        mark.precedes(&graph, new)
            && !mark.precedes(&graph, old)
            && graph.nodes_since(mark).eq([NodeId::from(new)])
    );
    assert_eq!(cursor.next(&graph), Some(new.into()));
    Ok(())
}

#[test]
fn subscribers_and_nested_trackers_hear_the_reason() -> Result<()> {
    let (mut graph, heard) = (Graph::new(), Arc::new(Mutex::new(Vec::new())));
    let id = graph.add(Const { value: 1 })?;
    let log = heard.clone();
    let subscription = graph.subscribe(move |change| log.lock().unwrap().push(change.clone()));
    let (inner, outer) = graph.track(|graph| {
        graph.add(Const { value: 2 }).unwrap();
        graph
            .track(|graph| graph.because("why not", |graph| graph.morph(id, Return(None))))
            .1
    });
    graph.unsubscribe(subscription);
    graph.remove(id)?;
    let [Change::Replaced(replacement)] = inner.as_slice() else {
        panic!("{inner:?}")
    };
    assert_eq!(
        (
            replacement.reason.as_deref(),
            replacement.old_class.name(),
            replacement.new_class.name()
        ),
        (Some("why not"), "Const", "Return")
    );
    assert!(outer.len() == 2 && outer == *heard.lock().unwrap());
    Ok(())
}

#[test]
fn a_subscriber_that_panics_finds_the_edit_complete() {
    type Edit = fn(&mut Graph, [NodeId; 2]) -> Result<()>;
    let edits: [Edit; 2] = [
        |graph, [pair, kept]| graph.supersede(pair, kept),
        |graph, [pair, _]| graph.remove_subtree(pair),
    ];
    for edit in edits {
        let mut loaded = parse(
            "%top = test.wide(args: [], body: %pair, guard: _, exits: [], state: [], items: [%c])
             %pair = Pair(halves: [%a, %b])
             %a = Const(value: 1)  %b = Const(value: 2)  %c = Const(value: 3)",
        );
        let [pair, kept] = ids(&loaded, ["pair", "c"]);
        let graph = &mut loaded.graph;
        graph.subscribe(|_| panic!("on purpose"));
        assert!(catch_unwind(AssertUnwindSafe(|| edit(graph, [pair, kept]))).is_err());
        assert!(!graph.contains(pair) && graph.verify().is_ok());
    }
}

#[test]
fn a_typed_edge_that_goes_with_the_old_node_refuses_no_descendant() -> PhaseResult {
    #[derive(Node)]
    struct Outer(#[child] NodeId);

    #[derive(Node)]
    struct Middle(#[child] NodeId, #[input] Option<Id<Outer>>);

    let mut graph = Graph::new();
    let leaf = graph.add(Const { value: 1 })?.into();
    let middle = graph.add(Middle(leaf, None))?;
    let outer = graph.add(Outer(middle.into()))?;
    graph.update(middle, |middle| middle.1 = Some(outer))?;
    graph.replace(outer, leaf)?;
    assert!(graph.nodes().eq([leaf]));
    Ok(graph.verify()?)
}

#[test]
fn copying_from_another_graph_inlines_a_callee() -> Result<()> {
    let callee = parse(
        "%parameter = Const(value: 0)  %loop = Add(x: %parameter, y: %step)  %step = Neg(x: %loop)",
    );
    let mut caller = parse(
        "%argument = Const(value: 5)  %end = Return(0: %call)
         %call = test.wide(args: [%argument], body: _, guard: _, exits: [], state: [], items: [])",
    );
    let ([parameter, result], [argument, call]) = (
        ids(&callee, ["parameter", "loop"]),
        ids(&caller, ["argument", "call"]),
    );
    let map = caller.graph.copy_from(
        &callee.graph,
        callee.graph.nodes(),
        &[(parameter, argument)],
    )?;
    caller.graph.replace(call, map.get(result).unwrap())?;
    let expected =
        parse("%e = Return(0: %l)  %s = Neg(x: %l)  %l = Add(x: %a, y: %s)  %a = Const(value: 5)");
    assert!(caller.graph.structurally_eq(&expected.graph));
    Ok(())
}

#[test]
fn rings_of_like_nodes_are_told_apart_by_length() {
    let rings = |text| parse(text).graph;
    let two_and_three =
        rings("%a = Neg(x: %b) %b = Neg(x: %a) %c = Neg(x: %d) %d = Neg(x: %e) %e = Neg(x: %c)");
    assert!(two_and_three.structurally_eq(&rings(
        "%c = Neg(x: %d) %a = Neg(x: %b) %d = Neg(x: %e) %b = Neg(x: %a) %e = Neg(x: %c)"
    )));
    assert!(!two_and_three.structurally_eq(&rings(
        "%a = Neg(x: %b) %b = Neg(x: %c) %c = Neg(x: %d) %d = Neg(x: %e) %e = Neg(x: %a)"
    )));
}

#[test]
fn a_refused_add_names_only_nodes_that_exist() -> Result<()> {
    #[derive(Node)]
    struct Owner(#[child] Option<NodeId>);

    let mut graph = Graph::new();
    let child = graph.add(Owner(None))?.into();
    graph.add(Owner(Some(child)))?;
    let error = graph.add(Owner(Some(child))).unwrap_err();
    assert_eq!(error.nodes(), [child]);
    Ok(())
}
