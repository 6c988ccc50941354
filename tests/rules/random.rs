//! The macro against a plain recursive matcher, on seeded random expressions.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use node_runtime::{prelude::*, rules};

use crate::classes::*;

/// The same patterns as the arms below, in the same order. `x`, `y` and `z` bind.
const PATTERNS: [&str; 9] = [
    "+ * x y * x z",
    "+ + x 1 + x y",
    "- + x y y",
    "* * x y + y x",
    "* - x y - y x",
    "+ x - y x",
    "- y * x + x z",
    "+ x x",
    "* x + y 1",
];

/// Each gives its own number and what it has bound.
#[rules]
fn arms(node: NodeId) {
    match node {
        Add {
            x: Mul([x, y]),
            y: Mul([x, z]),
        } => found(0, [x, y, z]),
        Add {
            x: Add { x, y: Int(1) },
            y: Add { x, y },
        } => found(1, [x, y]),
        Sub(Add { x, y }, y) => found(2, [x, y]),
        Mul([Mul([x, y]), Add { x: y, y: x }]) => found(3, [x, y]),
        Mul([Sub(x, y), Sub(y, x)]) => found(4, [x, y]),
        Add { x, y: Sub(y, x) } => found(5, [x, y]),
        Sub(y, Mul([x, Add { x, y: z }])) => found(6, [x, y, z]),
        Add { x, y: x } => found(7, [x]),
        Mul([x, Add { x: y, y: Int(1) }]) => found(8, [x, y]),
    }
}

#[derive(Node)]
#[node(pure, result = Scalar::Int)]
struct Found(usize, #[input] Vec<NodeId>);

fn found<const N: usize>(arm: usize, bound: [NodeId; N]) -> Found {
    Found(arm, bound.into())
}

enum Pattern {
    Name(char),
    Int(i64),
    Operation(&'static str, Box<[Pattern; 2]>),
}

fn pattern(words: &mut dyn Iterator<Item = &'static str>) -> Pattern {
    let word = words.next().unwrap();
    let class = match word {
        "+" => "Add",
        "*" => "Mul",
        "-" => "Sub",
        _ => {
            return word
                .parse()
                .map_or_else(|_| Pattern::Name(word.parse().unwrap()), Pattern::Int);
        }
    };
    Pattern::Operation(class, Box::new([pattern(words), pattern(words)]))
}

type Bound = BTreeMap<char, NodeId>;

/// Every way in which the pattern fits, with the written order of inputs first.
fn fits(graph: &Graph, pattern: &Pattern, id: NodeId, mut bound: Bound) -> Vec<Bound> {
    match pattern {
        Pattern::Name(name) if *bound.entry(*name).or_insert(id) == id => vec![bound],
        Pattern::Int(value) if graph.get::<Int>(id).is_some_and(|it| it.0 == *value) => vec![bound],
        Pattern::Operation(class, parts) if graph.class_of(id).name() == *class => {
            let inputs: Vec<_> = graph.inputs(id).collect();
            let order_count = if *class == "Sub" { 1 } else { 2 };
            let mut ways = Vec::new();
            for first in 0..order_count {
                for bound in fits(graph, &parts[0], inputs[first], bound.clone()) {
                    ways.extend(fits(graph, &parts[1], inputs[1 - first], bound));
                }
            }
            ways
        }
        _ => Vec::new(),
    }
}

fn expression(graph: &mut Graph, depth: usize, below: &mut dyn FnMut(u64) -> u64) -> NodeId {
    if depth == 0 || below(6) == 0 {
        let leaf = ["a", "a", "b", "1", "2"][below(5) as usize];
        return parse(graph, &mut [leaf].into_iter());
    }
    let [x, y] = [(); 2].map(|()| expression(graph, depth - 1, below));
    match below(3) {
        0 => add(graph, Add { x, y }),
        1 => add(graph, Mul([x, y])),
        _ => add(graph, Sub(x, y)),
    }
}

#[test]
fn the_first_arm_that_fits_wins_with_the_bindings_of_a_plain_matcher() -> PhaseResult {
    let patterns = PATTERNS.map(|text| pattern(&mut text.split(' ')));
    let mut state = DefaultHasher::new();
    let mut below = |bound| {
        state.write_u8(0);
        state.finish() % bound
    };
    let mut rules = arms().one_pass(true);
    let mut wins = [0; PATTERNS.len()];
    for case in 0..30_000 {
        let mut graph = Graph::new();
        let top = expression(&mut graph, 2 + case % 2, &mut below);
        let expected = patterns.iter().enumerate().find_map(|(arm, pattern)| {
            let bound = fits(&graph, pattern, top, Bound::new())
                .into_iter()
                .next()?;
            Some((arm, Vec::from_iter(bound.into_values())))
        });
        let text = show(&graph, top);
        let end = graph.add(Return(top))?;
        Context::new().run(&mut rules.only([top]), &mut graph)?;
        let result = graph.get::<Found>(graph[end].0);
        assert_eq!(result.map(|it| (it.0, it.1.clone())), expected, "{text}");
        if let Some((arm, _)) = expected {
            wins[arm] += 1;
        }
    }
    assert!(!wins.contains(&0), "{wins:?}");
    Ok(())
}
