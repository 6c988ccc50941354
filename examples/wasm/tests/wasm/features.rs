//! What the passes may and may not do to operators that came after WebAssembly 2.0.

use crate::inspect::{last_function, only_validated, rewritten};

/// The operators of the last function, but for those of locals and constants. None may be kept.
fn operators(text: &str) -> String {
    let output = only_validated(text, true);
    assert_eq!(output.report.counters["wasm.kept.unsupported"], 0);
    let (code, _) = last_function(&output.bytes);
    let is_telling = |name: &&str| !name.starts_with("Local") && !name.ends_with("Const");
    let names: Vec<_> = code.split(' ').filter(is_telling).collect();
    names.join(" ")
}

const LOAD: &str = "(i32.load (i32.const 0))";

#[test]
fn an_atomic_operator_stays_and_no_load_is_reused_across_it() {
    let atomics = [
        "(drop (i32.atomic.load (i32.const 4)))",
        "(drop (i64.atomic.rmw8.add_u (i32.const 4) (i64.const 1)))",
        "(drop (i32.atomic.rmw.cmpxchg (i32.const 4) (i32.const 0) (i32.const 1)))",
        "(i32.atomic.store (i32.const 4) (i32.const 1))",
        "(drop (memory.atomic.wait32 (i32.const 4) (i32.const 0) (i64.const 0)))",
        "(drop (memory.atomic.notify (i32.const 4) (i32.const 1)))",
        "(atomic.fence)",
    ];
    for atomic in atomics {
        let body = format!("{LOAD} {atomic} {atomic} {LOAD} i32.sub");
        let code = operators(&format!("(module (memory 1 1) (func (result i32) {body}))"));
        assert_eq!(code.matches("I32Load").count(), 2, "{code}");
        assert_eq!(code.matches("Atomic").count(), 2, "{code}");
    }
}

#[test]
fn a_loop_that_waits_for_another_thread_reads_in_each_round() {
    let reads = [
        (
            "(memory 1 2 shared)",
            "(i32.atomic.load (i32.const 0))",
            "I32AtomicLoad",
        ),
        ("(memory 1 2 shared)", LOAD, "I32Load"),
        (
            r#"(import "a" "b" (memory 1 2 shared))"#,
            "(memory.size)",
            "MemorySize",
        ),
        (
            "(global (shared mut i32) (i32.const 0))",
            "(global.get 0)",
            "GlobalGet",
        ),
    ];
    let waiting = |state, read| format!("(module {state} (func (loop (br_if 0 {read}))))");
    for (state, read, name) in reads {
        let code = operators(&waiting(state, read));
        assert_eq!(code, format!("Loop {name} BrIf End End"));
    }
    assert!(operators(&waiting("(memory 1)", LOAD)).starts_with("I32Load Loop"));
}

#[test]
fn nothing_that_traps_or_writes_crosses_a_call_that_may_throw() {
    let code = operators(
        r#"(module (import "host" "raise" (func $raise)) (memory 1)
          (func (param i32 i32)
            (i32.store (i32.const 0) (i32.const 1))
            (loop (call $raise) (br_if 0 (i32.div_u (local.get 0) (local.get 1))))
            (i32.store (i32.const 0) (i32.const 9))))"#,
    );
    let expected = "I32Store Loop Call I32DivU BrIf I32Store";
    assert_eq!(code.replace(" End", ""), expected);
}

#[test]
fn a_throw_ends_its_block_and_keeps_its_operands() {
    let code = operators(
        "(module (tag $stop (param i32 i64))
          (func (param i32) (result i32)
            (throw $stop (i32.clz (i32.add (local.get 0) (i32.const 0))) (i64.const 2))
            (i32.ctz (local.get 0))))",
    );
    assert_eq!(code, "I32Clz Throw End");
}

#[test]
fn a_tail_call_stays_one_and_its_function_is_not_inlined() {
    let output = rewritten(
        r#"(module
          (func $down (param i32) (result i32)
            (if (local.get 0) (then (return_call $down (i32.sub (local.get 0) (i32.const 1)))))
            (i32.const 7))
          (func $short (param i32) (result i32)
            (if (local.get 0) (then (return_call $down (local.get 0))))
            (local.get 0))
          (func (export "f") (result i32) (i32.clz (call $short (i32.const 50000)))))"#,
    );
    assert_eq!(output.report.counters["wasm.optimized"], 3);
    assert_eq!(last_function(&output.bytes).0, "I32Const Call I32Clz End");
}

#[test]
fn loads_are_merged_only_from_one_memory_at_one_offset() {
    let code = operators(
        "(module (memory $a i64 1) (memory $b i64 1)
          (func (param i64) (result i32 i32 i32 i32)
            (i32.load $a (local.get 0)) (i32.load $b (local.get 0))
            (i32.load $b offset=0x100000000 (local.get 0)) (i32.load $b (local.get 0))))",
    );
    assert_eq!(code, "I32Load I32Load I32Load End");
}

#[test]
fn a_function_reference_keeps_its_exact_type() {
    let uses =
        "(global.set $typed (ref.func $f)) (if (local.get 0) (then (call $take (ref.func $f))))";
    let code = operators(&format!(
        r#"(module (type $t (func)) (import "host" "take" (func $take (param (ref $t))))
          (global $typed (mut (ref $t)) (ref.func $f))
          (func $f (type $t))
          (func (param i32) {}))"#,
        uses.repeat(10)
    ));
    assert!(code.matches("RefFunc").count() >= 20);
}

/// The imports may be one global.
#[test]
fn only_globals_that_the_module_defines_are_apart() {
    let reads_after_both = |origin: &str| {
        let text = format!(
            "(module (global $a {origin}) (global $b {origin}) (func (result i32)
              (global.set $a (i32.const 1)) (global.set $b (i32.const 2)) (global.get $a)))"
        );
        operators(&text).contains("GlobalGet")
    };
    assert!(reads_after_both(r#"(import "host" "g") (mut i32)"#));
    assert!(!reads_after_both("(mut i32) (i32.const 0)"));
}
