//! The optimiser.

use node_runtime::prelude::*;
use node_runtime::{Along, DeadCode, Pipeline, Result, Rewriter, ValueNumbering};

use crate::ir::{Binary, Const, If, Jump, Merge, Op, Phi, Start, ValueId, phis_of};

pub fn optimizer() -> Pipeline<'static> {
    let simplify = Rewriter::new("Simplify")
        .rule("constant folding", fold)
        .rule("algebraic identity", identity)
        .rule("reassociation", reassociate)
        .rule("trivial phi", trivial_phi)
        .rule("dead branch", dead_branch)
        .rule("trivial merge", trivial_merge);
    let cleanup = Pipeline::new("Fixpoint")
        .then(simplify)
        .then(DeadCode::new().keep_all::<Start>())
        .until_stable(100);
    Pipeline::new("Optimize")
        .then(ValueNumbering::new())
        .then(cleanup)
}

fn constant(graph: &Graph, id: ValueId) -> Option<i64> {
    graph.get::<Const>(id).map(|node| node.value)
}

fn replace_by_constant(graph: &mut Graph, id: impl Into<NodeId>, value: i64) -> PhaseResult {
    let result = graph.unique(Const { value })?;
    Ok(graph.replace(id, result)?)
}

fn fold(graph: &mut Graph, id: ValueId) -> PhaseResult {
    match graph[id].compute(&|operand| constant(graph, operand)) {
        Some(value) if constant(graph, id).is_none() => replace_by_constant(graph, id, value),
        _ => Ok(()),
    }
}

/// There is no `x / x`: for 0 it is 0.
fn identity(graph: &mut Graph, id: Id<Binary>) -> PhaseResult {
    let Binary { op, x, y } = graph[id];
    match (constant(graph, x), op, constant(graph, y)) {
        (_, Op::Add | Op::Sub, Some(0)) | (_, Op::Mul | Op::Div, Some(1)) => {
            Ok(graph.replace(id, x)?)
        }
        (_, Op::Mul | Op::Div, Some(0)) | (Some(0), Op::Div, _) => {
            replace_by_constant(graph, id, 0)
        }
        (_, Op::Sub | Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge, _) if x == y => {
            replace_by_constant(graph, id, op.apply(0, 0))
        }
        _ => Ok(()),
    }
}

/// Moves constants to the right and gathers them: `(1 + x) - 3` becomes `x + -2`.
fn reassociate(graph: &mut Graph, id: Id<Binary>) -> PhaseResult {
    let Binary { op, x, y } = graph[id];
    let inner = graph
        .get::<Binary>(x)
        .filter(|inner| inner.op == op)
        .and_then(|inner| Some((inner.x, constant(graph, inner.y)?)));
    let (op, x, value) = match (constant(graph, x), op, constant(graph, y), inner) {
        (Some(value), Op::Add | Op::Mul | Op::Eq | Op::Ne, None, _) => (op, y, value),
        (None, Op::Sub, Some(value), _) => (Op::Add, x, value.wrapping_neg()),
        (None, Op::Add | Op::Mul, Some(value), Some((x, other))) => (op, x, op.apply(other, value)),
        _ => return Ok(()),
    };
    let y = graph.unique(Const { value })?.upcast();
    Ok(graph.update(id, |node| *node = Binary { op, x, y })?)
}

/// A phi that only ever sees one value, apart from itself, is that value.
fn trivial_phi(graph: &mut Graph, id: Id<Phi>) -> PhaseResult {
    let mut others = graph[id]
        .values
        .iter()
        .copied()
        .filter(|&value| value != id.upcast());
    if let Some(only) = others
        .next()
        .filter(|&first| others.all(|value| value == first))
    {
        graph.replace(id, only)?;
    }
    Ok(())
}

/// A merge with one way in and no phis left.
fn trivial_merge(graph: &mut Graph, id: Id<Merge>) -> PhaseResult {
    let (&[jump], Some(next)) = (graph[id].jumps.as_slice(), graph[id].next) else {
        return Ok(());
    };
    if graph.use_count(id) == 0 {
        graph.remove_at(id, Merge::JUMPS, 0)?;
        graph.replace(jump, next)?;
        graph.remove(id)?;
    }
    Ok(())
}

/// Removes the code behind a branch that is never taken, at once, so that no rule meets half a loop.
fn dead_branch(graph: &mut Graph, id: Id<If>) -> PhaseResult {
    let If {
        condition,
        then: Some(then),
        otherwise: Some(otherwise),
    } = graph[id]
    else {
        return Ok(());
    };
    let Some(value) = constant(graph, condition) else {
        return Ok(());
    };
    let (taken, untaken) = if value != 0 {
        (then, otherwise)
    } else {
        (otherwise, then)
    };
    graph.replace(id, taken)?;

    let (mut dead, mut pending) = (Vec::new(), vec![untaken]);
    while let Some(node) = pending.pop() {
        dead.push(node);
        match graph.downcast::<Jump>(node) {
            Some(jump) => pending.extend(cut(graph, jump)?),
            None => pending.extend(graph.successors(node)),
        }
    }
    let with_their_users: Vec<_> = graph.pre_order(dead, Along::Uses).collect();
    Ok(graph.remove_all(with_their_users)?)
}

/// Takes a dead jump from its merge. Returns the merge if that has thereby died.
fn cut(graph: &mut Graph, jump: Id<Jump>) -> Result<Option<NodeId>> {
    let Some(merge) = graph[jump].target else {
        return Ok(None);
    };
    let Merge { jumps, is_loop, .. } = &graph[merge];
    let Some(index) = jumps.iter().position(|&other| other == jump) else {
        return Ok(None);
    };
    if jumps.len() == 1 || (*is_loop && index == 0) {
        return Ok(Some(merge.into()));
    }
    graph.remove_at(merge, Merge::JUMPS, index)?;
    for phi in phis_of(graph, merge).collect::<Vec<_>>() {
        graph.remove_at(phi, Phi::VALUES, index)?;
    }
    Ok(None)
}

#[cfg(test)]
mod tests;
