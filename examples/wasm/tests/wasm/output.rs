//! What the optimiser makes of given functions and sections.

use wasm_optimizer::{Optimized, Options, optimize};
use wasmparser::{KnownCustom, Name, Parser, Payload};

use crate::interpreter::observe;
use crate::shapes;

fn optimized(text: &str) -> Optimized {
    let before = wat::parse_str(text).unwrap();
    let after = optimize(&before, &Options::default()).unwrap();
    assert_eq!(observe(&after.bytes, 1), observe(&before, 1));
    after
}

/// The operators of the last function, without their immediates, and how many locals it declares.
fn last_function(bytes: &[u8]) -> (String, u32) {
    let payloads = Parser::new(0).parse_all(bytes).map(Result::unwrap);
    let bodies = payloads.filter_map(|payload| match payload {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    });
    let body = bodies.last().unwrap();
    let mut names = Vec::new();
    for operator in body.get_operators_reader().unwrap() {
        let text = format!("{:?}", operator.unwrap());
        names.push(text.split(' ').next().unwrap().to_owned());
    }
    let locals = body.get_locals_reader().unwrap().into_iter();
    (names.join(" "), locals.map(|group| group.unwrap().0).sum())
}

fn function(body: &str) -> (String, u32) {
    let text = format!(
        r#"(module (memory 1)
          (func $double (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))
          (func (export "f") (param i32 i32) (result i32) (local i32 i32 i32) {body}))"#
    );
    last_function(&optimized(&text).bytes)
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
    let output = optimized(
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
fn a_function_that_would_get_too_many_locals_gets_fewer_passes() {
    let term = |number| {
        format!("local.get $sum local.get $x i32.const {number} i32.mul i32.xor local.set $sum ")
    };
    let half: String = (2..50_100).map(term).collect();
    let before = shapes::module(&half.repeat(2));
    let after = optimize(&before, &Options::default()).unwrap();
    assert_eq!(after.report.phase("Write").unwrap().runs, 3);
    assert_eq!(last_function(&after.bytes).1, 0);
}

#[test]
fn nothing_recurses_on_the_size_or_the_depth_of_a_function() {
    for (name, code) in shapes::SHAPES {
        let before = shapes::module(&code(3_000));
        let small_stack = std::thread::Builder::new().stack_size(256 << 10);
        let input = before.clone();
        let thread = small_stack.spawn(move || optimize(&input, &Options::default()));
        let after = thread.unwrap().join().unwrap().unwrap();
        assert_eq!(observe(&after.bytes, 2), observe(&before, 2), "{name}");
    }
}

/// The exit is in no loop of the graph, but is written inside the `loop`, before the increment.
#[test]
fn a_zero_is_stored_on_the_way_out_of_a_loop() {
    optimized(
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
