//! Modules with one very large function, each of a shape that could make a pass quadratic.

/// Gives the code for a size.
pub type Shape = fn(usize) -> String;

/// The shapes, by name.
pub const SHAPES: [(&str, Shape); 7] = [
    ("block", block),
    ("diamonds", diamonds),
    ("loops", loops),
    ("calls", calls),
    ("nested_ifs", nested_ifs),
    ("nested_loops", nested_loops),
    ("switch", switch),
];

/// The function is exported as `main`.
pub fn module(code: &str) -> Vec<u8> {
    let text = format!(
        r#"(module
          (memory 1)
          (func $small (param i32 i32) (result i32) (i32.xor (local.get 0) (local.get 1)))
          (func (export "main") (param $x i32) (result i32) (local $sum i32) (local $n i32)
            {code} local.get $sum))"#
    );
    wat::parse_str(text).expect("the shape is well-formed")
}

/// Adds to the sum something that only the parameter and `number` decide.
fn step(number: usize) -> String {
    format!("local.get $sum local.get $x i32.const {number} i32.mul i32.add local.set $sum\n")
}

fn block(size: usize) -> String {
    (0..size).map(|number| step(number % 1000)).collect()
}

fn diamonds(size: usize) -> String {
    let diamond = |number| {
        let arms = [step(number), step(number + 1)];
        format!(
            "local.get $sum i32.const 1 i32.and if {} else {} end\n",
            arms[0], arms[1]
        )
    };
    (0..size).map(diamond).collect()
}

const REPEAT: &str = "local.get $n i32.const 1 i32.shr_u local.tee $n br_if 0 end\n";

fn loops(size: usize) -> String {
    let one = |number| format!("local.get $x local.set $n loop {} {REPEAT}", step(number));
    (0..size).map(one).collect()
}

fn calls(size: usize) -> String {
    let call = |it| {
        format!(
            "{} local.get $sum local.get $x call $small local.set $sum\n",
            step(it)
        )
    };
    (0..size).map(call).collect()
}

fn nested_ifs(size: usize) -> String {
    let open = |number| format!("{} local.get $sum if\n", step(number + 1));
    let opening: String = (0..size).map(open).collect();
    opening + &format!("end {}", step(3)).repeat(size)
}

/// Each distinct product is live in all the loops, so many would pass the budget.
fn nested_loops(size: usize) -> String {
    let opening: String = (0..size)
        .map(|it| format!("loop {}", step(it % 100)))
        .collect();
    format!(
        "local.get $x local.set $n {opening} {}",
        REPEAT.repeat(size)
    )
}

/// Each case leaves for the one end.
fn switch(size: usize) -> String {
    let table: String = (0..size).map(|depth| format!("{depth} ")).collect();
    let case = |number| format!("end {} br {}\n", step(number), size - 1 - number);
    let cases: String = (0..size).map(case).collect();
    let opening = "block ".repeat(size + 1);
    format!("{opening} local.get $x br_table {table} {cases} end")
}
