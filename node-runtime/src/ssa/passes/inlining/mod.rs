//! Copying callees into their caller.

mod callees;
mod site;

use std::cmp::Reverse;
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

/// The most nodes that a callee may have, if nothing speaks for inlining it.
const SMALL: usize = 40;
/// What each constant argument adds to that.
const FOR_A_CONSTANT: usize = 10;
/// How many times as many it may have for a call in a loop.
const IN_A_LOOP: usize = 3;
/// The most, whatever speaks for it.
const LARGE: usize = 4 * SMALL;
/// The most for a callee that has only this call, and so is moved and not copied.
const CALLED_ONCE: usize = 2_000;
/// A caller of so many nodes takes no such callee for free.
const HUGE: usize = 20_000;

/// Replaces calls by copies of their callees' blocks, where that is likely to pay. Where code is a
/// `Sequence`, a callee of one block leaves the control flow as it is.
///
/// A callee may have 40 nodes, and 10 more for each constant argument. For a call in a loop it may
/// have three times that, up to 160. One that is [called once](Self::called_once) may have 2,000.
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
    is_called_once: Box<dyn Fn(usize) -> bool + 'a>,
    max_callee_size: Option<usize>,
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
            is_called_once: Box::new(|_| false),
            max_callee_size: None,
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

    /// Tells, by number, the functions that have one call in the whole program and no other use. The
    /// caller is to remove each that no call is left of.
    #[must_use]
    pub fn called_once(mut self, test: impl Fn(usize) -> bool + 'a) -> Self {
        self.is_called_once = Box::new(test);
        self
    }

    /// One limit on the nodes of a callee's graph, for all calls alike.
    #[must_use]
    pub fn max_callee_size(mut self, nodes: usize) -> Self {
        self.max_callee_size = Some(nodes);
        self
    }

    /// The most nodes that this callee may have for any call.
    fn limit_for(&self, number: usize) -> usize {
        let by_calls = || {
            if (self.is_called_once)(number) {
                CALLED_ONCE
            } else {
                LARGE
            }
        };
        self.max_callee_size.unwrap_or_else(by_calls)
    }

    /// The most nodes that a copy for this call may have.
    fn worth(&self, graph: &Graph, call: NodeId, is_in_loop: bool) -> usize {
        let constants = graph
            .inputs(call)
            .filter(|&it| graph.is_like_a_constant(it))
            .count();
        let once = SMALL + FOR_A_CONSTANT * constants;
        self.max_callee_size
            .unwrap_or(if is_in_loop { IN_A_LOOP * once } else { once })
    }

    /// The most nodes that the callees of one run may have together. Calls in the deepest loops
    /// are taken first. The default is 400 more than the caller has, besides those called once.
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

        let has_loops = !callees.is_empty() && body.cfg().has_loops();
        let depth_of = |block| {
            if has_loops {
                body.cfg().loops().depth(block)
            } else {
                0
            }
        };
        calls.retain(|(_, _, number)| callees.contains_key(number));
        let mut calls: Vec<_> = calls.into_iter().enumerate().collect();
        calls.sort_by_cached_key(|&(_, (block, ..))| Reverse(depth_of(block)));

        let mut budget = self.max_growth.unwrap_or(graph.len() + 400);
        let mut room = HUGE.saturating_sub(graph.len());
        let mut sites = Vec::new();
        for (position, (block, call, number)) in calls {
            let callee = &callees[&number];
            let size = callee.graph.len();
            let is_moved =
                (self.is_called_once)(number) && self.max_growth.is_none() && size <= room;
            if !is_moved && size > budget.min(self.worth(graph, call, depth_of(block) > 0)) {
                continue;
            }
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
                *(if is_moved { &mut room } else { &mut budget }) -= size;
                sites.push((position, site));
            }
        }
        sites.sort_unstable_by_key(|&(position, _)| position);
        let mut sites: Vec<_> = sites.into_iter().map(|(_, site)| site).collect();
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
