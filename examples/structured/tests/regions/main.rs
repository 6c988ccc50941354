//! Regions, the ready passes on them, and lowering.

mod building;
mod checking;
mod lowering;
mod odd;
mod random;
mod shapes;
mod text;

use node_runtime::ssa::{Module, Opt};

fn parse(text: &str) -> Module {
    Module::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn the_passes_give_what_their_files_expect() {
    Opt::new(structured::catalog()).test_files("tests/passes");
}

#[test]
fn ten_thousand_regions_need_no_stack() {
    let compile = || {
        for (name, shape) in shapes::SHAPES {
            let mut module = parse(&shape(10_000));
            module.verify().unwrap();
            // Neither the indentation nor anything else grows with the depth.
            assert!(module.to_string().len() < 10_000_000, "{name}");
            module = Module::from_bytes(&module.to_bytes().unwrap()).unwrap();
            let lowered = shapes::compile(&mut module);
            assert!(
                lowered.contains("branch") && !lowered.contains("scf."),
                "{name}"
            );
        }
    };
    let thread = std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(compile);
    thread.unwrap().join().unwrap();
}
