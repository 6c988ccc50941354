use node_runtime::ssa::{self, Body, Listing, Standard, edit};
use node_runtime::{Effects, prelude::*};
use structured::scf::{For, If};

use crate::odd::When;
use crate::parse;

fn function(body: &str) -> ssa::Module {
    parse(&format!(
        "function @f(%c: Bool, %n: Int) {{\n{body}\nreturn }}"
    ))
}

#[test]
fn the_checker_knows_what_a_region_sees_takes_and_yields() {
    let bodies = [
        "scf.if %c { %x = add %n, %n\n yield } { print %x\n yield }",
        "scf.if %c { %x = add %n, %n\n yield } { odd.trap }\n print %x",
        "scf.if %c { print %x\n yield } { yield }\n %x = add %n, %n",
        "%x = scf.if %c : Int { yield %x } { yield %n }",
        "%x = scf.if %c : Int { yield %c } { yield }",
        "%x = odd.when %c : Int { yield %n } {}",
        "%x = scf.for %n, %n, [%c] : Int { ^b(%i: Int, %a: Bool): yield %n }",
        "%x = scf.for %n, %n, [] : Int { ^b(%i: Int): yield %n }",
        "scf.for %n, %n, [] { yield }",
        "%x = odd.times false, %n, [%n] : Int { yield %n }",
        "%x = scf.while %c, [%n] : Int { ^b(%a: Int): yield %a, %a }",
        "odd.when %c { jump ^out } {}\n jump ^out\n ^out:",
        "odd.when %c { ^again: jump ^again } {}",
        "scf.if %c { print %n } {}",
        "yield\n ^next:",
    ];
    let faults = |body: &str| format!("{}\n", function(body).verify().unwrap_err());
    insta::assert_snapshot!(bodies.map(faults).join("\n"));
}

#[test]
fn effects_include_those_inside_and_a_way_that_may_not_come_back() {
    let cases = [
        ("yield", Effects::PURE),
        ("branch %c, ^b, ^a\n ^a: yield\n ^b: jump ^a", Effects::PURE),
        (
            "scf.if %c { print %n\n yield } { yield }\n yield",
            Effects::OBSERVABLE,
        ),
        (
            "jump ^a\n ^a: branch %c, ^a, ^b\n ^b: yield",
            Effects::MAY_TRAP,
        ),
        ("scf.if %c { return } { yield }\n yield", Effects::MAY_TRAP),
    ];
    for (region, expected) in cases {
        let module = function(&format!("odd.when %c {{ {region} }} {{}}"));
        let graph = &module.functions()[0];
        let when = graph.nodes_of::<When>().next().unwrap();
        let body = Body::read(&Standard, graph, &mut Context::new()).unwrap();
        assert_eq!(graph.effects(when), expected, "{region}");
        assert_eq!(
            body.region_effects(&Standard, graph)[when],
            expected,
            "{region}"
        );
    }
}

const LOOP: &str = "%x = scf.for %n, %n, [%n] : Int { ^b(%i: Int, %a: Int): scf.if %c { yield } { yield }\n yield %i }";

#[test]
fn leaving_ssa_says_to_lower_first() {
    let module = function(LOOP);
    let graph = &module.functions()[0];
    let error = Listing::new(&Standard, graph, &mut Context::new()).unwrap_err();
    assert!(
        error.to_string().ends_with("lower them to blocks first"),
        "{error}"
    );

    let body = Body::read(&Standard, graph, &mut Context::new()).unwrap();
    let tools: [&dyn Fn(); 2] = [&|| drop(ssa::Liveness::new(graph, &body)), &|| {
        drop(ssa::Registers::assign(graph, &body, |_| Some(())))
    }];
    for tool in tools {
        let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(tool)).unwrap_err();
        assert!(
            panic
                .downcast_ref::<String>()
                .unwrap()
                .ends_with("lower them to blocks first")
        );
    }
}

#[test]
fn edits_for_blocks_refuse_the_borders_of_a_region() -> PhaseResult {
    let mut module = function(LOOP);
    let before = module.to_string();
    let graph = module.function_mut("f").unwrap();
    let body = Body::read(&Standard, graph, &mut Context::new())?;
    let entry = graph[graph.nodes_of::<For>().next().unwrap()].body;
    let counter = graph[entry].parameters[0].into();
    let inner = graph.nodes_of::<If>().next().unwrap().into();

    let carried = graph[entry].parameters[1].into();
    let mut rewiring = edit::Rewiring::new();
    rewiring.redirect(
        &body,
        body.edges(body.cfg().entry()).next().unwrap(),
        entry,
        Vec::new(),
    );
    let errors = [
        rewiring.apply(&Standard, graph).unwrap_err(),
        edit::add_parameter(&Standard, graph, entry, counter, |_| counter).unwrap_err(),
        edit::remove(&Standard, graph, &[carried]).unwrap_err(),
        edit::split_before(&Standard, graph, inner).unwrap_err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.to_string().contains("region")),
        "{errors:?}"
    );
    assert_eq!(module.to_string(), before);

    edit::remove(&Standard, module.function_mut("f").unwrap(), &[inner])?;
    assert_eq!(
        module.to_string(),
        before.replace("    scf.if %c { yield } { yield }\n", "")
    );
    Ok(())
}

#[test]
fn a_copy_of_an_instruction_has_regions_of_its_own() -> PhaseResult {
    let mut module = function(LOOP);
    let graph = module.function_mut("f").unwrap();
    let original = graph.nodes_of::<For>().next().unwrap();
    let copy = graph.deep_copy(original)?;
    graph.insert_after(original, copy)?;
    module.verify()?;
    assert_eq!(
        module
            .to_string()
            .matches("scf.if %c { yield } { yield }")
            .count(),
        2
    );
    Ok(())
}

#[derive(node_runtime::Node)]
#[node(name = "slip.fold", persist, pure, result = structured::scalar::Scalar::Bool)]
#[node(fold = |_, x: &structured::scalar::Int| Some(structured::scalar::Int(x.0)))]
struct WrongFold(#[input] node_runtime::NodeId);

#[derive(node_runtime::Node)]
#[node(name = "slip.store", persist, pure, access = |it, _| node_runtime::Access::store(None, it.0))]
struct PureStore(#[input] node_runtime::NodeId);

#[test]
fn a_declaration_that_contradicts_another_is_blamed() {
    let text = "function @f() -> Bool {\n%b = slip.fold int(1)\nreturn %b }";
    for pass in ["sccp", "simplify"] {
        let runner = node_runtime::Runner::new();
        let outcome = crate::parse(text).run_passes(&structured::catalog(), pass, &runner);
        let error = outcome.unwrap_err().to_string();
        assert!(
            error.contains("(slip.fold) folds to is Int, but must be Bool"),
            "{error}"
        );
    }
    let module = crate::parse("function @f() {\nslip.store int(1)\nreturn }");
    assert!(
        module
            .verify()
            .unwrap_err()
            .to_string()
            .contains("its effects lack `writes`")
    );
}
