//! Rewrite rules, run to a fixpoint.
//!
//! | file | job |
//! |---|---|
//! | `rewriter`, `rule` | what the user builds |
//! | `run` | visits nodes and tries the rules on them |
//! | `agenda` | makes edits, and learns from their changes which node to visit next |
//! | `worklist` | the nodes that a change touched, cheap ones first |
//! | `sweeps` | passes over the whole graph, which prove the fixpoint |
//! | `surroundings` | the nodes near a change, for rules that read further than their operands |
//! | `period` | whether a stretch of the run has changed anything for good |
//! | `twins` | whether a visit must look for an equal node |
//! | `dead` | which nodes the rewriter may drop |

mod agenda;
mod dead;
mod period;
mod rewriter;
mod rule;
mod run;
mod surroundings;
mod sweeps;
mod twins;
mod value_numbering;
mod worklist;

pub use self::rewriter::Rewriter;
pub use self::value_numbering::ValueNumbering;
