//! The functions that are kept as they were, for each reason.

use wasm_encoder::{CodeSection, Function, FunctionSection, Module, TypeSection, ValType};
use wasm_optimizer::{Optimized, Options, optimize};

use crate::inspect::{each, last_body, last_function, only_validated, optimized};

/// The last function must be kept for this reason, and be the only one that is.
#[track_caller]
fn assert_kept(reason: &str, fields: &str) -> Optimized {
    let text = format!("(module (memory 1) (global $g (mut i32) (i32.const 0)) {fields})");
    let before = wat::parse_str(&text).unwrap();
    let after = only_validated(&text, false);
    let counters = &after.report.counters;
    assert_eq!(counters[&format!("wasm.kept.{reason}")], 1, "{counters:?}");
    assert!(last_body(&after.bytes).as_bytes() == last_body(&before).as_bytes());
    after
}

#[test]
fn a_function_that_uses_what_the_ir_lacks_is_kept_and_the_others_are_not() {
    let definitions = "(tag $stop) (type $pair (struct (field (mut i32)))) (type $t (func))
        (global $any anyref (ref.null any)) (table $typed 1 (ref null $t))
        (func $other (type $t) nop) (elem declare func $other)";
    let bodies = [
        "try call $other catch $stop catch_all rethrow 0 end",
        "try call $other delegate 0",
        "(block (try_table (catch $stop 0) (call $other)))",
        "(throw_ref (ref.null exn))",
        "(drop (struct.get $pair 0 (struct.new $pair (i32.const 1))))",
        "(call_ref $t (ref.func $other))",
        "(drop (global.get $any))",
        "(drop (table.get $typed (i32.const 0)))",
        "(drop (block (result (ref $t)) (ref.func $other)))",
        "(local (ref null $pair))",
        "(param i31ref)",
        "unreachable try catch_all end",
    ];
    for body in bodies {
        let output = assert_kept("unsupported", &format!("{definitions} (func {body} nop)"));
        assert_eq!(output.report.counters["wasm.optimized"], 1, "{body}");
    }
}

#[test]
fn a_kept_function_is_not_inlined() {
    let output = only_validated("(module (func (try_table)) (func (call 0)))", false);
    assert_eq!(last_function(&output.bytes).0, "Call End");
}

#[test]
fn a_kept_function_keeps_the_names_of_its_locals_and_labels() {
    let text = "(module (func $f (local $own i32) (block $out (try_table))))";
    let output = only_validated(text, false);
    assert_eq!(output.bytes, wat::parse_str(text).unwrap());
    assert!(output.warnings.is_empty());
}

#[test]
fn a_function_whose_graph_would_be_huge_is_not_read() {
    let wide = "i32 ".repeat(1_000);
    let locals = format!("(local {wide})");
    let exits = "(br_if 0 (global.get $g))".repeat(1_000);
    let writes = each(1_000, |it| format!("(local.set {it} (global.get $g))"));
    let reads = each(1_000, |it| format!("(global.set $g (local.get {it}))"));
    let values = "(global.get $g)".repeat(1_000);
    let functions = [
        format!("(func {})", "(call 1 (call 0))".repeat(1_000)),
        format!("(func {locals} (block {exits} {writes}) {reads})"),
        format!("(func (result {wide}) {values} {exits})"),
    ];
    let imports = format!(
        r#"(import "a" "make" (func (result {wide}))) (import "a" "take" (func (param {wide})))"#
    );
    for function in functions {
        let text = format!("(module {imports} (global $g (mut i32) (i32.const 0)) {function})");
        let output = only_validated(&text, false);
        assert_eq!(output.report.counters["wasm.kept.too_costly"], 1);
        assert!(output.report.phase("Read").is_none());
    }
}

#[test]
fn the_functions_that_cost_most_for_their_size_are_kept_until_the_rest_fit_the_budget() {
    let mut types = TypeSection::new();
    types.ty().function([], []);
    let mut functions = FunctionSection::new();
    let mut code = CodeSection::new();
    for local_count in std::iter::repeat_n(50_000, 400).chain([1]) {
        let mut function = Function::new([(local_count, ValType::I32)]);
        function.instructions().nop().end();
        functions.function(0);
        code.function(&function);
    }
    let mut module = Module::new();
    module.section(&types).section(&functions).section(&code);

    let options = Options {
        keep_functions: true,
        ..Options::default()
    };
    let output = optimize(&module.finish(), &options).unwrap();
    let kept = output.report.counters["wasm.kept.too_costly"];
    assert!((50..100).contains(&kept), "{kept}");
    assert_eq!(last_function(&output.bytes), ("End".to_owned(), 0));
}

/// Value numbering makes each product live from the first half to the second.
fn products_around(count: usize, middle: &str) -> String {
    let product = |it| {
        format!(
            "(drop (memory.grow (i32.mul (local.get 0) (i32.const {}))))",
            it + 2
        )
    };
    let half = each(count, product);
    format!("(func (param i32) {half} {middle} {half})")
}

#[test]
fn a_function_whose_values_the_passes_make_live_too_long_is_kept() {
    let branches = "(if (global.get $g) (then (global.set $g (i32.const 1))))".repeat(3_000);
    let output = assert_kept("too_costly", &products_around(6_000, &branches));
    assert_eq!(output.report.phase("Write").unwrap().runs, 1);
}

#[test]
fn a_function_that_would_get_too_many_locals_is_kept() {
    assert_kept("over_limit", &products_around(50_100, ""));
}

#[test]
fn a_function_that_would_only_grow_is_kept() {
    let choice = "(if (result i32) (local.get 0) (then (global.get $g)) (else (memory.size)))";
    let function = format!("(func (param i32) (global.set $g {choice}))");
    assert_kept("would_grow", &format!("{WASTEFUL} {function}"));
}

/// It saves 24 bytes.
const WASTEFUL: &str = "(func (drop (v128.const i64x2 0 0)) nop nop nop nop nop)";

#[test]
fn growth_that_buys_speed_is_paid_from_what_other_functions_save() {
    let hoisting = r#"(func (export "f") (param i32)
        (loop (br_if 0 (i32.lt_u (memory.grow (i32.const 0)) (i32.eqz (local.get 0))))
          (global.set $g (local.get 0))))"#;
    assert_kept("growth_unpaid", hoisting);

    let text =
        format!("(module (memory 1) (global $g (mut i32) (i32.const 0)) {WASTEFUL} {hoisting})");
    let output = optimized(&text);
    let (code, _) = last_function(&output.bytes);
    assert!(code.contains("I32Eqz LocalSet Loop"), "{code}");
    assert!(output.bytes.len() < wat::parse_str(text).unwrap().len());
}
