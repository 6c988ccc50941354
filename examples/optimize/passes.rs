//! The optimiser. The rewriter offers a rule each node of the class or interface that it takes.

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

fn replace_by_constant(graph: &mut Graph, id: impl Into<NodeId>, value: i64) -> Result<()> {
    let result = graph.unique(Const { value })?;
    graph.replace(id, result)
}

fn fold(graph: &mut Graph, id: ValueId) -> PhaseResult {
    if graph.class_of(id).is::<Const>() {
        return Ok(());
    }
    if let Some(value) = graph[id].compute(&|operand| constant(graph, operand)) {
        replace_by_constant(graph, id, value)?;
    }
    Ok(())
}

/// There is no rule for `x / x`, since `0 / 0` is 0.
fn identity(graph: &mut Graph, id: Id<Binary>) -> PhaseResult {
    let Binary { op, x, y } = graph[id];
    match (constant(graph, x), op, constant(graph, y)) {
        (_, Op::Add | Op::Sub, Some(0)) => graph.replace(id, x)?,
        (_, Op::Mul | Op::Div, Some(1)) => graph.replace(id, x)?,
        (_, Op::Mul | Op::Div, Some(0)) => replace_by_constant(graph, id, 0)?,
        (Some(0), Op::Div, _) => replace_by_constant(graph, id, 0)?,
        (_, Op::Sub | Op::Ne | Op::Lt | Op::Gt, _) if x == y => replace_by_constant(graph, id, 0)?,
        (_, Op::Eq | Op::Le | Op::Ge, _) if x == y => replace_by_constant(graph, id, 1)?,
        _ => {}
    }
    Ok(())
}

/// Moves constants to the right and gathers them: `(1 + x) - 3` becomes `x + -2`.
fn reassociate(graph: &mut Graph, id: Id<Binary>) -> PhaseResult {
    let Binary { op, x, y } = graph[id];
    match (constant(graph, x), op, constant(graph, y)) {
        // `1 + y` is `y + 1`.
        (Some(left), Op::Add | Op::Mul | Op::Eq | Op::Ne, None) => {
            set_operation(graph, id, y, op, left)?;
        }
        // `x - 3` is `x + -3`.
        (None, Op::Sub, Some(right)) => {
            set_operation(graph, id, x, Op::Add, right.wrapping_neg())?;
        }
        // `(z + 1) + 2` is `z + 3`.
        (None, Op::Add | Op::Mul, Some(right)) => {
            if let Some(inner) = graph.get::<Binary>(x)
                && inner.op == op
                && let Some(middle) = constant(graph, inner.y)
            {
                set_operation(graph, id, inner.x, op, op.apply(middle, right))?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// Makes the node compute `x op value`.
fn set_operation(graph: &mut Graph, id: Id<Binary>, x: ValueId, op: Op, value: i64) -> Result<()> {
    let y = graph.unique(Const { value })?.upcast();
    graph.update(id, |node| *node = Binary { op, x, y })
}

/// A phi that only ever sees one value, apart from itself, is that value.
fn trivial_phi(graph: &mut Graph, id: Id<Phi>) -> PhaseResult {
    let itself: ValueId = id.upcast();
    let mut others = graph[id].values.iter().filter(|&&value| value != itself);
    if let Some(&first) = others.next()
        && others.all(|&value| value == first)
    {
        graph.replace(id, first)?;
    }
    Ok(())
}

/// Removes a merge that has one way in and no phis left.
fn trivial_merge(graph: &mut Graph, id: Id<Merge>) -> PhaseResult {
    let merge = &graph[id];
    if let [jump] = merge.jumps[..]
        && let Some(next) = merge.next
        && graph.use_count(id) == 0
    {
        graph.remove_at(id, Merge::JUMPS, 0)?;
        graph.replace(jump, next)?;
        graph.remove(id)?;
    }
    Ok(())
}

/// Replaces a branch on a constant by the side that it takes.
fn dead_branch(graph: &mut Graph, id: Id<If>) -> PhaseResult {
    let branch = &graph[id];
    if let Some(condition) = constant(graph, branch.condition)
        && let Some(mut taken) = branch.then
        && let Some(mut untaken) = branch.otherwise
    {
        if condition == 0 {
            std::mem::swap(&mut taken, &mut untaken);
        }
        graph.replace(id, taken)?;
        remove_unreachable(graph, untaken)?;
    }
    Ok(())
}

/// Removes all code that only `first` leads to, at once, so that no rule meets half a loop.
fn remove_unreachable(graph: &mut Graph, first: NodeId) -> Result<()> {
    let mut dead = Vec::new();
    let mut pending = vec![first];
    while let Some(node) = pending.pop() {
        dead.push(node);
        match graph.downcast::<Jump>(node) {
            Some(jump) => pending.extend(cut(graph, jump)?),
            None => pending.extend(graph.successors(node)),
        }
    }
    let with_their_users: Vec<_> = graph.pre_order(dead, Along::Uses).collect();
    graph.remove_all(with_their_users)
}

/// Takes a dead jump from its merge. Returns the merge if that has thereby died.
fn cut(graph: &mut Graph, jump: Id<Jump>) -> Result<Option<NodeId>> {
    let Some(id) = graph[jump].target else {
        return Ok(None);
    };
    let merge = &graph[id];
    let Some(index) = merge.index_of(jump.into()) else {
        return Ok(None);
    };
    let is_loop_entry = merge.is_loop && index == 0;
    if is_loop_entry || merge.jumps.len() == 1 {
        return Ok(Some(id.into()));
    }
    graph.remove_at(id, Merge::JUMPS, index)?;
    let phis: Vec<_> = phis_of(graph, id).collect();
    for phi in phis {
        graph.remove_at(phi, Phi::VALUES, index)?;
    }
    Ok(None)
}

#[cfg(test)]
mod tests;
