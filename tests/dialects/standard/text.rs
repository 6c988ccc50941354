//! Printing and reading.

use arith_dialect::Add;
use insta::assert_snapshot;
use node_runtime::ssa::{self, Module, Target, Type};
use node_runtime::{Edges, prelude::*};

use crate::parse;

const SUM: &str = "\
function @sum(%n: Int) -> Int {
  jump ^loop(int(0), int(0))
^loop(%i: Int, %total: Int):
  %next = add %i, int(1)
  %more = less %next, %n
  %some = select %more, %i, %total : Int
  %twice = call @double(%some) : Int
  branch %more, ^loop(%next, %twice), ^done
^done:
  return %total
}

function @double(Int) -> Int
";

#[derive(Edges)]
#[edges(persist)]
enum Operand {
    Absent,
    Value(#[input] NodeId, String),
    Both(#[edges] Box<Operand>, #[edges] Option<Option<Box<Operand>>>),
}

#[derive(Node)]
#[node(name = "odd one", persist, terminator, result = ty)]
struct Odd {
    #[input]
    maybe: Option<NodeId>,
    #[input]
    pair: [NodeId; 2],
    table: std::collections::BTreeMap<char, (f32, Option<u8>)>,
    #[data(skip)]
    cache: u8,
    #[edges]
    operands: Vec<Operand>,
    #[edges]
    target: Option<Target>,
    ty: Option<Type>,
}

#[derive(Node)]
#[node(name = "tail", persist, returns, calls = callee)]
struct TailCall {
    callee: Option<u32>,
    #[input]
    arguments: Vec<NodeId>,
}

/// It takes the short name from the ready class.
#[derive(Node)]
#[node(name = "pick", persist, effects(reads), result = ty)]
struct OwnPick {
    ty: arith_dialect::Scalar,
}

#[derive(Node)]
#[node(name = "0", persist, constant, result = arith_dialect::Scalar::Int, verify = Zero::verify)]
struct Zero(u8);

impl Zero {
    fn verify(graph: &Graph, id: Id<Zero>) -> Result<(), String> {
        match graph[id].0 {
            0 => Ok(()),
            _ => Err("is not \"%0\"".to_owned()),
        }
    }
}

#[track_caller]
fn assert_prints_back(text: &str) {
    let module = parse(text);
    assert_eq!(module.to_string(), text);
    let again = parse(&module.to_string());
    for (first, second) in module.functions().iter().zip(again.functions()) {
        assert!(first.structurally_eq(second));
    }
}

#[test]
fn the_designs_function_prints_back() {
    assert_prints_back(SUM);
}

#[test]
fn every_kind_of_field_and_of_name_prints_back() {
    assert_prints_back(
        r#"function @"a b"(%"x\n": Int, %größe: Pointer(Scalar::Float)) {
  %0 = pick : Scalar::Float
  %1 = "odd one" _, [%0, int(-3)], {':': (NaN, None), '}': (-0.0, Some(1))}, [Absent, Both(Value(%"x\n", "// %a, \"b\""), Some(_))], ^_(%0) : Byte
^_(%z: Scalar::Float):
  "odd one" %1, [%z, %z], {}, [], _
}

function @f(%x: Int) {
  tail @1(%x)
}

function @g() {
  print "0"(0)
  tail _()
}
"#,
    );
}

#[test]
fn a_text_as_people_type_it_reads_as_the_clean_one() {
    let loose = SUM
        .replace("%i, int(1)", "%i ,\n\t  %one /* see /* below */ */ // done")
        .replace("^done:", "^done :  %one = int( 1 )")
        .replace("return %total", "return [%total,]")
        .replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{loose}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [format!("\u{feff}// A sum.\n{loose}").into_bytes(), utf16] {
        assert_eq!(Module::parse(bytes).unwrap().to_string(), SUM);
    }
}

#[test]
fn the_text_does_not_depend_on_ids_and_new_nodes_get_free_names() -> PhaseResult {
    let mut module = parse(SUM);
    let graph = module.function_mut("sum").unwrap();
    let next = graph.nodes_of::<Add>().next().unwrap();
    assert_eq!(graph.location(next).unwrap().to_string(), "input:4:3");
    let Add { x, y } = graph[next];
    let twin = graph.deep_copy(next)?;
    graph.insert_after(next, twin)?;
    let fresh = graph.add(Add { x, y })?;
    graph.insert_after(twin, fresh)?;
    graph.supersede(next, twin)?;
    let copy = graph.deep_copy(twin)?;
    graph.insert_after(fresh, copy)?;
    let before = ssa::Text::of(graph).unwrap();
    assert_eq!(
        [twin, copy].map(|it| before.name_of(it)),
        [Some("%next.1"), Some("%next")]
    );
    assert_eq!(before.line_of(fresh), Some("%0 = add %i, int(1)"));

    graph.compact();
    assert_eq!(
        ssa::Text::of(graph).unwrap().to_string(),
        before.to_string()
    );
    assert_prints_back(&module.to_string());
    Ok(())
}

#[test]
fn broken_ir_prints_with_its_faults_marked() -> PhaseResult {
    let mut module = Module::parse(
        SUM.replace("^done\n", "^done(%i)\n")
            .replace("%i, int(1)", "%i, %more"),
    )?;
    let marked = module.to_string();
    assert_eq!(Module::parse(&marked)?.to_string(), marked);

    let graph = module.function_mut("sum").unwrap();
    let next = graph.nodes_of::<Add>().next().unwrap();
    graph.detach(next)?;
    assert_snapshot!(format!("{marked}\n{module}"));
    Ok(())
}

#[test]
fn errors_give_the_place_show_the_line_and_suggest_a_name() {
    let slips = [
        ("add %i", "addd %i"),
        ("less %next", "less %nxet"),
        ("^done\n", "^dome\n"),
        ("%more = less", "%next = less"),
        ("add %i, int(1)", "add %i"),
        ("add %i, int(1)", "add %i, 1"),
        ("add %i, int(1)", "add %i, int(1.5)"),
        ("add %i, int(1)", "add %i, int(1), %n"),
        ("add %i, int(1)", "add %i, int(1) : Int"),
        ("add %i, int(1)", "add %i, less(%i, %i)"),
        ("%total : Int", "%total"),
        ("add %i, int(1)", "pick : Cell::Float"),
        ("add %i, int(1)", "tail @double()"),
        ("%n: Int", "%n: Itn"),
        ("%n: Int", "%n: Float"),
        ("%n: Int", "%n: Pointer(Pointer(Itn))"),
        ("%n: Int", "Int"),
        ("^loop(%next", "%next(%next"),
        ("@double(Int)", "@sum(Int)"),
        ("%total\n}", "%total\n"),
        ("function @sum", "func @sum"),
    ];
    let error_of = |(from, to)| {
        Module::parse(SUM.replacen::<&str>(from, to, 1))
            .unwrap_err()
            .to_string()
    };
    assert_snapshot!(slips.map(error_of).join("\n"));
}

#[test]
fn a_type_past_the_limit_is_refused() {
    let nested = |depth| {
        format!(
            "function @f({}Int{})",
            "Pointer(".repeat(depth),
            ")".repeat(depth)
        )
    };
    parse(&nested(20));
    for depth in [40, 100_000] {
        let error = Module::parse(nested(depth)).unwrap_err().to_string();
        assert!(error.contains("at most"), "{error}");
    }
}

#[test]
fn every_cut_of_a_text_is_read_or_refused() {
    let readable = (0..SUM.len()).filter_map(|end| Module::parse(&SUM[..end]).ok());
    let counts: Vec<_> = readable.map(|module| module.functions().len()).collect();
    assert!(counts.is_sorted() && counts.last() == Some(&2));
}

#[test]
fn picks_have_lines_of_their_own_unless_they_follow_their_instruction_in_order() {
    assert_prints_back(
        "function @f() {
  _, %a = call @pair() : Int, Int
  %swapped = call @pair() : Int, Int
  %b = ssa.pick %swapped, 1
  %c = ssa.pick %swapped, 0
  %twice = call @pair() : Int, Int
  %d = ssa.pick %twice, 0
  jump ^later
^later:
  %e = ssa.pick %twice, 0
  call @pair() : Int, Int
  return
}

function @pair() -> Int, Int
",
    );
}

#[test]
fn a_fault_is_on_the_line_of_its_node_and_leaves_quoted_names_alone() {
    let module = Module::parse(
        r#"function @f(%x: Int) {
        ^start:
          %a, %b, %c = call @"%1"(%x) : Int, Int
          print "0"(0)
        }
        function @g() {
          print int(1)
          print "0"(1)
          return
        }"#,
    );
    let text = module.unwrap().to_string();
    assert_eq!(Module::parse(&text).unwrap().to_string(), text);
    assert_snapshot!(text);
}

#[test]
fn a_parameter_of_the_entry_is_defined_in_the_header_and_an_unused_constant_nowhere() {
    let text = "function @f(%x: Int) {\n^again:\n %unused = int(1)\n jump ^again(%x) }";
    let module = Module::parse(text).unwrap();
    let graph = &module.functions()[0];
    assert_eq!(graph.nodes_of::<arith_dialect::Int>().count(), 0);
    let x = graph.nodes_of::<ssa::Parameter>().next().unwrap();
    let text = ssa::Text::of(graph).unwrap();
    assert_eq!(text.line_of(x), Some("function @f(%x: Int) {"));
}

#[test]
fn any_node_in_any_wrong_place_still_prints() -> PhaseResult {
    let sum = parse(SUM).functions()[0].clone();
    let mut marked = 0;
    for node in sum.nodes() {
        for anchor in sum.nodes() {
            let [mut moved, mut replaced] = [sum.clone(), sum.clone()];
            _ = moved.detach(node);
            _ = moved.insert_before(anchor, node);
            _ = replaced.replace_uses(node, anchor);
            for graph in [moved, replaced] {
                let text = ssa::Text::of(&graph).unwrap().to_string();
                let is_sound = graph.verify().is_ok() && ssa::check(&ssa::Standard, &graph).is_ok();
                assert_eq!(text.contains("// error: "), !is_sound, "{text}");
                marked += usize::from(!is_sound);
            }
        }
    }
    assert!(marked > 100);
    Ok(())
}

#[test]
fn faults_on_a_long_line_and_a_slip_in_a_long_name_give_short_work() {
    let operands = vec!["%c"; 5_000].join(", ");
    let text = format!("function @f(%c: Bool) {{\n sum {operands}\n return }}");
    let faults = Module::parse(text).unwrap().verify().unwrap_err();
    assert!(faults.iter().all(|fault| fault.to_string().len() < 400));

    let name = "n".repeat(1_000_000);
    let text = format!("function @f(%{name}a: Int) {{ return %{name}b }}");
    let error = Module::parse(text).unwrap_err().to_string();
    assert!(error.contains("no value is named") && !error.contains("did you mean"));
}
