//! `#[rules]` on the ready classes.

use arith_dialect::{Add, Binary, Bool, Branch, Int, Mul, Op, Print, Scalar, Select};
use node_runtime::ssa::{self, Call, Jump, Standard};
use node_runtime::{Runner, prelude::*};

use crate::{checking, parse};

#[node_runtime::rules]
fn simplify(node: NodeId, graph: &Graph) {
    match node {
        /// x + 0
        Add { x, y: Int(0) } => x,
        Add {
            x: Add { x, y: Int(a) },
            y: Int(b),
        } => Add {
            x,
            y: Int(a.wrapping_add(b)),
        },
        Select { x, y: x, .. } => x,
        Add {
            x: left @ Mul { x, y },
            y: Mul { x, y: z },
        } if graph.use_count(left) == 1 => Mul {
            x,
            y: Add { x: y, y: z },
        },
        Binary {
            op: Op::Sub,
            x,
            y: x,
        } => Int(0),
        Call {
            callee: "swap",
            arguments: [x, y],
            ..
        } => (y, Add { x, y: Int(0) }),
        Print([]) => (),
        Branch {
            on: Bool(true),
            then,
            ..
        } => Jump { target: then },
    }
}

const BEFORE: &str = "
function @swap(Int, Int) -> Int, Int
function @f(%a: Int, %b: Int, %c: Bool) -> Int {
  %x, %y = call @swap(%a, %b) : Int, Int
  %ab = mul %x, %y
  %a3 = mul %a, int(3)
  %sum = add %ab, %a3
  print
  %none = binary Sub, %sum, %sum
  %same = select %c, %none, %none : Int
  %two = add %same, int(2)
  %more = add %two, %sum
  %most = add int(5), %more
  %yes = less %none, int(1)
  branch %yes, ^done(%most), ^done(%a)
^done(%result: Int):
  return %result
}";

#[test]
fn arms_join_folding_give_several_results_and_replace_a_terminator() -> PhaseResult {
    let mut module = parse(BEFORE);
    let catalog =
        ssa::catalog(Standard).with("simplify", || ssa::simplify(Standard).join(simplify()));
    module.run_passes(
        &catalog,
        "simplify",
        &Runner::new().contexts(|_| Ok(checking())),
    )?;
    insta::assert_snapshot!(module.to_string());
    Ok(())
}

#[test]
fn arms_alone_need_no_options() -> PhaseResult {
    let mut module = parse(BEFORE);
    checking().run(&mut simplify(), module.function_mut("f").unwrap())?;
    insta::assert_snapshot!(module.to_string());
    Ok(())
}

#[derive(Node)]
#[node(name = "test.intrinsic", persist, value_number)]
struct Intrinsic(#[input] Vec<NodeId>);

#[test]
fn simplify_keeps_an_instruction_that_declares_nothing_and_has_no_operands() -> PhaseResult {
    let mut module = parse("function @f() { test.intrinsic \n return }");
    module.run_passes(&ssa::catalog(Standard), "simplify", &Runner::new())?;
    assert_eq!(module.functions()[0].nodes_of::<Intrinsic>().len(), 1);
    Ok(())
}

#[derive(Node)]
#[node(name = "test.clock", persist, value_number, effects(reads), result = Scalar::Int)]
struct Clock;

#[test]
fn what_a_closure_makes_floats_only_if_it_is_a_constant() -> PhaseResult {
    let mut module = parse("function @f(%a: Int) { %b = add %a, %a \n print %b \n return }");
    let graph = module.function_mut("f").unwrap();
    let mut rules = ssa::simplify(Standard).rule("read", |graph, id: Id<Add>| {
        if graph[id].x == graph[id].y {
            let x = graph.add(Clock)?.into();
            let y = graph.unique(Int(1))?.into();
            graph.update(id, |sum| *sum = Add { x, y })?;
        }
        Ok(())
    });
    checking().run(&mut rules, graph)?;
    let sum = graph.nodes_of::<Add>().next().unwrap();
    assert_eq!(graph.previous_sibling(sum), Some(graph[sum].x));
    assert_eq!(graph.parent(graph[sum].y), None);
    Ok(())
}

#[test]
fn a_chain_that_is_written_backwards_moves_each_use_once() -> PhaseResult {
    const LINKS: usize = 300;
    let mut text = "function @f(%x0: Int) {\n jump ^b1\n".to_string();
    for link in (1..=LINKS).rev() {
        let (before, after) = (link - 1, link + 1);
        text += &format!("^b{link}:\n %x{link} = add %x{before}, int(0)\n");
        text += &format!(" print %x{link}\n jump ^b{after}\n");
    }
    text += &format!("^b{}:\n return\n}}", LINKS + 1);
    let mut graph = parse(&text).functions()[0].clone();
    // The reader adds operands first, so make each sum anew, the last one first.
    let mut sums = Vec::from_iter(graph.nodes_of::<Add>());
    sums.sort_by_key(|&sum| graph.location(sum).map(|it| it.line));
    for sum in sums {
        let Add { x, y } = graph[sum];
        let anew = graph.add(Add { x, y })?;
        graph.replace(sum, anew)?;
    }

    let mut rules = ssa::simplify(Standard).join(simplify());
    let (outcome, changes) = graph.track(|graph| Context::new().run(&mut rules, graph));
    outcome?;
    assert_eq!(graph.nodes_of::<Add>().len(), 0);
    assert!(changes.len() < 20 * LINKS, "{}", changes.len());
    Ok(())
}
