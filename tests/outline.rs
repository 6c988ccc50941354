//! Text with children under their parents. tests/model has the random round trips.

mod common;
#[path = "common/nested.rs"]
mod nested;

use common::{Const, ids, on_small_stack, parse, seeded};
use nested::Block;
use node_runtime::persist::{Loaded, from_text, to_named_outline, to_outline, to_text};
use node_runtime::prelude::*;
use node_runtime::{ClassMap, Result};
use proptest::prelude::*;

const OUTLINE: &str = include_str!("fixtures/outline.txt");

fn outline(loaded: &Loaded) -> String {
    to_named_outline(&loaded.graph, &loaded.roots, &loaded.names).unwrap()
}

#[test]
fn an_outline_prints_as_it_was_typed() -> PhaseResult {
    let loaded = parse(OUTLINE);
    loaded.graph.verify()?;
    assert_eq!(outline(&loaded), OUTLINE);
    assert_eq!(loaded.names.len(), 7);
    let [main, x, later] = ids(&loaded, ["main", "x", "later"]);
    assert_eq!(loaded.graph.parent(x), Some(main));
    assert_eq!(loaded.graph.children(main).nth(4), Some(later));
    Ok(())
}

#[test]
fn braces_and_brackets_give_the_same_graph() -> Result<()> {
    let flat = parse("%a = Const(value: 1) %b = Const(value: 2) %c = Block(code: [%b, %a])");
    for text in [
        "%c = Block { Const(value: 2) Const(value: 1) }",
        "%c = Block() {\r\n\tcode: // all\r\n\tConst(value: 2),\r\n\t%a=\"Const\"(value: 1),\r\n}",
    ] {
        assert_eq!(
            to_text(&parse(text).graph, &[])?,
            to_text(&flat.graph, &[])?
        );
    }
    assert_eq!(outline(&parse("%b = Block {}")), "%b = Block(code: [])\n");
    Ok(())
}

#[test]
fn without_names_only_what_is_pointed_at_gets_a_number() -> Result<()> {
    let loaded = parse("%f = Block { %a = Const(value: 1) %b = Block { %c = Neg(x: %a) } }");
    let lines = [
        "%0 = Block {",
        "  %1 = Const(value: 1)",
        "  Block {",
        "    Neg(x: %1)",
        "  }",
        "}",
    ];
    assert!(to_outline(&loaded.graph, &[])?.lines().eq(lines));
    Ok(())
}

#[test]
fn names_are_made_fit_and_distinct() -> Result<()> {
    let mut graph = Graph::new();
    let mut nodes = Vec::new();
    for value in 0..8 {
        nodes.push(NodeId::from(graph.add(Const { value })?));
    }
    graph.remove(nodes[7])?;
    let wishes = [
        ("x", 0),
        ("x.1", 1),
        ("x", 2),
        ("a b\n%", 3),
        ("", 4),
        ("0", 5),
        ("y", 0),
        ("z", 7),
    ];
    let text = to_named_outline(
        &graph,
        &[],
        wishes.map(|(name, index)| (name, nodes[index])),
    )?;
    let names = text.lines().map(|line| line.split_once(" = ").unwrap().0);
    assert!(
        names.eq(["%x", "%x.1", "%x.2", "%a_b__", "%1", "%0", "%2"]),
        "{text}"
    );
    assert!(parse(&text).graph.structurally_eq(&graph));
    Ok(())
}

#[test]
fn a_deep_tree_takes_a_small_stack_and_a_linear_text() {
    const DEPTH: usize = 50_000;
    on_small_stack(|| {
        let typed = format!("%top = {}{}", "Block {".repeat(DEPTH), "}".repeat(DEPTH));
        let text = outline(&parse(&typed));
        assert!(text.len() < 150 * DEPTH);
        let graph = parse(&text).graph;
        assert_eq!(graph.nodes_of::<Block>().count(), DEPTH);
        assert_eq!(
            graph.ancestors(graph.nodes().next_back().unwrap()).count(),
            DEPTH - 1
        );
    });
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let texts = [
        "%b = Block {\n  Block {\n}",
        "%b = Block {} }",
        "%b = Block { _ }",
        "%b = Block { %b }",
        "%b = Block { cod: }",
        "%b = Block(code: []) { code: }",
        "%b = Block(code: []) { Const(value: 1) }",
        "%b = Block { Const }",
        "%i = If(test: %i) { Const(value: 1) }",
        "%i = If(test: %i) { then: Const(value: 1) }",
        "%i = If(test: %i) { then: Const(value: 1) Const(value: 2) otherwise: }",
        "%i = If { test: Const(value: 1) }",
        "%h = Holes { _ }",
        "%b = Block { Neg(x: %b) }",
        "%a = Block(code: [%c])\n%b = Block { %c = Const(value: 1) }",
        "%m = Match(tree: Empty, options: [], nothing: []) { tree: %c = Const(value: 1) }",
        "%m = Match(tree: Fork(sides: [_, _], else: [%c]), options: [], nothing: []) {\n\
         options: %c = Const(value: 1) }",
        "%b = Block {}\n\u{feff}%c = Block {}",
    ];
    let mut report = String::new();
    for text in texts {
        let error = from_text(text, &ClassMap::from_registry()).unwrap_err();
        report += &format!("{}\n  {error:?}\n", text.escape_debug());
    }
    insta::assert_snapshot!(report);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn mixed_up_lines_give_an_error_or_a_graph_that_prints_again(
        edits in prop::collection::vec((any::<usize>(), any::<usize>()), 1..3),
    ) {
        let mut lines: Vec<_> = OUTLINE.lines().collect();
        let count = lines.len();
        for (from, to) in edits {
            let line = lines.remove(from % count);
            lines.insert(to % count, line);
        }
        if let Ok(loaded) = from_text(lines.join("\n"), &ClassMap::from_registry()) {
            prop_assert!(loaded.graph.verify().is_ok());
            prop_assert!(parse(&outline(&loaded)).graph.structurally_eq(&loaded.graph));
        }
    }
}
