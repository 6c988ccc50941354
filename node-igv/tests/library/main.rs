//! The library, on small dumps of our own.

mod bad_input;
mod capture;
mod classes;
mod common;
mod convert;
mod dot;
mod nested;
mod output;
mod report;
mod schedule;
mod xml;
