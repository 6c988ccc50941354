//! The IR as text: how it reads, that it reads back, and that its types are checked.

use std::{env, fs};

use node_runtime::ssa::Module;
use node_runtime::{Graph, PhaseResult, Runner};
use wasm_optimizer::{DEFAULT_PASSES, Options, optimize};

use crate::differential::{any_features, from_wasm_smith, module_count};
use crate::programs;

fn ir_of(bytes: &[u8], passes: &str) -> PhaseResult<Module> {
    let options = Options {
        passes: passes.to_owned(),
        keep_ir: true,
        ..Options::default()
    };
    Ok(optimize(bytes, &options)?.ir.expect("it was asked for"))
}

/// The text leaves those out.
fn without_unused_constants(graph: &Graph) -> PhaseResult<Graph> {
    let mut used = graph.clone();
    for id in graph.nodes() {
        if graph.class_of(id).is_constant() && graph.use_count(id) == 0 {
            used.remove(id)?;
        }
    }
    Ok(used)
}

/// As read, and as optimised. Returns how many functions have a body.
fn check_round_trip(bytes: &[u8]) -> PhaseResult<usize> {
    let mut body_count = 0;
    for passes in ["", DEFAULT_PASSES] {
        let module = ir_of(bytes, passes)?;
        let text = module.to_string();
        let read = Module::parse(&text)?;
        read.verify()?;
        assert!(read.to_string() == text, "it prints otherwise once read");
        for (index, graph) in module.functions().iter().enumerate() {
            let used = without_unused_constants(graph)?;
            assert!(used.structurally_eq(&read.functions()[index]), "@{index}");
        }
        body_count = read.functions().iter().filter(|it| it.len() > 1).count();
    }
    Ok(body_count)
}

#[test]
fn generated_modules_read_back_equal() -> PhaseResult {
    let count = module_count(60);
    let batch = Runner::new().run(0..count, |seed, _| match seed % 6 {
        0 => check_round_trip(&programs::generate(seed)),
        _ => check_round_trip(&from_wasm_smith(any_features(seed), seed)),
    })?;
    assert!(batch.outputs.iter().sum::<usize>() > count as usize / 2);
    Ok(())
}

#[test]
#[ignore = "needs a module, named by WASM_FILE"]
fn a_file_reads_back_equal() -> PhaseResult {
    let body_count = check_round_trip(&fs::read(env::var("WASM_FILE")?)?)?;
    assert!(body_count > 0, "no function has a graph");
    println!("{body_count} functions read back");
    Ok(())
}

#[test]
fn immediates_are_spelled_as_people_know_them_and_keep_their_bits() -> PhaseResult {
    let operators = [
        ("f32.const -nan:0x1", ""),
        ("f64.const nan:0x8000000000000", ""),
        ("f64.const -0.0", ""),
        ("f32.const -inf", ""),
        ("ref.null extern", ""),
        ("memory.size 0", ""),
        ("i64.trunc_sat_f32_u", "f32.const 1"),
        ("i8x16.extract_lane_s 3", "v128.const i64x2 1 -2"),
        (
            "i64.atomic.rmw8.add_u offset=8 align=1",
            "i32.const 0 i64.const 1",
        ),
    ];
    for (operator, operands) in operators {
        let ty = match &operator[..3] {
            "ref" => "externref",
            "mem" | "i8x" => "i32",
            number => number,
        };
        let text = format!("(module (memory 1) (func (result {ty}) {operands} {operator}))");
        let bytes = wat::parse_str(text)?;
        let printed = ir_of(&bytes, "")?.to_string();
        assert!(printed.contains(&format!("\"{operator}\"")), "{printed}");
        assert_eq!(check_round_trip(&bytes)?, 1);
    }
    Ok(())
}

const SUM: &str = r#"function @0(i64)

function @1(%0: i32) -> i64 {
  jump ^1(%0, int(0 : i64))
^1(%1: i32, %2: i64):
  %3 = load "i64.load offset=8 align=8", %1
  %4 = commutative "i64.add", %2, %3
  call @0(%4)
  set 0, %4, i64
  %5 = binary "i32.sub", %1, int(8 : i32)
  br_if %5, ^1(%5, %4), ^2
^2:
  return %4
}
"#;

#[test]
fn a_loop_prints_readably() -> PhaseResult {
    let bytes = wat::parse_str(
        r#"(module (import "host" "show" (func $show (param i64)))
          (memory 1) (global $last (mut i64) (i64.const 0))
          (func (param $at i32) (result i64) (local $sum i64)
            (loop $next
              (local.set $sum (i64.add (local.get $sum) (i64.load offset=8 (local.get $at))))
              (call $show (local.get $sum))
              (global.set $last (local.get $sum))
              (br_if $next (local.tee $at (i32.sub (local.get $at) (i32.const 8)))))
            (local.get $sum)))"#,
    )?;
    assert_eq!(ir_of(&bytes, DEFAULT_PASSES)?.to_string(), SUM);
    Ok(())
}

#[test]
fn an_operand_of_a_wrong_type_is_refused() {
    Module::parse(SUM).unwrap().verify().unwrap();
    let mistakes = [
        (
            "align=8\", %1",
            "align=8\", %2",
            "`address` is i64, but must be i32",
        ),
        (
            "\"i64.add\", %2",
            "\"i64.add\", %1",
            "is i32, but must be i64",
        ),
        ("i32.sub", "f32.sub", "is i32, but must be f32"),
        (
            "@0(%4)",
            "@0(%1)",
            "argument 0 of @0 is i32, but must be i64",
        ),
        ("set 0, %4", "set 0, %1", "is i32, but must be i64"),
        ("br_if %5", "br_if %4", "`on` is i64, but must be i32"),
        ("^1(%5, %4)", "^1(%4, %4)", "is i64, but must be i32"),
        (
            "return %4",
            "return %5",
            "result 0 of @1 is i32, but must be i64",
        ),
    ];
    for (right, wrong, cause) in mistakes {
        let module = Module::parse(SUM.replace(right, wrong)).unwrap();
        let message = module.verify().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_operator_that_is_misspelt_is_refused() {
    let mistakes = [
        ("i64.add", "i64.sum", "there is no operator `i64.sum`"),
        ("align=8", "align=3", "wrong immediates for `i64.load`"),
        ("i32.sub", "i32.sub 1", "wrong immediates"),
    ];
    for (right, wrong, cause) in mistakes {
        let error = Module::parse(SUM.replace(right, wrong)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
