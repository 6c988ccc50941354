//! Rewrite rules, run to a fixpoint.
//!
//! | file | job |
//! |---|---|
//! | `rewriter`, `partial`, `rule` | what the user builds |
//! | `run`, `plans` | visits nodes, and tries on each the rules for its class |
//! | `agenda` | makes edits, and learns from their changes which node to visit next |
//! | `worklist` | the nodes that a change touched, cheap ones first |
//! | `scope`, `order` | the nodes that a run may visit, and their first order |
//! | `sweeps` | passes over all of those, which prove the fixpoint |
//! | `surroundings` | the nodes near a change, for rules that read further than their operands |
//! | `period` | whether a stretch of the run has changed anything for good |
//! | `instructions` | which nodes are instructions, and which nodes may be dropped |
//! | `arm` | a rule that only reads, and gives a replacement |
//! | `building` | builds the right side of an arm, and decides where each new node goes |
//! | `replacing` | puts an arm's results in the place of the node that matched |
//! | `site` | puts the instructions that a closure made at the place of the one that was rewritten |
//! | `dead` | finds dead cycles |
//! | `tester` | tries rules on random expressions |

mod agenda;
mod arm;
mod building;
mod dead;
mod instructions;
mod order;
mod partial;
mod period;
mod plans;
mod replacing;
mod rewriter;
mod rule;
mod run;
mod scope;
mod site;
mod surroundings;
mod sweeps;
mod tester;
mod value_numbering;
mod worklist;

#[cfg(feature = "ssa")]
pub use self::arm::Matcher;
pub use self::arm::{Arm, Replacement};
pub use self::building::Building;
pub use self::partial::PartialRewrite;
pub use self::rewriter::Rewriter;
pub use self::tester::RuleTester;
pub use self::value_numbering::ValueNumbering;
#[cfg(feature = "ssa")]
pub use self::{instructions::Instructions, rule::Rule};
