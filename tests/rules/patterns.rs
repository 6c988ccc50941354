//! What each kind of pattern fits.

#![deny(warnings)]

use node_runtime::{prelude::*, rules};

use crate::classes::*;

#[rules]
fn algebra(node: NodeId, graph: &Graph) {
    match node {
        /// x + 0
        Add { x, y: Int(0) } | Sub(x, Int(0)) | Mul([x, Int(1)]) => x,
        Add {
            x: Add { x, y: Int(a) },
            y: Int(b),
        } => Add {
            x,
            y: Int(a.wrapping_add(b)),
        },
        Sub(x, x) => Int(0),
        Add {
            x: left @ Mul([x, y]),
            y: Mul([x, z]),
        } if graph.use_count(left) == 1 => Mul([x, Add { x: y, y: z }]),
        Sub(Add { x, y } | Mul([Int(-1), Sub(y, x)]), y) => x,
        Mul([Int(digit @ (2..=4 | 9)), Int(_)]) => Int(digit),
    }
}

#[test]
fn commutative_inputs_are_tried_both_ways_at_every_depth() {
    for (before, after) in [
        ("+ 0 a", "a"),
        ("- 0 a", "- 0 a"),
        ("* 1 - a 0", "a"),
        ("+ 1 + 2 a", "+ a 3"),
        ("+ * b a * a c", "* a + b c"),
        ("+ * a b * c a", "* a + b c"),
        ("+ * a b * c d", "+ * a b * c d"),
        ("- + a b a", "b"),
        ("- * - b a -1 b", "a"),
        ("- * a b * b a", "0"),
        ("* 7 3", "3"),
        ("* 7 5", "* 7 5"),
    ] {
        assert_eq!(rewritten(algebra(), before), after, "{before}");
    }
}

#[test]
fn an_arm_is_named_by_its_doc_comment_or_its_line() -> PhaseResult {
    let mut graph = Graph::new();
    let id = parse(&mut graph, &mut "+ - a a + b 0".split(' '));
    graph.add(Return(id))?;
    let mut cx = Context::new();
    cx.run(&mut algebra(), &mut graph)?;
    let line = include_str!("patterns.rs")
        .lines()
        .position(|it| it.contains("Sub(x, x)"));
    let hits = cx.report().rule_hits;
    assert_eq!(hits[&format!("algebra:{}", line.unwrap() + 1)], 1);
    assert_eq!(hits["x + 0"], 2);
    Ok(())
}

const THREE: Op = Op::Shift(3);

#[rules]
fn shapes(node: NodeId) {
    use Operand::{Either, Immediate};

    match node {
        Wide { op: THREE, .. } => Int(1),
        Wide {
            op: Op::Shift(by @ 4..),
            ..
        } => Int(i64::from(by)),
        Wide {
            op: Op::Named { name: "two" },
            ..
        } => Int(2),
        Wide {
            op: Op::Named { name },
            ..
        } if name.len() > 3 => Int(name.len() as i64),
        Wide {
            maybe: Some(Int(value)),
            list: [],
            ..
        } => Int(value),
        Wide {
            maybe: Arg(_),
            list: [.., last],
            ..
        } => last,
        Wide {
            maybe: None,
            list: [Int(0), rest @ ..],
            op,
            operand: Immediate(1),
        } => Wide {
            op,
            maybe: Int(8),
            list: rest,
            operand: Immediate(1),
        },
        Wide {
            operand: Either(Int(value), Arg('a')),
            ..
        } => Int(-value),
        Wide {
            list: [Float(x), Float(x)],
            ..
        } => Int(64),
    }
}

#[test]
fn data_options_lists_and_nested_edges_match_as_in_rust() {
    let result = |change: &dyn Fn(&mut Graph, &mut Wide)| {
        let mut graph = Graph::new();
        let operand = Operand::Immediate(1);
        let mut wide = Wide {
            op: Op::Plain,
            maybe: None,
            list: vec![],
            operand,
        };
        change(&mut graph, &mut wide);
        let id = add(&mut graph, wide);
        let id = rewrite(&mut graph, shapes(), id).unwrap();
        show(&graph, id)
    };
    let named = |name: &str| Op::Named { name: name.into() };
    assert_eq!(result(&|_, it| it.op = Op::Shift(3)), "1");
    assert_eq!(result(&|_, it| it.op = Op::Shift(9)), "9");
    assert_eq!(result(&|_, it| it.op = Op::Shift(2)), "Shift(2)");
    assert_eq!(result(&|_, it| it.op = named("two")), "2");
    assert_eq!(result(&|_, it| it.op = named("seven")), "5");
    assert_eq!(
        result(&|graph, it| it.maybe = Some(add(graph, Int(6)))),
        "6"
    );
    assert_eq!(result(&|graph, it| it.list = vec![add(graph, Int(0))]), "8");
    let last = result(&|graph, it| {
        it.maybe = Some(add(graph, Arg('a')));
        it.list = vec![add(graph, Int(1)), add(graph, Arg('z'))];
    });
    assert_eq!(last, "z");
    let either = |graph: &mut Graph| Operand::Either(add(graph, Arg('a')), add(graph, Int(5)));
    assert_eq!(result(&|graph, it| it.operand = either(graph)), "-5");
    for (second, expected) in [(0.0, "64"), (-0.0, "Plain")] {
        let floats =
            |graph: &mut Graph| [0.0, second].map(|it| graph.add(Float(it)).unwrap().into());
        assert_eq!(
            result(&|graph, it| it.list = floats(graph).into()),
            expected
        );
    }
}

#[interface]
trait Value {}

#[derive(Node)]
#[node(pure, implements(Value))]
struct Literal<T: Clone + Eq + std::hash::Hash + std::fmt::Debug + Send + Sync + 'static>(T);

#[derive(Node)]
#[node(pure, implements(Value))]
struct Pair(#[input] Id<dyn Value>, #[input] Id<Literal<u8>>);

impl Value for Pair {}
impl<T: Clone + Eq + std::hash::Hash + std::fmt::Debug + Send + Sync + 'static> Value
    for Literal<T>
{
}

#[rules]
fn typed(node: NodeId) {
    match node {
        Pair(same, same) => Pair(Literal(true), Literal(1u8)),
        Pair(Literal::<bool>(true), right) => right,
    }
}

#[test]
fn typed_ids_and_generic_classes_match_and_are_built() -> PhaseResult {
    let mut graph = Graph::new();
    let seven = graph.add(Literal(7u8))?;
    let pair = graph.add(Pair(seven.upcast(), seven))?;
    let result = rewrite(&mut graph, typed(), pair.into())?;
    assert!(matches!(graph.get(result), Some(Literal(1u8))));
    Ok(())
}

#[rules]
fn deep(node: NodeId) {
    match node {
        Sub(Sub(Sub(Int(7), _), _), _) => Int(1),
    }
}

/// A run on changes has no closing sweep to find it.
#[test]
fn a_deep_arm_is_tried_again_when_its_lowest_level_changes() -> PhaseResult {
    let mut graph = Graph::new();
    let top = parse(&mut graph, &mut "- - - 6 a b c".split(' '));
    let end = graph.add(Return(top))?;
    let six = graph.nodes_of::<Int>().next().unwrap();
    let (updated, changes) = graph.track(|graph| graph.update(six, |it| it.0 = 7));
    updated?;
    Context::new().run(&mut deep().only_changed(&changes), &mut graph)?;
    assert_eq!(show(&graph, graph[end].0), "1");
    Ok(())
}
