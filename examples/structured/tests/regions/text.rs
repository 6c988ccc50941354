use node_runtime::ssa::Module;

use crate::parse;

#[test]
fn regions_print_as_they_were_read() {
    let text = "\
function @f(%n: Int, %x: Int) -> Int {
  %sum = scf.for int(0), %n, [int(0)] : Int {
  ^body(%i: Int, %so_far: Int):
    %odd = less %i, %x
    %step = scf.if %odd : Int { yield %i } { yield int(1) }
    %next = add %so_far, %step
    yield %next
  }
  %c = less %sum, %x
  %a, _, %b = scf.if %c : Int, Int, Int {
    print %sum
    yield %x, %x, %n
  } {
    return %x
  }
  odd.when %c { odd.trap } {}
  odd.when %c {
    jump ^more(%a)
  ^more(%y: Int):
    yield
  } {
  }
  return %b
}
";
    let module = parse(text);
    module.verify().unwrap();
    assert_eq!(module.to_string(), text);
    let loaded = Module::from_bytes(&module.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.to_string(), text);
}

#[test]
fn braces_may_stand_anywhere() {
    let tidy = "function @f(%c: Bool) {\n  scf.if %c { yield } { yield }\n  return\n}\n";
    let loose = "function @f(%c: Bool) {\r\n scf.if %c // why\r\n {\r\n ^a:\r\n yield\r\n }\r\n\r\n {yield}\r\n return }";
    assert_eq!(parse(loose).to_string(), tidy);
}

#[test]
fn a_mistake_with_braces_is_told_at_its_place() {
    let bodies = [
        "scf.if %c { yield }\nreturn }",
        "scf.if %c { yield } { yield } { yield }\nreturn }",
        "print int(1) { yield }\nreturn }",
        "scf.if %c { yield } { yield\n^next:\nreturn }",
        "scf.if %c { yield } { yield } return }",
        "scf.if %c { yield } { yield",
        "scf.if { yield } { yield }\nreturn }",
    ];
    let error = |body| {
        Module::parse(format!("function @f(%c: Bool) {{\n{body}"))
            .unwrap_err()
            .to_string()
    };
    insta::assert_snapshot!(bodies.map(error).join("\n"));
}
