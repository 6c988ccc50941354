//! Copying callees into their caller.

mod callees;
mod site;

use std::fmt;

use self::callees::inlinable;
use self::site::Site;
use crate::graph::Graph;
use crate::phase::{Context, Phase, PhaseResult};
use crate::schema::{Callee, NodeId};
use crate::ssa::edit::Splitter;
use crate::ssa::form::if_supported;
use crate::ssa::regions::has_room_beside;
use crate::ssa::{Body, Calls};

crate::counter!(static INLINED_CALLS = "ssa.inlined_calls");

/// Replaces calls of small functions by copies of their blocks. Where code is a `Sequence`, a
/// callee of one block leaves the control flow as it is.
///
/// Calls in the copies are left for a later run. Compile bottom-up with a
/// [`CallGraph`](crate::ssa::CallGraph), so that each callee has had its own inlined, and is at its
/// smallest.
///
/// A call stays if its callee never returns, ends in a tail call, has returns that disagree or that
/// are in a region, or has several blocks where the call's region takes only one. It
/// also stays if the callee is on a cycle of small functions, or would come to 16 times the size
/// limit with those that it calls. So repeated runs come to an end.
///
/// A copy's location is that of its original, [inlined at](crate::Location::inlined_at) the call's.
/// Run [`ControlFlowCleanUp`](super::ControlFlowCleanUp) afterwards. It costs the caller, the
/// copies, and the small functions that the calls lead to.
pub struct Inlining<'a, I> {
    ir: I,
    callees: Box<dyn Fn(usize) -> Option<&'a Graph> + 'a>,
    numbers: NumberByName<'a>,
    max_callee_size: usize,
    max_growth: Option<usize>,
}

/// Gives the number of a function that is called by name.
type NumberByName<'a> = Box<dyn Fn(&str) -> Option<usize> + 'a>;

impl<'a, I: Calls> Inlining<'a, I> {
    /// `callees` gives the graph of a function by its number, if that may be inlined.
    pub fn new(ir: I, callees: impl Fn(usize) -> Option<&'a Graph> + 'a) -> Self {
        Inlining {
            ir,
            callees: Box::new(callees),
            numbers: Box::new(|_| None),
            max_callee_size: 40,
            max_growth: None,
        }
    }

    pub(in crate::ssa) fn by_name(mut self, numbers: impl Fn(&str) -> Option<usize> + 'a) -> Self {
        self.numbers = Box::new(numbers);
        self
    }

    #[inline]
    fn callee(&self, graph: &Graph, instruction: NodeId) -> Option<usize> {
        let by_number = self.ir.callee(graph, instruction);
        by_number.or_else(|| match graph.callee(instruction)? {
            Callee::Name(name) => (self.numbers)(name),
            Callee::Number(_) => None,
        })
    }

    /// The most nodes that a callee's graph may have. The default is 40.
    #[must_use]
    pub fn max_callee_size(mut self, nodes: usize) -> Self {
        self.max_callee_size = nodes;
        self
    }

    /// The most nodes that the callees of one run may have together. Calls are taken in reverse
    /// postorder. The default is 400 more than the caller has.
    #[must_use]
    pub fn max_growth(mut self, nodes: usize) -> Self {
        self.max_growth = Some(nodes);
        self
    }

    fn apply(&self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        let ir = &self.ir;
        let body = Body::read(ir, graph, cx)?;
        let mut calls = Vec::new();
        for block in body.cfg().blocks() {
            // A call that ends its block has successors of its own to go to.
            for &call in body.straight_code(block) {
                calls.extend(self.callee(graph, call).map(|number| (block, call, number)));
            }
        }
        let numbers = calls.iter().map(|&(_, _, number)| number);
        let callees = inlinable(self, numbers);

        let mut budget = self.max_growth.unwrap_or(graph.len() + 400);
        let mut sites = Vec::new();
        for (block, call, number) in calls {
            let callee = callees.get(&number);
            let Some(callee) = callee.filter(|it| it.graph.len() <= budget) else {
                continue;
            };
            let site = Site {
                block: body.node(block),
                call,
                callee,
                tail: None,
            };
            site.check(ir, graph)?;
            let can_split =
                || has_room_beside(graph, site.block) && Splitter::can_split(ir, graph, site.block);
            if !site.needs_tail(ir) || can_split() {
                budget -= callee.graph.len();
                sites.push(site);
            }
        }
        cx.count(&INLINED_CALLS, sites.len() as u64);

        // Only the hook can tell whether the IR has a way to take several results.
        if sites.iter().any(|site| site.callee.result_count > 1) {
            return graph.transaction(|graph| inline_all(ir, graph, &mut sites));
        }
        inline_all(ir, graph, &mut sites)
    }
}

/// `sites` are in reverse postorder.
fn inline_all<I: Calls>(ir: &I, graph: &mut Graph, sites: &mut [Site<'_, I>]) -> PhaseResult {
    // From the last, so that each split moves only the instructions up to the next call.
    let mut splitter = Splitter::new();
    let mut splitting: Vec<_> = sites
        .iter_mut()
        .filter(|site| site.needs_tail(ir))
        .collect();
    if graph.has_regions() {
        // The calls in a block's regions come between its own.
        splitting.sort_by_key(|site| site.block);
    }
    for site in splitting.into_iter().rev() {
        let rest = graph.next_sibling(site.call).expect("it is no terminator");
        site.tail = Some(splitter.split_before(ir, graph, site.block, rest)?);
    }
    // From the first, so that the uses of a call move once, though its result is its argument.
    for site in sites {
        site.inline(ir, graph)?;
    }
    Ok(())
}

#[node_derive::phase(crate = crate)]
impl<I: Calls> Phase for Inlining<'_, I> {
    fn run(&mut self, graph: &mut Graph, cx: &mut Context) -> PhaseResult {
        if_supported(&self.ir, graph, cx, |graph, cx| self.apply(graph, cx))
    }
}

impl<I: fmt::Debug> fmt::Debug for Inlining<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inlining")
            .field("ir", &self.ir)
            .field("max_callee_size", &self.max_callee_size)
            .field("max_growth", &self.max_growth)
            .finish_non_exhaustive()
    }
}
