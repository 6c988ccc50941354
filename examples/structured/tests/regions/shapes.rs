//! Functions of many regions, for a test and for the growth benchmark.

use std::fmt::Write;

use node_runtime::Runner;
use node_runtime::ssa::Module;

/// Gives the text of a function with so many regions.
type Shape = fn(usize) -> String;

pub const SHAPES: [(&str, Shape); 2] = [("regions in a row", in_a_row), ("nested regions", nested)];

/// Runs every pass, lowers, and gives the text.
pub fn compile(module: &mut Module) -> String {
    let passes = format!("inline,{0},lower,{0}", node_runtime::ssa::DEFAULT_PASSES);
    module
        .run_passes(&structured::catalog(), &passes, &Runner::new().threads(1))
        .unwrap();
    module.to_string()
}

const START: &str = "function @step(%x: Int) -> Int {\n%y = add %x, int(1)\nreturn %y }
function @f(%n: Int, %v0: Int) -> Int {\n";

/// Each loop has work for each pass.
fn in_a_row(count: usize) -> String {
    let mut text = START.to_owned();
    for at in 0..count / 2 {
        let condition = if at % 2 == 0 {
            format!("%c{at}")
        } else {
            "bool(true)".to_owned()
        };
        let next = at + 1;
        writeln!(
            text,
            "%v{next}, %unused{at} = scf.for int(0), %n, [%v{at}, int(0)] : Int, Int {{
            ^l{at}(%i{at}: Int, %a{at}: Int, %b{at}: Int):
              %k{at} = mul %n, %n
              %c{at} = less %i{at}, %k{at}
              %s{at} = call @step(%a{at}) : Int
              %r{at} = scf.if {condition} : Int {{ yield %s{at} }} {{ yield %i{at} }}
              yield %r{at}, %i{at} }}"
        )
        .unwrap();
    }
    text + &format!("return %v{} }}", count / 2)
}

/// A loop, a conditional and a known conditional in turn, each of which uses the outermost values.
fn nested(depth: usize) -> String {
    let mut text = START.to_owned();
    for at in 0..depth {
        let opening = match at % 3 {
            0 => {
                format!("scf.for int(0), %n, [%v{at}] : Int {{\n^l{at}(%i{at}: Int, %a{at}: Int):")
            }
            1 => format!("scf.if %c{at} : Int {{"),
            _ => "scf.if bool(true) : Int {".to_owned(),
        };
        let inner = if at % 3 == 0 {
            format!("%a{at}")
        } else {
            format!("%v{at}")
        };
        let next = at + 1;
        writeln!(
            text,
            "%c{at} = less %v{at}, %n
            %r{at} = {opening}
            %k{at} = mul %n, int({at})
            %s{at} = call @step({inner}) : Int
            %v{next} = add %s{at}, %k{at}"
        )
        .unwrap();
    }
    let mut result = format!("%v{depth}");
    for at in (0..depth).rev() {
        let otherwise = if at % 3 == 0 { "" } else { " { yield %v0 }" };
        writeln!(text, "yield {result} }}{otherwise}").unwrap();
        result = format!("%r{at}");
    }
    text + &format!("return {result} }}")
}
