use node_runtime::prelude::*;
use node_runtime::ssa::{self, Block, Lowering, LoweringSite, Target, Type};
use structured::arith::{Add, And, Branch, Less, Mul};
use structured::lower::{lower_for, lower_if, to_blocks};
use structured::machine::Machine;
use structured::scalar::{Bool, Int, Scalar};
use structured::scf::{For, If};

use crate::parse;

const SAMPLE: &str = include_str!("../../src/sample.ir");

fn lowered(mut lowering: Lowering<'_>, text: &str) -> Result<ssa::Module, String> {
    let mut module = ssa::Module::parse_file("test.ir", text).unwrap();
    let outcome = Context::new().run(&mut lowering, module.function_mut("main").unwrap());
    outcome.map_err(|error| error.to_string())?;
    module.verify().unwrap();
    Ok(module)
}

#[test]
fn the_sample_gives_the_same_as_blocks() {
    let module = lowered(to_blocks(), SAMPLE).unwrap();
    assert!(!module.to_string().contains("scf."));
    assert_eq!(
        Machine::default().call(&module, "main", &[10, 3]),
        Ok(vec![3])
    );
}

#[test]
fn a_lowering_that_lacks_a_rule_lists_the_survivors() {
    let unknown = |node: &If, graph: &Graph| graph.get::<Bool>(node.on).is_none();
    let lowering = Lowering::new("Lower")
        .dialect("scf")
        .rule(lower_for)
        .rule_if(unknown, lower_if);
    insta::assert_snapshot!(lowered(lowering, SAMPLE).unwrap_err());
}

#[test]
fn a_wrong_rule_is_told_with_the_place_of_its_instruction() {
    let with = |rule: fn(For, &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>>| {
        Lowering::new("Lower").rule(rule)
    };
    let lowerings = [
        Lowering::new("Lower").rule(lower_if),
        Lowering::new("Lower").dialect("sfc"),
        with(|_, _| Ok(Vec::new())),
        with(|node, site| Ok(vec![node.to, site.emit(Bool(true))?])),
        with(|_, site| Ok(site.split()?.1)),
        with(|_, site| Ok(site.split().and(site.split())?.1)),
        with(|node, site| site.inline_here(node.body, &[])),
        Lowering::new("Lower")
            .rule(|node: Less, site: &mut LoweringSite<'_>| Ok(vec![site.emit(node)?])),
    ];
    let errors = lowerings.map(|lowering| lowered(lowering, SAMPLE).unwrap_err());
    insta::assert_snapshot!(errors.join("\n"));
}

/// Runs its region `count` times.
#[derive(Node)]
#[node(name = "high.times", persist, pure, results = types)]
struct HighTimes {
    #[input]
    count: NodeId,
    #[input]
    initial: Vec<NodeId>,
    #[child(region(repeats, carried = initial))]
    body: Id<Block>,
    types: Vec<Type>,
}

/// Goes to `zero` if its input is 0 or less, to `one` if it is 1, and else to `more`.
#[derive(Node)]
#[node(name = "high.count", persist, terminator)]
struct HighCount {
    #[input]
    on: NodeId,
    #[edges]
    targets: [Target; 3],
}

#[test]
fn one_dialect_goes_by_way_of_another() {
    let once = |node: &HighTimes, graph: &Graph| matches!(graph.get(node.count), Some(Int(1)));
    let lowering = to_blocks()
        .dialect("high")
        .rule_if(once, |node, site| {
            site.inline_here(node.body, &[&[node.count], &node.initial[..]].concat())
        })
        .rule(
            |HighTimes {
                 count: to,
                 initial,
                 body,
                 types,
             },
             site: &mut LoweringSite<'_>| {
                let from = site.emit(Int(0))?;
                Ok(vec![site.emit(For {
                    from,
                    to,
                    initial,
                    body,
                    types,
                })?])
            },
        )
        .rule(
            |HighCount {
                 on: x,
                 targets: [zero, one, more],
             },
             site: &mut LoweringSite<'_>| {
                let (second, _) = site.add_block(&[])?;
                for (limit, then, otherwise) in [(1, zero, second.into()), (2, one, more)] {
                    let y = site.emit(Int(limit))?;
                    let on = site.emit(Less { x, y })?;
                    site.emit(Branch {
                        on,
                        then,
                        otherwise,
                    })?;
                    site.switch_to(second);
                }
                Ok(Vec::new())
            },
        );
    let text = "function @main(%n: Int) -> Int {
        %power = high.times %n, [int(1)] : Int {
        ^outer(%i: Int, %a: Int):
          %doubled = high.times int(1), [%a] : Int {
          ^inner(%j: Int, %b: Int):
            %sum = add %b, %b
            yield %sum
          }
          yield %doubled
        }
        high.count %n, [^end(int(-1)), ^end(int(-2)), ^end(%power)]
      ^end(%result: Int):
        return %result
      }";
    let module = lowered(lowering, text).unwrap();
    let results = [0, 1, 5].map(|n| Machine::default().call(&module, "main", &[n]).unwrap()[0]);
    assert_eq!(results, [-1, -2, 32]);
    insta::assert_snapshot!(module);
}

/// Gives 1 or 0.
#[derive(Node)]
#[node(name = "low.less", persist, pure, types(x = Scalar::Int, y = x), result = x)]
struct LowLess {
    #[input]
    x: NodeId,
    #[input]
    y: NodeId,
}

fn without_booleans() -> Lowering<'static> {
    let map = |ty: Type| {
        if ty == Scalar::Bool {
            Scalar::Int.into()
        } else {
            ty
        }
    };
    let lowering = Lowering::new("NoBooleans").map_types(map);
    lowering
        .rule(|Bool(truth), site: &mut LoweringSite<'_>| Ok(vec![site.emit(Int(truth.into()))?]))
}

#[test]
fn types_are_mapped_and_a_value_of_an_old_one_is_a_survivor() {
    let text = "function @main(%n: Int, %first: Bool) -> Bool, Bool {
        %last = scf.for int(0), %n, [%first] : Bool {
        ^body(%i: Int, %flag: Bool):
          %small = less %i, int(3)
          yield %small
        }
        %a, %b = call @main(%n, %last) : Bool, Bool
        return %a, bool(true)
      }";
    let error = lowered(without_booleans(), text).unwrap_err();
    assert!(
        error.contains("test.ir:4:11") && error.contains("still gives Bool"),
        "{error}"
    );

    let lowering = without_booleans()
        .rule(|Less { x, y }, site: &mut LoweringSite<'_>| Ok(vec![site.emit(LowLess { x, y })?]));
    insta::assert_snapshot!(lowered(lowering, text).unwrap());
}

#[node_runtime::rules]
fn low_rules(node: NodeId) {
    match node {
        Less { x, y } => LowLess { x, y },
        Mul { x, y: Int(3) } => Add {
            x,
            y: Add { x, y: x },
        },
        /// wrong
        And { .. } => Bool(true),
    }
}

#[test]
fn arms_lower_too_and_give_the_mapped_types() {
    let lowering = || without_booleans().class::<Mul>().join(low_rules());
    let with = |code: &str| {
        let text = format!(
            "function @main(%n: Int) -> Bool {{\n%a = {code}\n%b = less %a, %n\nreturn %b }}"
        );
        lowered(lowering(), &text).map_or_else(|error| error, |module| module.to_string())
    };
    let outcomes = ["mul int(3), %n", "mul %n, %n", "and %n, %n"].map(with);
    insta::assert_snapshot!(outcomes.join("\n"));
}

#[test]
fn a_constant_that_was_unused_is_lowered_if_a_rule_makes_it() {
    let mut module = parse("function @main(%n: Int) -> Bool {\n%b = less %n, %n\nreturn %b }");
    let graph = module.function_mut("main").unwrap();
    graph.unique(Bool(false)).unwrap();
    let never = |_: Less, site: &mut LoweringSite<'_>| {
        site.emit(Bool(false))?;
        Ok(vec![site.emit(Int(0))?])
    };
    Context::new()
        .run(&mut without_booleans().rule(never), graph)
        .unwrap();
    assert_eq!(graph.nodes_of::<Bool>().count(), 0);
}
