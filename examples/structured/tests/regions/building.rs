use node_runtime::prelude::*;
use node_runtime::ssa::{self, Builder, Standard, Variable};
use structured::arith::{Add, Less};
use structured::scalar::{Int, Scalar};
use structured::scf::{For, If};

use crate::odd::{Break, Times, Twice, When};

/// `function(n) { total = 0; ..; return total }`
fn build(
    middle: impl FnOnce(&mut Builder<Standard>, &mut Graph, NodeId, Variable) -> PhaseResult,
) -> PhaseResult<String> {
    let graph = &mut Graph::new();
    let function = ssa::Function::new("f", [Scalar::Int.into()], [Scalar::Int.into()]);
    let (mut builder, n) = Builder::function(graph, function)?;
    let zero = builder.emit(graph, Int(0))?;
    let total = builder.variable(zero);
    middle(&mut builder, graph, n[0], total)?;
    let values = vec![builder.get(graph, total)?];
    builder.emit(graph, ssa::Return { values })?;
    builder.finish(graph)?;
    Ok(ssa::Text::of(graph).unwrap().to_string())
}

#[test]
fn a_variable_becomes_a_carried_value_and_a_result() {
    let text = build(|builder, graph, to, total| {
        let from = builder.emit(graph, Int(0))?;
        let body = builder.region(graph, &[Scalar::Int.into()], |builder, graph, i| {
            let on = builder.emit(graph, Less { x: from, y: i[0] })?;
            let then = builder.region(graph, &[], |builder, graph, _| {
                let x = builder.get(graph, total)?;
                let sum = builder.emit(graph, Add { x, y: i[0] })?;
                builder.set(total, sum)?;
                Ok(Vec::new())
            })?;
            let otherwise = builder.region(graph, &[], |_, _, _| Ok(Vec::new()))?;
            builder.emit(
                graph,
                If {
                    on,
                    then,
                    otherwise,
                    types: Vec::new(),
                },
            )?;
            Ok(Vec::new())
        })?;
        builder.emit(
            graph,
            For {
                from,
                to,
                initial: Vec::new(),
                body,
                types: Vec::new(),
            },
        )?;
        Ok(())
    });
    insta::assert_snapshot!(text.unwrap());
}

#[test]
fn an_opaque_region_cannot_pass_a_variable_on() {
    let outcome = build(|builder, graph, n, total| {
        let body = builder.region(graph, &[], |builder, _, _| {
            builder.set(total, n).map(|()| Vec::new())
        })?;
        builder.emit(
            graph,
            Twice {
                body: [body].into(),
            },
        )?;
        Ok(())
    });
    let error = outcome.unwrap_err().to_string();
    assert!(
        error.contains("(odd.twice), which cannot pass it on: it is opaque"),
        "{error}"
    );
}

#[test]
fn variables_do_not_pass_a_region_that_the_builder_has_not_seen() {
    let outcome = build(|builder, graph, _, _| {
        let body = builder.region(graph, &[], |_, _, _| Ok(Vec::new()))?;
        let twice = graph.add(Twice {
            body: [body].into(),
        })?;
        Ok(graph.push(builder.current().unwrap(), ssa::Block::CODE, twice)?)
    });
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .ends_with("only if the builder emits it")
    );
}

/// `times n { total = n; when 0 < n { break }; total = 0 }`
#[test]
fn a_break_in_an_inner_region_does_not_lose_an_assignment() {
    let outcome = build(|builder, graph, n, total| {
        let zero = builder.emit(graph, Int(0))?;
        let body = builder.region(graph, &[], |builder, graph, _| {
            builder.set(total, n)?;
            let on = builder.emit(graph, Less { x: zero, y: n })?;
            let then = builder.region(graph, &[], |builder, graph, _| {
                builder.emit(graph, Break(Vec::new()))?;
                Ok(Vec::new())
            })?;
            let when = When {
                on,
                then: [then].into(),
                otherwise: Default::default(),
                types: Vec::new(),
            };
            builder.emit(graph, when)?;
            builder.set(total, zero).map(|()| Vec::new())
        })?;
        let times = Times {
            is_noisy: false,
            count: n,
            initial: Vec::new(),
            body: [body].into(),
            types: Vec::new(),
        };
        builder.emit(graph, times).map(drop)
    });
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains("which cannot pass it on"), "{error}");
}

#[test]
fn a_variable_that_is_declared_in_a_loop_starts_anew_in_each_round() {
    let text = build(|builder, graph, to, total| {
        let from = builder.emit(graph, Int(0))?;
        let body = builder.region(graph, &[Scalar::Int.into()], |builder, graph, i| {
            let local = builder.declare(i[0])?;
            let x = builder.get(graph, local)?;
            let doubled = builder.emit(graph, Add { x, y: x })?;
            builder.set(local, doubled)?;
            builder.set(total, doubled).map(|()| Vec::new())
        })?;
        let (initial, types) = Default::default();
        builder
            .emit(
                graph,
                For {
                    from,
                    to,
                    initial,
                    body,
                    types,
                },
            )
            .map(drop)
    });
    let module = crate::parse(&text.unwrap());
    module.verify().unwrap();
    assert_eq!(
        structured::machine::Machine::default().call(&module, "f", &[4]),
        Ok(vec![6])
    );
}
