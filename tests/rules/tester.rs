//! The tester of rules.

use node_runtime::{Rewriter, RuleTester, prelude::*, rules};

use crate::classes::*;

fn tester(rules: Rewriter<'_>) -> RuleTester<'_> {
    RuleTester::new(rules)
        .constants([0, 1, 2, -1, 7].map(Int))
        .constants([Bool(true)])
        .operation(|[x, y]| Add { x, y })
        .operation(Mul)
        .operation(|[x, y]| Sub(x, y))
        .operation(|[x, y]| Div(x, y))
        .cases(4000)
}

#[rules]
fn sound(node: NodeId) {
    match node {
        /// zero
        Mul([_, Int(0)]) => Int(0),
        /// factor
        Add {
            x: Mul([x, y]),
            y: Mul([x, z]),
        } => Mul([x, Add { x: y, y: z }]),
        /// never
        Div(x, Int(1000)) => x,
    }
}

#[test]
fn sound_rules_pass_and_one_that_never_fitted_shows() {
    let compared = tester(sound()).run().unwrap();
    assert!(compared["zero"] > 0 && compared["factor"] > 0 && compared["never"] == 0);
}

macro_rules! verdict_on {
    ($($arm:tt)*) => {{
        #[rules]
        fn wrong(node: NodeId) {
            match node {
                /// it
                $($arm)*
            }
        }
        tester(wrong()).run().unwrap_err().to_string()
    }};
}

#[test]
fn a_wrong_rule_is_shown_with_its_smallest_case() {
    let verdicts = [
        verdict_on!(Mul([x, Int(2)]) => Add { x, y: Int(1) }),
        verdict_on!(Div(x, x) => Int(1)),
        verdict_on!(#[effects] Mul([x, Int(1)]) => Div(Mul([x, x]), x)),
        verdict_on!(Sub(Sub(x, y), z) => Sub(x, Sub(y, z))),
        verdict_on!(Sub(x, x) => Bool(false)),
        verdict_on!(Div(x, Int(1000)) => x),
    ];
    insta::assert_snapshot!(verdicts.join("\n"));
}

#[test]
fn a_closure_is_tested_too() {
    let swap = |graph: &mut Graph, id: Id<Sub>| Ok(graph.update(id, |it| *it = Sub(it.1, it.0))?);
    let error = tester(Rewriter::new("Test").rule("swap", swap))
        .run()
        .unwrap_err();
    assert!(
        error.to_string().starts_with("rule `swap` is wrong"),
        "{error}"
    );
}
