//! Phases, the context that runs them, and their statistics.

mod analysis;
mod cache;
mod catalog;
mod clock;
mod context;
mod dead_code;
mod error;
mod export;
mod meter;
mod observer;
mod pipeline;
mod report;
mod rows;
mod runner;
mod skips;
pub(crate) mod spelling;
mod stats;
mod turnover;
mod unit;

pub use self::analysis::{Analysis, ControlAnalysis};
pub use self::catalog::{PhaseCatalog, PipelineError};
pub use self::context::{Context, Outcome};
pub use self::dead_code::DeadCode;
pub use self::error::{PhaseError, PhaseResult};
pub use self::observer::{Observer, PhaseRun};
pub use self::pipeline::Pipeline;
pub use self::report::{Report, ReportRow};
pub use self::runner::{Batch, BatchError, Runner};
pub use self::stats::{Counter, PhaseStats, PhaseType, RegisteredPhase};
pub use self::unit::Unit;
use crate::graph::Graph;

/// One step of a compiler, over a [`Graph`] or another [`Unit`]. Mark each impl
/// [`#[phase]`](macro@crate::phase).
///
/// ```
/// use node_runtime::prelude::*;
///
/// #[derive(Node)]
/// struct Start;
///
/// struct Begin;
///
/// #[phase]
/// impl Phase for Begin {
///     fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
///         graph.add(Start)?;
///         Ok(())
///     }
/// }
///
/// let mut cx = Context::new().verify_each(true);
/// assert!(cx.run(&mut Begin, &mut Graph::new())?.changed);
/// assert_eq!(cx.report().phase("Begin").unwrap().nodes_added, 1);
/// # Ok::<(), node_runtime::PhaseError>(())
/// ```
pub trait Phase<U: Unit + ?Sized = Graph> {
    /// Does the work. Call it through [`Context::run`], which keeps the statistics.
    ///
    /// # Errors
    /// Any error. The caller gets it inside a [`PhaseError`].
    fn run(&mut self, unit: &mut U, cx: &mut Context) -> PhaseResult;

    /// The name in reports. Override it to tell two uses of one type apart.
    fn name(&self) -> &str {
        self.__add_the_phase_attribute().name()
    }

    #[doc(hidden)]
    fn __add_the_phase_attribute(&self) -> &'static PhaseType;

    /// For a pipeline: each name of each phase in it, to any depth.
    #[doc(hidden)]
    fn __each_name_inside(&self, _each: &mut dyn FnMut(&str)) {}
}

macro_rules! forward_phase {
    ($($pointer:ty),*) => {$(
        impl<U: Unit + ?Sized, P: Phase<U> + ?Sized> Phase<U> for $pointer {
            fn run(&mut self, unit: &mut U, cx: &mut Context) -> PhaseResult {
                (**self).run(unit, cx)
            }

            fn name(&self) -> &str {
                (**self).name()
            }

            fn __add_the_phase_attribute(&self) -> &'static PhaseType {
                (**self).__add_the_phase_attribute()
            }

            fn __each_name_inside(&self, each: &mut dyn FnMut(&str)) {
                (**self).__each_name_inside(each);
            }
        }
    )*};
}

forward_phase!(&mut P, Box<P>);
