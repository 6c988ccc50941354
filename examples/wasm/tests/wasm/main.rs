//! The optimiser's tests, in one program so that it is linked once.

mod command;
mod differential;
mod interpreter;
mod output;
mod programs;
#[path = "../../benches/shapes.rs"]
mod shapes;
