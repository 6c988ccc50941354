//! Blocks, dominators, loops, dataflow and scheduling.
//!
//! A [`Cfg`] is any graph given as an entry and a successor function; it computes [`Dominators`]
//! and [`Loops`] when first asked, and solves [`Dataflow`] problems. A [`Scheduler`] finds the
//! blocks of a [`Graph`](crate::Graph) from a [`ControlFlow`] description and places every other
//! node in them. [`Schedule::check`] checks the result independently. Nothing recurses.

// Scheduling goes through `description`, `blocks`, `groups`, `placement` and `local_order`, in that
// order. `phis` and `speculation` find what it refuses. `adjacency`, `ancestry`, `order`, `paths` and
// `search` are the tools that they share.
pub(crate) mod adjacency;
mod ancestry;
mod blocks;
mod cfg;
mod check;
mod check_order;
mod control_flow;
mod dataflow;
mod description;
mod dominators;
mod groups;
mod havlak;
mod hoisting;
pub(crate) mod lengauer_tarjan;
mod limits;
mod local_order;
mod loops;
mod memory;
mod order;
mod paths;
mod phis;
mod place;
mod placement;
mod rounds;
mod schedule;
pub(crate) mod search;
mod speculation;
mod successor_edges;

pub use self::adjacency::{BlockId, CfgEdge};
pub use self::cfg::Cfg;
pub use self::control_flow::{ControlFlow, Role};
pub use self::dataflow::{Dataflow, DataflowSolution, FlowDirection};
pub use self::dominators::Dominators;
pub use self::loops::Loops;
pub use self::placement::Placement;
pub use self::schedule::{Schedule, Scheduler};
