//! Calls between functions, threads, and saving.

use insta::assert_snapshot;
use node_runtime::Runner;
use node_runtime::ssa::{self, Module, Standard};

use crate::{faults, optimize, parse};

const PAIRS: &str = "
    function @outside(Int, Pointer(Pointer(Cell::Float))) -> Int
    function @swap(%a: Int, %b: Bool) -> Bool, Int {
      branch %b, ^yes, ^no
    ^yes:
      return %b, %a
    ^no:
      return bool(true), int(0)
    }
    function @main(%x: Int) -> Int {
      %flag, %y = call @swap(%x, bool(true)) : Bool, Int
      _, %z = call @swap(%y, %flag) : Bool, Int
      %w = call @outside(%z, mem.null(: Pointer(Pointer(Cell::Float)))) : Int
      return %w
    }";

#[test]
fn calls_are_held_to_signatures() {
    assert_snapshot!(faults(
        "function @double(Int) -> Int
function @main(%c: Bool) {
  call @duoble(int(1)) : Int
  call @double(%c) : Int
  call @double() : Int
  call @double(int(1)) : Bool
  call @double(int(1))
  return int(1)
}"
    ));
}

#[test]
fn the_result_is_the_same_for_any_number_of_threads() {
    let mut text = "function @f0(%x: Int) -> Int {\n return %x }\n".to_owned();
    for number in 1..60 {
        let [first, second] = [number / 2, (number * 7) % 60];
        text += &format!(
            "function @f{number}(%x: Int) -> Int {{
               %a = call @f{first}(%x) : Int
               %b = call @f{second}(int({number})) : Int
               %c = add %a, %b
               return %c }}\n"
        );
    }
    let outputs = [1, 4].map(|threads| {
        let mut module = parse(&text);
        optimize(&mut module, "inline,sccp,gvn,dce,cleanup", threads);
        module.to_string()
    });
    assert_eq!(outputs[0], outputs[1]);
    assert_ne!(outputs[0], parse(&text).to_string());
}

#[test]
fn a_failure_names_its_function_and_loses_none() {
    let mut module = parse(PAIRS);
    let before = module.to_string();
    let runner = Runner::new();
    let error = module.run_passes(&ssa::catalog(Standard), "dce,inlien", &runner);
    assert!(
        error
            .unwrap_err()
            .to_string()
            .contains("did you mean `inline`?")
    );

    let error = module.compile(&runner, |_, callees, _| match callees.get("swap") {
        Some(_) => Err("no".into()),
        None => Ok(()),
    });
    assert_eq!(error.unwrap_err().to_string(), "in @main: no");
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_module_loads_as_it_was_saved_with_its_names() {
    let module = parse(PAIRS);
    let loaded = Module::from_bytes(&module.to_bytes().unwrap()).unwrap();
    loaded.verify().unwrap();
    assert_eq!(loaded.to_string(), module.to_string());
}

#[test]
fn a_name_is_taken_once() {
    let mut module = parse(PAIRS);
    let error = module
        .declare(ssa::Function::new("swap", [], []))
        .unwrap_err();
    assert_eq!(error.to_string(), "the module has a function @swap already");
}
