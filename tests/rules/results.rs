//! Where the right side goes, and what it may not do.

use node_runtime::{Location, Rewriter, prelude::*, rules};

use crate::classes::*;

#[rules]
fn lower(node: NodeId) {
    match node {
        Mul([x, Int(3)]) => Add {
            x: Add { x, y: x },
            y: x,
        },
        Mul([_, Int(0)]) => Int(0),
        Div(x, Int(1)) => x,
        Sub(Int(a), Int(b)) => Int(a.checked_sub(b)?),
        Sub(x, Int(by)) => {
            let negated = by.checked_neg()?;
            if negated == 0 {
                x
            } else {
                Add { x, y: Int(negated) }
            }
        }
    }
}

/// Puts the operations of an expression in a block, runs the rules, and lists what is left.
fn in_block(mut rules: Rewriter<'_>, text: &str) -> Vec<String> {
    let mut graph = Graph::new();
    let top = parse(&mut graph, &mut text.split(' '));
    graph.add(Return(top)).unwrap();
    let code: Vec<_> = graph
        .nodes()
        .filter(|&id| graph.inputs(id).next().is_some())
        .collect();
    for (&id, line) in code.iter().zip(1..) {
        graph.set_location(id, Location::new("f", line, 1)).unwrap();
    }
    let block = graph.add(Block(code.into_iter().collect())).unwrap();
    Context::new()
        .verify_each(true)
        .run(&mut rules, &mut graph)
        .unwrap();
    let line = |id| {
        format!(
            "{} {}",
            graph.location(id).unwrap().line,
            graph.class_of(id)
        )
    };
    graph.children(block).map(line).collect()
}

#[test]
fn new_instructions_come_before_the_old_one_with_its_location() {
    assert_eq!(
        in_block(lower(), "* - a b 3"),
        ["1 Sub", "2 Add", "2 Add", "3 Return"]
    );
}

#[test]
fn what_an_arm_looks_through_stays_if_it_has_effects_and_what_it_replaces_goes() {
    assert_eq!(
        in_block(lower(), "* + / a b - a b 0"),
        ["1 Div", "5 Return"]
    );
    assert_eq!(in_block(lower(), "/ a 1"), ["2 Return"]);
}

#[test]
fn a_question_mark_leaves_the_node_to_the_next_arm() {
    let (least, most) = (i64::MIN, i64::MAX);
    assert_eq!(rewritten(lower(), "- 5 3"), "2");
    assert_eq!(
        rewritten(lower(), &format!("- {most} -1")),
        format!("+ {most} 1")
    );
    assert_eq!(
        rewritten(lower(), &format!("- a {least}")),
        format!("- a {least}")
    );
    assert_eq!(rewritten(lower(), "- a 0"), "a");
}

#[rules]
fn mistaken(node: NodeId) {
    match node {
        /// divides
        Add { x, y: Int(1) } => Div(x, x),
        /// divides on purpose
        #[effects]
        Add { x, y: Int(2) } => Div(x, x),
        /// retypes
        Add { y: Int(3), .. } => Bool(true),
        /// wraps
        Add { y: Int(4), .. } => Sub(node, Int(0)),
        /// deletes
        Add { y: Int(5), .. } => (),
        /// turns
        Sub(x, y) => Sub(y, x),
    }
}

#[test]
fn a_wrong_right_side_is_an_error_that_names_the_arm() {
    let errors =
        ["+ a 1", "+ a 2", "+ a 3", "+ a 4", "+ a 5", "- a b"].map(|it| rewritten(mistaken(), it));
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn a_refused_arm_changes_nothing() {
    let mut graph = Graph::new();
    let id = parse(&mut graph, &mut "+ a 1".split(' '));
    assert!(rewrite(&mut graph, mistaken(), id).is_err());
    assert_eq!((graph.len(), show(&graph, id).as_str()), (4, "+ a 1"));
}

#[rules]
fn doubling(node: NodeId) {
    match node {
        Add { x, y: x } => Mul([x, Int(2)]),
    }
}

#[test]
fn sets_and_closures_are_joined() {
    let rename = |graph: &mut Graph, id: Id<Arg>| {
        if graph[id].0 == 'a' {
            graph.update(id, |it| it.0 = 'z')?;
        }
        Ok(())
    };
    let rules = lower().join(doubling()).rule("rename", rename);
    assert_eq!(rewritten(rules, "* a 3"), "+ * z 2 z");
}

#[derive(Node)]
#[node(effects(may_trap))]
struct Check {
    #[input]
    value: NodeId,
    #[successor]
    next: NodeId,
}

#[derive(Node)]
#[node(pure)]
struct Number(i64);

#[derive(Node)]
#[node(pure)]
struct Plus(#[child] NodeId, #[child] NodeId);

#[derive(Node)]
#[node(pure)]
struct Read(#[input] NodeId);

#[rules]
fn others(node: NodeId) {
    match node {
        Check {
            value: value @ Int(1..),
            ..
        } => value,
        Plus(Number(a), Number(b)) => Number(a + b),
        Plus(x, Number(0)) => x,
        Read(Int(value)) => Number(value),
    }
}

#[test]
fn a_fixed_node_leaves_its_chain() -> PhaseResult {
    let mut graph = Graph::new();
    let [zero, one] = [0, 1].map(|it| add(&mut graph, Int(it)));
    let end = graph.add(Return(zero))?;
    let check = graph.add(Check {
        value: one,
        next: end.into(),
    })?;
    let first = graph.add(Check {
        value: zero,
        next: check.into(),
    })?;
    graph.set(end, Return::_0, check)?;
    Context::new().run(&mut others(), &mut graph)?;
    assert!(graph[first].next == end && graph[end].0 == one);
    Ok(())
}

#[test]
fn in_a_tree_the_result_takes_the_place_and_no_list_shrinks() -> PhaseResult {
    let mut graph = Graph::new();
    let [one, two, zero] = [1, 2, 0].map(|it| graph.add(Number(it)).unwrap().into());
    let [five, unknown] = [add(&mut graph, Int(5)), add(&mut graph, Arg('a'))];
    let [known, unknown] = [five, unknown].map(|it| graph.add(Read(it)).unwrap().into());
    let sums = [Plus(one, two), Plus(unknown, zero)].map(|it| graph.add(it).unwrap().into());
    let list = graph.add(Block([sums[0], known, sums[1]].into()))?;
    Context::new().run(&mut others(), &mut graph)?;
    let tree = "Block\n  0[0]: Number(0: 3)\n  0[1]: Number(0: 5)\n  0[2]: Read\n";
    assert_eq!(graph.display_tree(list).to_string(), tree);
    Ok(())
}

#[rules]
fn gathering(node: NodeId) {
    match node {
        Sub(Sub(x, Int(a)), Int(b)) => Sub(x, Int(a + b)),
    }
}

#[test]
fn an_arm_that_would_bind_the_node_itself_around_a_cycle_does_not_apply() -> PhaseResult {
    for length in 1..6 {
        let mut graph = Graph::new();
        let one = add(&mut graph, Int(1));
        let first = graph.add(Sub(one, one))?;
        let mut last = first.into();
        for _ in 1..length {
            last = graph.add(Sub(last, one))?.into();
        }
        graph.update(first, |it| it.0 = last)?;
        Context::new().run(&mut gathering(), &mut graph)?;
        assert!(graph.nodes_of::<Sub>().len() <= 2);
    }
    Ok(())
}
