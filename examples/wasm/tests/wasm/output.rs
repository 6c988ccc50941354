//! What the optimiser makes of given functions and sections.

use wasm_optimizer::{Options, optimize};
use wasmparser::{KnownCustom, Name, Parser, Payload};

use crate::inspect::{each, last_function, optimized, rewritten};
use crate::interpreter::observe;
use crate::shapes;

fn function(body: &str) -> (String, u32) {
    let text = format!(
        r#"(module (memory 1)
          (func $double (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))
          (func (export "f") (param i32 i32) (result i32) (local i32 i32 i32) {body}))"#
    );
    last_function(&rewritten(&text).bytes)
}

#[test]
fn values_stay_on_the_stack() {
    let (code, locals) = function(
        "(local.set 2 (i32.load (local.get 0))) (local.set 3 (i32.clz (local.get 1)))
         (i32.sub (local.get 2) (local.get 3))",
    );
    assert_eq!(code, "LocalGet I32Load LocalGet I32Clz I32Sub End");
    assert_eq!(locals, 0);
}

#[test]
fn a_loop_keeps_its_shape_and_its_counter_stays_in_one_local() {
    let (code, locals) = function(
        "(local.set 2 (local.get 0))
         (loop (br_if 0 (local.tee 2 (i32.shr_u (local.get 2) (i32.const 1)))))
         (local.get 1)",
    );
    let body = "Loop LocalGet I32Const I32ShrU LocalTee BrIf";
    assert!(code.starts_with(body), "{code}");
    assert_eq!(locals, 0);
}

#[test]
fn a_small_callee_is_inlined_and_folded() {
    let (code, _) = function("(call $double (i32.const 21))");
    assert_eq!(code, "I32Const End");
}

#[test]
fn a_callee_of_one_block_goes_between_the_effects_around_its_call() {
    let output = rewritten(
        r#"(module (memory (export "memory") 1)
          (func $swap (param i32 i32) (result i32 i32)
            (i32.store8 (local.get 0) (local.get 1)) (local.get 1) (local.get 0))
          (func (export "f") (param i32 i32) (result i32)
            (i32.store16 (i32.const 8) (local.get 0))
            (i32.sub (call $swap (i32.const 9) (local.get 1)))
            (i32.store (i32.const 9) (local.get 0))))"#,
    );
    let (code, _) = last_function(&output.bytes);
    let is_effect = |name: &&str| name.contains("Store") || name.contains("Call");
    let effects: Vec<_> = code.split(' ').filter(is_effect).collect();
    assert_eq!(effects, ["I32Store16", "I32Store8", "I32Store"]);
}

#[test]
fn an_unused_division_stays_only_if_it_may_trap() {
    let (code, _) = function(
        "(drop (i32.div_s (local.get 0) (i32.const 2)))
         (drop (i32.div_s (local.get 0) (i32.const -1))) (local.get 0)",
    );
    assert_eq!(code, "LocalGet I32Const I32DivS Drop LocalGet End");
}

#[test]
fn floats_are_left_as_they_are() {
    let (code, _) = function("(i32.reinterpret_f32 (f32.add (f32.const -0) (f32.const 0)))");
    assert_eq!(code, "F32Const F32Const F32Add I32ReinterpretF32 End");
}

#[test]
fn names_and_other_sections_stay_and_stale_ones_go_with_a_warning() {
    let output = optimized(
        r#"(module $demo
          (@custom ".debug_line" "old") (@custom "producers" "kept")
          (func $f (param $p i32) (local $gone i32) (block $also_gone)))"#,
    );
    let mut found = Vec::new();
    for payload in Parser::new(0).parse_all(&output.bytes) {
        let Payload::CustomSection(section) = payload.unwrap() else {
            continue;
        };
        found.push(section.name());
        let KnownCustom::Name(subsections) = section.as_known() else {
            continue;
        };
        for subsection in subsections {
            match subsection.unwrap() {
                Name::Module { name, .. } => found.push(name),
                Name::Function(names) => found.extend(names.map(|it| it.unwrap().name)),
                Name::Local(functions) => {
                    let locals = functions.flat_map(|it| it.unwrap().names);
                    found.extend(locals.map(|it| it.unwrap().name));
                }
                _ => found.push("another subsection"),
            }
        }
    }
    assert_eq!(found, ["producers", "name", "demo", "f", "p"]);
    assert_eq!(output.warnings.len(), 2);
    assert!(output.warnings[1].contains(".debug_line"));
}

#[test]
fn sections_that_vouch_for_the_old_bytes_go() {
    let output = optimized(
        r#"(module (@custom "build_id" "\01a") (@custom "signature" "s")
          (@custom "signature_delimiter" "d") (@custom "signatures_of_mine" "stays") (func nop))"#,
    );
    let expected = wat::parse_str(r#"(module (@custom "signatures_of_mine" "stays") (func))"#);
    assert_eq!(output.bytes, expected.unwrap());
    assert!(output.warnings[0].ends_with(r#""build_id", "signature", "signature_delimiter""#));
}

/// Forty locals get a default, which forty branches pass to one label.
fn defaults_before_exits(default: &str) -> String {
    let defaults = each(40, |it| format!("(local.set {} {default})", it + 1));
    let exits = each(40, |it| {
        format!("(br_if 0 (i32.eq (local.get 0) (i32.const {it})))")
    });
    let others = each(40, |it| {
        format!("(local.set {} (i32.load (i32.const {it})))", it + 1)
    });
    let sum = each(40, |it| format!("(i32.add (local.get {}))", it + 1));
    format!(
        r#"(module (memory 1) (func (export "f") (param i32) (result i32) (local {})
          {defaults} (block {exits} {others}) (local.get 0) {sum}))"#,
        "i32 ".repeat(40)
    )
}

#[test]
fn values_that_meet_at_an_exit_are_set_once() {
    for (default, stores) in [
        ("(i32.const 1)", 80),
        ("(local.get 0)", 80),
        ("(i32.const 0)", 40),
    ] {
        let (code, _) = last_function(&rewritten(&defaults_before_exits(default)).bytes);
        assert_eq!(code.matches("LocalSet").count(), stores, "{default}");
    }
}

#[test]
fn a_wide_constant_is_written_once_and_a_narrow_one_at_each_use() {
    let constants = [
        ("v128", "i64x2 1 2", "V128Const", 1),
        ("f64", "1.5", "F64Const", 1),
        ("i64", "0x1234567890", "I64Const", 1),
        ("i64", "1000", "I64Const", 10),
    ];
    for (ty, value, name, expected) in constants {
        let set =
            format!("(global.set $g ({ty}.const {value})) (drop (memory.grow (i32.const 0)))");
        let text = format!(
            r#"(module (memory 1) (global $g (export "g") (mut {ty}) ({ty}.const {value}))
              (func (export "f") (param i32) (if (local.get 0) (then {0}) (else {0}))))"#,
            set.repeat(5)
        );
        let (code, _) = last_function(&rewritten(&text).bytes);
        assert_eq!(code.matches(name).count(), expected, "{code}");
    }
}

#[test]
fn nothing_recurses_on_the_size_or_the_depth_of_a_function() {
    for (name, code) in shapes::SHAPES {
        let before = shapes::module(&code(3_000));
        let small_stack = std::thread::Builder::new().stack_size(256 << 10);
        let input = before.clone();
        let options = Options {
            may_grow: true,
            keep_functions: true,
            ..Options::default()
        };
        let thread = small_stack.spawn(move || optimize(&input, &options));
        let after = thread.unwrap().join().unwrap().unwrap();
        assert_eq!(after.report.counters["wasm.optimized"], 2, "{name}");
        assert_eq!(observe(&after.bytes, 2), observe(&before, 2), "{name}");
    }
}

/// The exit is in no loop of the graph, but is written inside the `loop`, before the increment.
#[test]
fn a_zero_is_stored_on_the_way_out_of_a_loop() {
    rewritten(
        r#"(module (global $found (export "found") (mut i32) (i32.const 0))
          (func (export "search") (result i32) (local $i i32)
            (block $out (result i32)
              (loop $again
                (if (i32.eq (local.get $i) (i32.const 3))
                  (then (global.set $found (i32.const 1)) (br $out (i32.const 0))))
                (local.set $i (i32.add (local.get $i) (i32.const 1)))
                (br_if $again (i32.lt_u (local.get $i) (i32.const 10))))
              (local.get $i))))"#,
    );
}
