//! The passes on graphs that are typed as text, with no parser or lowering in the way.

use node_runtime::persist::{self, Loaded};
use node_runtime::{ClassMap, Context};

use super::optimizer;

fn load(text: &str) -> Loaded {
    persist::from_text(text, &ClassMap::from_registry()).unwrap()
}

/// The text form numbers nodes by structure, so the names in the source do not matter.
fn print(loaded: &Loaded) -> String {
    persist::to_text(&loaded.graph, &[loaded.names["start"]]).unwrap()
}

#[track_caller]
fn assert_optimized(before: &str, after: &str) {
    let mut loaded = load(before);
    let mut cx = Context::new().verify_each(true);
    cx.run(&mut optimizer(), &mut loaded.graph).unwrap();
    assert_eq!(print(&loaded), print(&load(after)));
}

/// A program that returns the `%result` of these values.
fn returning(values: &str) -> String {
    format!("%start = Start(next: %end)  %end = Return(value: %result)  {values}")
}

#[test]
fn constants_gather_and_fold() {
    let before = "
        %arg = Arg
        %one = Const(value: 1)
        %three = Const(value: 3)
        %sum = Binary(op: Add, x: %one, y: %arg)
        %result = Binary(op: Sub, x: %sum, y: %three)";
    let after = "
        %arg = Arg
        %gathered = Const(value: -2)
        %result = Binary(op: Add, x: %arg, y: %gathered)";
    assert_optimized(&returning(before), &returning(after));
}

#[test]
fn equal_expressions_cancel() {
    let before = "
        %arg = Arg
        %a = Binary(op: Mul, x: %arg, y: %arg)
        %b = Binary(op: Mul, x: %arg, y: %arg)
        %result = Binary(op: Sub, x: %a, y: %b)";
    let after = "%result = Const(value: 0)";
    assert_optimized(&returning(before), &returning(after));
}

#[test]
fn a_number_over_itself_is_not_one() {
    let program = returning("%arg = Arg  %result = Binary(op: Div, x: %arg, y: %arg)");
    assert_optimized(&program, &program);
}

#[test]
fn a_loop_that_is_never_repeated_vanishes() {
    let before = "
        %arg = Arg
        %never = Const(value: 0)
        %start = Start(next: %enter)
        %enter = Jump(target: %loop)
        %loop = Merge(jumps: [%enter, %back], next: %test, is_loop: true)
        %i = Phi(merge: %loop, values: [%arg, %square])
        %test = If(condition: %never, then: %back, otherwise: %end)
        %square = Binary(op: Mul, x: %i, y: %i)
        %back = Jump(target: %loop)
        %end = Return(value: %i)";
    assert_optimized(before, &returning("%result = Arg"));
}
