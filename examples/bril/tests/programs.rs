//! Whole programs, from JSON to JSON.

use bril_optimizer::{Program, default_passes};
use insta::assert_snapshot;
use node_runtime::ssa::Module;
use serde_json::{Value, json};

fn main_with(instrs: &[Value]) -> Vec<u8> {
    let args = json!([{ "name": "n", "type": "int" }]);
    let main = json!({ "name": "main", "args": args, "instrs": instrs });
    json!({ "functions": [main], "note": "kept" })
        .to_string()
        .into_bytes()
}

fn constant(dest: &str, ty: &str, value: Value) -> Value {
    json!({ "op": "const", "dest": dest, "type": ty, "value": value })
}

fn operation(op: &str, dest: &str, ty: Value, args: &[&str]) -> Value {
    json!({ "op": op, "dest": dest, "type": ty, "args": args })
}

/// A loop with an invariant, a division that must stay, a pointer that may be unset, and a float that
/// JSON cannot spell.
fn sample() -> Vec<u8> {
    main_with(&[
        constant("i", "int", json!(0)),
        json!({ "label": "test" }),
        operation("lt", "more", json!("bool"), &["i", "n"]),
        json!({ "op": "br", "args": ["more"], "labels": ["body", "done"] }),
        json!({ "label": "body" }),
        constant("one", "int", json!(1)),
        operation("mul", "square", json!("int"), &["n", "n"]),
        operation("div", "unused", json!("int"), &["one", "i"]),
        operation("alloc", "cell", json!({ "ptr": "int" }), &["one"]),
        json!({ "op": "store", "args": ["cell", "square"] }),
        operation("add", "i", json!("int"), &["i", "one"]),
        json!({ "op": "jmp", "labels": ["test"] }),
        json!({ "label": "done" }),
        constant("zero", "float", json!(0)),
        operation("fdiv", "nan", json!("float"), &["zero", "zero"]),
        json!({ "op": "print", "args": ["nan"] }),
        json!({ "op": "free", "args": ["cell"] }),
    ])
}

#[test]
fn a_program_is_optimised_and_its_output_reads_again() {
    let mut program = Program::from_json(&sample()).unwrap();
    program.optimize(&default_passes(), true).unwrap();
    let text = program.module.to_string();
    assert_snapshot!(text);

    let parsed = Module::parse(&text).unwrap();
    assert!(parsed.functions()[0].structurally_eq(&program.module.functions()[0]));
    let output = program.into_json().unwrap();
    assert!(output.contains(r#""note":"kept""#));
    assert_snapshot!(
        Program::from_json(output.as_bytes())
            .unwrap()
            .module
            .to_string()
    );
}

#[test]
fn an_error_names_the_function_and_the_instruction() {
    let mistakes = [
        operation("add", "x", json!("int"), &["n", "yes"]),
        operation("add", "x", json!("bool"), &["n", "n"]),
        operation("add", "x", json!("int"), &["n", "m"]),
        operation("add", "x", json!("int"), &["n"]),
        operation("phi", "x", json!("int"), &["n", "n"]),
        operation("id", "n", json!("bool"), &["yes"]),
        operation("load", "x", json!("int"), &["n"]),
        operation("id", "x", json!("text"), &["n"]),
        constant("x", "int", json!(1.5)),
        json!({ "op": "jmp", "labels": ["nowhere"] }),
        json!({ "op": "call", "funcs": ["main"] }),
        json!({ "op": "ret", "args": ["n"] }),
    ];
    let errors = mistakes.map(|mistake| {
        let input = main_with(&[constant("yes", "bool", json!(true)), mistake]);
        Program::from_json(&input).err().unwrap().to_string()
    });
    assert_snapshot!(errors.join("\n"));
}
