//! Structured control flow as blocks and branches.

use node_runtime::prelude::*;
use node_runtime::ssa::{Jump, Lowering, LoweringSite, Target};

use crate::arith::{Add, Branch, Less};
use crate::scalar::Int;
use crate::scf::{For, If, While};

pub fn to_blocks() -> Lowering<'static> {
    let lowering = Lowering::new("LowerToBlocks").dialect("scf");
    lowering.rule(lower_if).rule(lower_for).rule(lower_while)
}

pub fn lower_if(node: If, site: &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> {
    let (after, results) = site.split()?;
    for region in [node.then, node.otherwise] {
        site.inline(region, |site, values| {
            site.emit(Jump::to(Target::new(after, values)))
        })?;
    }
    let [then, otherwise] = [node.then, node.otherwise].map(Target::from);
    site.emit(Branch {
        on: node.on,
        then,
        otherwise,
    })?;
    Ok(results)
}

/// The test comes before the loop and at the end of each round, so a round costs one branch.
pub fn lower_for(node: For, site: &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> {
    let (after, results) = site.split()?;
    let go_on = |site: &mut LoweringSite<'_>, number, carried: Vec<NodeId>| {
        let on = site.emit(Less {
            x: number,
            y: node.to,
        })?;
        let then = Target::new(node.body, [number].into_iter().chain(carried.clone()));
        let otherwise = Target::new(after, carried);
        site.emit(Branch {
            on,
            then,
            otherwise,
        })
    };
    go_on(site, node.from, node.initial.clone())?;
    let number = site.graph()[node.body].parameters[0].into();
    site.inline(node.body, |site, carried| {
        let one = site.emit(Int(1))?;
        let next = site.emit(Add { x: number, y: one })?;
        go_on(site, next, carried)
    })?;
    Ok(results)
}

pub fn lower_while(node: While, site: &mut LoweringSite<'_>) -> PhaseResult<Vec<NodeId>> {
    let (after, results) = site.split()?;
    let go_on = |site: &mut LoweringSite<'_>, on, carried: &[NodeId]| {
        let [then, otherwise] = [node.body, after].map(|it| Target::new(it, carried.to_vec()));
        site.emit(Branch {
            on,
            then,
            otherwise,
        })
    };
    go_on(site, node.on, &node.initial)?;
    site.inline(node.body, |site, values| {
        go_on(site, values[0], &values[1..])
    })?;
    Ok(results)
}
