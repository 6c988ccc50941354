//! Functions with one call, and with none.

use wasm_optimizer::{Options, optimize};

use crate::inspect::validate;

/// How many functions lose their bodies.
fn emptied(fields: &str) -> u64 {
    let long =
        "(i32.store (local.get 0) (i32.load (local.get 0))) (drop (memory.grow (local.get 0)))";
    let text = format!(
        "(module (memory 1) (func $f (param i32) {}) {fields})",
        long.repeat(4)
    );
    let before = wat::parse_str(text).unwrap();
    let after = optimize(&before, &Options::default()).unwrap();
    validate(&after.bytes);
    assert!(after.bytes.len() <= before.len());
    after.report.counters["wasm.emptied"]
}

const CALL: &str = "(call $f (i32.const 0))";

#[test]
fn a_function_with_no_call_left_is_emptied() {
    assert_eq!(emptied(""), 1);
    assert_eq!(emptied(&format!("(func {CALL} {CALL})")), 2);
    assert_eq!(emptied(&format!(r#"(func (export "main") {CALL})"#)), 1);
}

#[test]
fn any_other_use_keeps_a_body() {
    let uses = [
        r#"(export "f" (func $f))"#.to_owned(),
        "(elem declare func $f)".to_owned(),
        "(elem funcref (ref.func $f))".to_owned(),
        "(global funcref (ref.func $f))".to_owned(),
        "(table 1 funcref (ref.func $f))".to_owned(),
        format!("(func $start {CALL}) (start $start)"),
        r#"(func (export "tail") (return_call $f (i32.const 0)))"#.to_owned(),
        format!(r#"(func (export "kept") (try_table {CALL}))"#),
    ];
    for other in uses {
        let fields = format!(r#"(func (export "main") {CALL}) {other}"#);
        assert_eq!(emptied(&fields), 0, "{other}");
    }
}
