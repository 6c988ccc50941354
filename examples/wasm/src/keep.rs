//! Which functions are kept as they were, and why.

use std::fmt;

use node_runtime::{Graph, Report};

use crate::callers::Callers;
use crate::module::Module;

/// About what it takes to inline a small callee, or to hold a hoisted value in a local.
const BYTES_PER_SPEED_UP: usize = 12;

/// No locals, `unreachable` and `end`.
const STUB: [u8; 3] = [0x00, 0x00, 0x0b];

/// Why a function is kept as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    Unsupported,
    TooCostly,
    OverLimit,
    WouldGrow,
    GrowthUnpaid,
}

/// A function's new body.
#[derive(Default)]
pub struct Rewritten {
    pub body: Vec<u8>,
    /// What the module needs if this body is refused: the old one, and the least that the callees
    /// take which moved into it. So a body that is no larger than this never makes the module grow.
    pub replaced_size: usize,
    /// How many times some of its code has moved into a caller.
    pub depth: u8,
    /// The index of the callee of each direct call.
    pub calls: Vec<u32>,
    /// How many calls were inlined and instructions hoisted.
    pub speed_ups: usize,
    /// Whether any caller may inline it.
    pub is_small: bool,
    /// What the passes left, if the options ask for that.
    pub graph: Option<Box<Graph>>,
}

impl Rewritten {
    /// What the module saves at least if nothing calls the function any more.
    pub fn saving_if_unused(&self) -> usize {
        let size = size_in_section(&self.body).min(self.replaced_size);
        size.saturating_sub(size_in_section(&STUB))
    }
}

pub type Outcome = Result<Rewritten, Kept>;

impl Kept {
    const ALL: [Kept; 5] = [
        Kept::Unsupported,
        Kept::TooCostly,
        Kept::OverLimit,
        Kept::WouldGrow,
        Kept::GrowthUnpaid,
    ];

    fn counter(self) -> &'static str {
        match self {
            Kept::Unsupported => "wasm.kept.unsupported",
            Kept::TooCostly => "wasm.kept.too_costly",
            Kept::OverLimit => "wasm.kept.over_limit",
            Kept::WouldGrow => "wasm.kept.would_grow",
            Kept::GrowthUnpaid => "wasm.kept.growth_unpaid",
        }
    }
}

impl fmt::Display for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kept::Unsupported => "it uses an operator or a type that the IR lacks",
            Kept::TooCostly => "it would cost more than the budget allows",
            Kept::OverLimit => "it would need more locals or bytes than a function may have",
            Kept::WouldGrow => "it would only grow",
            Kept::GrowthUnpaid => "the other functions save too little to pay for its growth",
        })
    }
}

/// A function that got larger and faster.
struct Bid {
    position: usize,
    growth: usize,
    speed_ups: usize,
}

/// Keeps the functions that grew, but for those that got faster for it. These may spend half of
/// what the others save, the cheapest speed-ups first, so the module never grows.
pub fn refuse_growth(outcomes: &mut [Outcome]) {
    let mut saved = 0;
    let mut bids = Vec::new();
    for (position, outcome) in outcomes.iter_mut().enumerate() {
        let Ok(rewritten) = outcome else { continue };
        let before = rewritten.replaced_size;
        let after = size_in_section(&rewritten.body);
        if after <= before {
            saved += before - after;
        } else if after - before <= rewritten.speed_ups * BYTES_PER_SPEED_UP {
            bids.push(Bid {
                position,
                growth: after - before,
                speed_ups: rewritten.speed_ups,
            });
        } else {
            *outcome = Err(Kept::WouldGrow);
        }
    }

    bids.sort_by_key(|bid| bid.growth.div_ceil(bid.speed_ups));
    let mut budget = saved / 2;
    for bid in bids {
        match budget.checked_sub(bid.growth) {
            Some(rest) => budget = rest,
            None => outcomes[bid.position] = Err(Kept::GrowthUnpaid),
        }
    }
}

/// Gives each function that nothing reaches a body that traps, and tells how many those are.
pub fn empty_unreached(module: &Module<'_>, callers: &Callers, outcomes: &mut [Outcome]) -> u64 {
    let new_calls = |position: usize| Some(&outcomes[position].as_ref().ok()?.calls[..]);
    let is_reached = callers.still_reached(module, new_calls);
    let mut count = 0;
    for (position, outcome) in outcomes.iter_mut().enumerate() {
        if is_reached[position] {
            continue;
        }
        count += 1;
        let old_body = module.functions[position].bytes();
        let body = if old_body.len() < STUB.len() {
            old_body
        } else {
            &STUB
        };
        *outcome = Ok(Rewritten {
            body: body.to_vec(),
            ..Rewritten::default()
        });
    }
    count
}

/// With the length that comes before it, at seven bits to a byte.
pub fn size_in_section(body: &[u8]) -> usize {
    let length_bytes = body.len().ilog(128) as usize + 1;
    length_bytes + body.len()
}

/// Adds a counter for each reason, and one for the other functions.
pub fn count(outcomes: &[Outcome], report: &mut Report) {
    let mut add = |name: &str, reason: Option<&Kept>| {
        let alike = outcomes.iter().filter(|it| it.as_ref().err() == reason);
        let count = alike.count() as u64;
        report.counters.insert(name.to_owned(), count);
    };
    add("wasm.optimized", None);
    for reason in &Kept::ALL {
        add(reason.counter(), Some(reason));
    }
}
