//! Dumping edges inside the user's own types, kinds of input, sequences and locations.

use node_igv::{Format, Snapshot};
use node_runtime::prelude::*;
use node_runtime::{Edges, InputKind, Location, Sequence};

use crate::classes::Leaf;
use crate::common::{first_graph, node, property, written};

const STATE: InputKind = InputKind::new("state");
const MISLEADING: InputKind = InputKind::new("Successor");

#[derive(Node, Default)]
struct Block {
    #[child]
    code: Sequence<NodeId>,
}

#[derive(Edges)]
struct Target {
    #[successor]
    block: Id<Block>,
    #[edges]
    arguments: Vec<Operand>,
    weight: u32,
}

#[derive(Edges)]
enum Operand {
    Value(#[input] NodeId),
    Effects(#[input(memory)] Vec<Option<NodeId>>),
    Owned(#[child] NodeId),
    Immediate(i64),
}

#[derive(Node)]
struct Switch {
    weight: u32,
    #[edges]
    cases: Vec<Target>,
    #[input]
    on: NodeId,
    #[edges]
    otherwise: Option<Target>,
}

#[derive(Node)]
struct Load {
    #[input]
    address: NodeId,
    #[input(memory)]
    memory: NodeId,
    #[input(guard)]
    check: NodeId,
    #[input(kind = STATE)]
    frame: NodeId,
    #[input(kind = MISLEADING)]
    other: NodeId,
}

/// The snapshot, and what each format keeps of it.
fn copies(graph: &Graph) -> [Snapshot; 3] {
    let snapshot = Snapshot::capture("g", graph, None);
    let xml = first_graph(written(&snapshot, Format::Xml));
    let bgv = first_graph(written(&snapshot, Format::Bgv));
    [snapshot, xml, bgv]
}

fn edges(snapshot: &Snapshot, id: i32) -> Vec<String> {
    let mut lines = Vec::new();
    for edge in node(snapshot, id).edges() {
        let target = snapshot.graph()[edge.target].id();
        lines.push(format!("{} {} {target}", edge.kind, edge.label));
    }
    lines
}

/// A block, two leaves and the switch 3, with a case for each list of arguments.
fn switch_graph(cases: impl FnOnce(NodeId, NodeId) -> Vec<Vec<Operand>>) -> Graph {
    let mut graph = Graph::new();
    let block = graph.add(Block::default()).unwrap();
    let x = graph.add(Leaf(1)).unwrap().into();
    let y = graph.add(Leaf(2)).unwrap().into();
    let target = |arguments| Target {
        block,
        arguments,
        weight: 5,
    };
    let switch = Switch {
        weight: 9,
        cases: cases(x, y).into_iter().map(target).collect(),
        on: x,
        otherwise: None,
    };
    graph.add(switch).unwrap();
    graph
}

#[test]
fn nested_edges_have_their_paths_and_nested_data_its_place() {
    let graph = switch_graph(|x, y| {
        let effects = Operand::Effects(vec![Some(y), None, Some(x)]);
        vec![
            vec![Operand::Immediate(3), Operand::Value(x)],
            vec![effects, Operand::Owned(y)],
        ]
    });
    let cases = "[Target(block: %0, arguments: [Immediate(3), Value(%1)], weight: 5), \
                 Target(block: %0, arguments: [Effects([%2, _, %1]), Owned(%2)], weight: 5)]";
    for snapshot in copies(&graph) {
        let expected = [
            "input cases[0].arguments[1] 1",
            "input cases[1].arguments[0][0] 2",
            "input cases[1].arguments[0][2] 1",
            "input on 1",
            "successor cases[0].block 0",
            "successor cases[1].block 0",
            "child cases[1].arguments[1] 2",
        ];
        assert_eq!(edges(&snapshot, 3), expected);
        assert_eq!(property(&snapshot, 3, "weight"), "9");
        assert_eq!(property(&snapshot, 3, "cases"), cases);

        let dot = snapshot.to_dot(None);
        assert!(dot.contains(&format!(r#""3 Switch 9\ncases: {cases}""#)));
        assert!(dot.contains(r#""3" -> "0" [label="cases[1].block""#));
    }
}

#[test]
fn a_change_in_nested_data_is_a_change() {
    let with = |value| switch_graph(|_, _| vec![vec![Operand::Immediate(value)]]);
    let before = Snapshot::capture("g", &with(1), None);
    let diff = before.diff(&Snapshot::capture("g", &with(2), None));
    assert!(diff.changes.iter().map(|it| &it.what).eq(["cases"]));
}

#[test]
fn a_switch_with_more_cases_than_bgv_has_ports_keeps_its_edges() {
    let graph = switch_graph(|x, _| (0..70_000).map(|_| vec![Operand::Value(x)]).collect());
    let snapshot = Snapshot::capture("g", &graph, None);
    let copy = first_graph(written(&snapshot, Format::Bgv));
    assert_eq!(copy.edge_count(), 140_001);
    assert_eq!(edges(&copy, 3)[7], "input cases[].arguments[][7] 1");
}

#[test]
fn kinds_of_input_are_kept_and_drawn_apart() -> PhaseResult {
    let mut graph = Graph::new();
    let leaf = graph.add(Leaf(0))?.into();
    graph.add(Load {
        address: leaf,
        memory: leaf,
        check: leaf,
        frame: leaf,
        other: leaf,
    })?;
    for snapshot in copies(&graph) {
        let dot = snapshot.to_dot(None);
        let arrows = dot
            .lines()
            .filter_map(|it| it.strip_prefix(r#"  "0" -> "1" "#));
        let expected = [
            r##"[label="address", color="#0072b2"];"##,
            r##"[label="memory", color="#009e73", arrowhead=box];"##,
            r##"[label="check", color="#cc79a7", arrowhead=odiamond];"##,
            r##"[label="frame (state)", color="#777777", style=dotted];"##,
            r##"[label="other (Successor input)", color="#777777", style=dotted];"##,
        ];
        assert_eq!(arrows.collect::<Vec<_>>(), expected);
    }
    Ok(())
}

#[test]
fn a_sequence_is_listed_by_position() -> PhaseResult {
    let mut graph = Graph::new();
    let last = graph.add(Leaf(0))?;
    let first = graph.add(Leaf(1))?;
    let code = [NodeId::from(last)].into_iter().collect();
    graph.add(Block { code })?;
    graph.insert_before(last, first)?;
    for snapshot in copies(&graph) {
        assert_eq!(edges(&snapshot, 2), ["child code[0] 1", "child code[1] 0"]);
    }
    Ok(())
}

#[test]
fn a_location_is_kept_whole() -> PhaseResult {
    let mut graph = Graph::new();
    let leaf = graph.add(Leaf(0))?;
    let inlined = Location::range("a", (3, 5), (3, 10)).inlined_at(Location::new("b", 8, 1));
    graph.set_location(leaf, inlined.fused_with(Location::new("c", 2, 2)))?;
    for snapshot in copies(&graph) {
        let expected = "fused(callsite(a:3:5-3:10 at b:8:1), c:2:2)";
        assert_eq!(property(&snapshot, 0, "location"), expected);
    }
    Ok(())
}

#[test]
fn one_path_may_be_a_child_in_one_node_and_a_successor_in_another() -> PhaseResult {
    #[derive(Edges)]
    enum Operation {
        Jump(#[successor] NodeId),
        Region(#[child] NodeId),
    }
    #[derive(Node)]
    struct Instruction(#[edges] Operation);

    let mut graph = Graph::new();
    let leaf = graph.add(Leaf(0))?.into();
    graph.add(Instruction(Operation::Jump(leaf)))?;
    graph.add(Instruction(Operation::Region(leaf)))?;
    for snapshot in copies(&graph) {
        assert_eq!(edges(&snapshot, 1), ["successor 0 0"]);
        assert_eq!(edges(&snapshot, 2), ["child 0 0"]);
    }
    Ok(())
}
