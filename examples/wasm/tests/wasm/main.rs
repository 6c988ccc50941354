//! The optimiser's tests, in one program so that it is linked once.

mod callers;
mod command;
mod differential;
mod features;
mod inspect;
mod interpreter;
mod kept;
mod output;
mod programs;
#[path = "../../benches/shapes.rs"]
mod shapes;
mod text;
