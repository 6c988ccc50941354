//! Into SSA form through the builder and out through a listing, on random programs.

use std::hash::{DefaultHasher, Hasher};

use arith_dialect::{Add, Branch, Int, Less, Print, Scalar};
use insta::assert_snapshot;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, ListedEnd, ListedStep, Listing, Standard};

use crate::{checking, parse};

const VARIABLES: usize = 4;
const BLOCKS: usize = 6;
const PRINTS: usize = 40;

#[derive(Clone, Copy)]
enum Statement {
    Copy { to: usize, from: usize },
    Set { to: usize, value: i64 },
    AddTo { to: usize, value: i64 },
}

/// It prints all variables at its end, and then goes to one target if `test` is below 5.
struct Source {
    statements: Vec<Statement>,
    test: Option<usize>,
    targets: [usize; 2],
}

fn generate(seed: u64) -> Vec<Source> {
    let mut state = DefaultHasher::new();
    let mut below = |bound: usize| {
        state.write_u64(seed);
        state.finish() as usize % bound
    };
    let mut blocks = Vec::new();
    for _ in 0..BLOCKS {
        let mut statements = Vec::new();
        for _ in 0..below(5) {
            let [to, from] = [below(VARIABLES), below(VARIABLES)];
            let value = below(7) as i64 - 2;
            statements.push(match below(6) {
                0 => Statement::Set { to, value },
                1 | 2 => Statement::AddTo { to, value },
                _ => Statement::Copy { to, from },
            });
        }
        let test = Some(below(VARIABLES)).filter(|_| below(3) > 0);
        let targets = [below(BLOCKS), below(BLOCKS)];
        blocks.push(Source {
            statements,
            test,
            targets,
        });
    }
    blocks
}

fn run_source(blocks: &[Source], mut variables: [i64; VARIABLES]) -> Vec<Vec<i64>> {
    let mut printed = Vec::new();
    let mut block = &blocks[0];
    while printed.len() < PRINTS {
        for &statement in &block.statements {
            match statement {
                Statement::Copy { to, from } => variables[to] = variables[from],
                Statement::Set { to, value } => variables[to] = value,
                Statement::AddTo { to, value } => variables[to] += value,
            }
        }
        printed.push(variables.to_vec());
        block =
            &blocks[block.targets[usize::from(block.test.is_some_and(|it| variables[it] >= 5))]];
    }
    printed
}

fn build(sources: &[Source]) -> PhaseResult<Graph> {
    let mut built = Graph::new();
    let graph = &mut built;
    let function = ssa::Function::new("f", [Scalar::Int.into(); VARIABLES], []);
    let (mut builder, parameters) = ssa::Builder::function(graph, function)?;
    let variables: Vec<_> = parameters
        .into_iter()
        .map(|it| builder.variable(it))
        .collect();
    let blocks: Vec<_> = sources
        .iter()
        .map(|_| builder.add_block(graph).unwrap())
        .collect();
    builder.emit(graph, ssa::Jump::to(blocks[0]))?;
    for (source, &block) in sources.iter().zip(&blocks) {
        builder.switch_to(block);
        for &statement in &source.statements {
            let (to, value) = match statement {
                Statement::Copy { to, from } => (to, builder.get(graph, variables[from])?),
                Statement::Set { to, value } => (to, builder.emit(graph, Int(value))?),
                Statement::AddTo { to, value } => {
                    let x = builder.get(graph, variables[to])?;
                    let y = builder.emit(graph, Int(value))?;
                    (to, builder.emit(graph, Add { x, y })?)
                }
            };
            builder.set(variables[to], value)?;
        }
        let values: Vec<_> = variables
            .iter()
            .map(|&it| builder.get(graph, it).unwrap())
            .collect();
        builder.emit(graph, Print(values.clone()))?;
        let [then, otherwise] = source.targets.map(|it| ssa::Target::from(blocks[it]));
        if let Some(test) = source.test {
            let y = builder.emit(graph, Int(5))?;
            let on = builder.emit(graph, Less { x: values[test], y })?;
            builder.emit(
                graph,
                Branch {
                    on,
                    then,
                    otherwise,
                },
            )?;
        } else {
            builder.emit(graph, ssa::Jump::to(then))?;
        }
    }
    builder.finish(graph)?;
    Ok(built)
}

/// Reading a register that was never set is a panic.
fn run_listing(graph: &Graph, listing: &Listing, arguments: [i64; VARIABLES]) -> Vec<Vec<i64>> {
    let mut registers = vec![None; listing.register_types().len()];
    registers[..VARIABLES].copy_from_slice(&arguments.map(Some));
    let operands = |registers: &[Option<i64>], node| -> Vec<i64> {
        let read = |value| registers[listing.register(value).unwrap()].unwrap();
        graph.inputs(node).map(read).collect()
    };
    let mut printed = Vec::new();
    let mut position = 0;
    while printed.len() < PRINTS {
        let block = &listing.blocks()[position];
        for &step in &block.steps {
            match step {
                ListedStep::Copy { from, to } => registers[to] = Some(registers[from].unwrap()),
                ListedStep::Constant { value, to } => {
                    registers[to] = graph.get::<Int>(value).map(|it| it.0)
                }
                ListedStep::Instruction(node) => {
                    let values = operands(&registers, node);
                    match listing.register(node) {
                        None => printed.push(values),
                        Some(to) if graph.class_of(node).is::<Add>() => {
                            registers[to] = Some(values[0] + values[1])
                        }
                        Some(to) => registers[to] = Some((values[0] < values[1]).into()),
                    }
                }
            }
        }
        position = match &block.end {
            ListedEnd::FallThrough => position + 1,
            ListedEnd::Jump(to) => *to,
            ListedEnd::Terminator { node, targets } => {
                let on = listing
                    .register(graph.get::<Branch>(*node).unwrap().on)
                    .unwrap();
                targets[usize::from(registers[on].unwrap() == 0)]
            }
        };
    }
    printed.truncate(PRINTS);
    printed
}

#[test]
fn a_listing_behaves_as_its_source_before_and_after_the_passes() -> PhaseResult {
    for seed in 0..400 {
        let sources = generate(seed);
        let mut graph = build(&sources)?;
        for passes in ["", "sccp,gvn,licm,dce,cleanup"] {
            let cx = &mut checking();
            cx.run(
                &mut ssa::catalog(Standard).pipeline("Test", passes)?,
                &mut graph,
            )?;
            let listing = Listing::new(&Standard, &graph, cx)?;
            // A folded comparison is a `bool`, which this machine cannot set.
            if graph
                .nodes_of::<arith_dialect::Bool>()
                .any(|it| graph.use_count(it) > 0)
            {
                continue;
            }
            for arguments in [[0, 1, 2, 3], [9, 4, 7, -3]] {
                let found = run_listing(&graph, &listing, arguments);
                assert_eq!(
                    found,
                    run_source(&sources, arguments),
                    "seed {seed}: {listing:#?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_round_takes_no_jump_and_sets_no_constant() -> PhaseResult {
    let module = parse(
        "function @pair() -> Int, Int
         function @f(%n: Int) -> Int {
           %a, %b = call @pair() : Int, Int
           jump ^test(int(0), %a, %b)
         ^test(%i: Int, %x: Int, %y: Int):
           %more = less %i, %n
           branch %more, ^body, ^done
         ^body:
           %next = add %i, int(1)
           jump ^test(%next, %y, %x)
         ^done:
           return %x
         }",
    );
    let graph = module.function("f").unwrap();
    let listing = Listing::new(&Standard, graph, &mut Context::new())?;
    let lines = listing
        .blocks()
        .iter()
        .map(|block| format!("{:?} {:?}\n", block.steps, block.end));
    assert_snapshot!(lines.collect::<String>());

    let call = graph.nodes_of::<ssa::Call>().next().unwrap();
    for pick in graph.nodes_of::<ssa::Pick>() {
        let register = listing.register_of_result(call.into(), graph[pick].index);
        assert!(register.is_some() && register == listing.register(pick));
    }
    Ok(())
}
