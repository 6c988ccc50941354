//! The optimiser. Its rules on values are match arms, and those that edit control flow are
//! functions, each of which is offered the nodes of the class that it takes.

use node_runtime::prelude::*;
use node_runtime::{Along, DeadCode, Pipeline, Result, Rewriter, ValueNumbering, rules};

use crate::ir::Op::{Add, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Sub};
use crate::ir::{Binary, Const, If, Jump, Merge, Phi, Start, ValueId, phis_of};

pub fn optimizer() -> Pipeline<'static> {
    let simplify = Rewriter::new("Simplify")
        .join(arithmetic())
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

/// There is no rule for `x / x`, since `0 / 0` is 0.
#[rustfmt::skip] // It would give each field a line of its own.
#[rules]
fn arithmetic(node: NodeId) {
    match node {
        /// constant folding
        Binary { op, x: Const { value: a }, y: Const { value: b } } => number(op.apply(a, b)),
        /// x + 0
        Binary { op: Add | Sub, x, y: Const { value: 0 } } => x,
        /// x * 1
        Binary { op: Mul | Div, x, y: Const { value: 1 } } => x,
        /// x * 0
        Binary { op: Mul | Div, y: Const { value: 0 }, .. } => number(0),
        /// 0 / x
        Binary { op: Div, x: Const { value: 0 }, .. } => number(0),
        /// equal operands
        Binary { op: op @ (Sub | Eq | Ne | Lt | Le | Gt | Ge), x, y: x } => number(op.apply(0, 0)),
        /// constant to the right
        Binary { op: op @ (Add | Mul | Eq | Ne), x: x @ Const { .. }, y } => Binary { op, x: y, y: x },
        /// x - 3 is x + -3
        Binary { op: Sub, x, y: Const { value } } => Binary { op: Add, x, y: number(value.wrapping_neg()) },
        /// (x + 1) + 2 is x + 3
        Binary { op: op @ (Add | Mul), x: Binary { op, x, y: Const { value: a } }, y: Const { value: b } } => {
            Binary { op, x, y: number(op.apply(a, b)) }
        }
    }
}

fn number(value: i64) -> Const {
    Const { value }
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
    if let Some(&Const { value }) = graph.get(branch.condition)
        && let Some(mut taken) = branch.then
        && let Some(mut untaken) = branch.otherwise
    {
        if value == 0 {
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
