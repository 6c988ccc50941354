//! Running passes on text, for tests and for a command.

mod command;
mod printing;
mod test_file;

use std::path::Path;
use std::process::ExitCode;

use super::{Module, Standard, check};
use crate::phase::{Context, PhaseCatalog, PhaseResult, Runner};
use crate::schema::Error;

/// Runs passes on the [text](super::Text) of a module: in a test, or as your own `opt` command. It
/// needs the feature `opt`.
///
/// ```no_run
/// use node_runtime::ssa::{self, Opt, Standard};
///
/// fn main() -> std::process::ExitCode {
///     Opt::new(ssa::catalog(Standard)).main()
/// }
/// ```
#[derive(Debug)]
pub struct Opt<'a> {
    catalog: PhaseCatalog<'a>,
}

impl<'a> Opt<'a> {
    /// It knows the passes of `catalog`, and `inline`.
    pub fn new(catalog: PhaseCatalog<'a>) -> Self {
        Opt { catalog }
    }

    /// The text of the module after the passes, to compare in a test. Everything is verified and
    /// checked at the start and at the end, and each function after each pass.
    ///
    /// # Panics
    /// If the input does not read, a pass fails, or there is a fault.
    #[track_caller]
    pub fn after(&self, passes: &str, input: &str) -> String {
        match self.test_output("input", input, passes) {
            Ok(output) => output,
            Err(error) => panic!("{error}"),
        }
    }

    /// Runs each test in a folder and below it: each file whose name ends in `.ir`. `path` may also
    /// be one such file. The passes run as in [`after`](Self::after).
    ///
    /// ```text
    /// // passes: sccp,dce
    /// function @f() -> Int {
    ///   %two = add int(1), int(1)
    ///   return %two
    /// }
    ///
    /// // expected:
    /// function @f() -> Int {
    ///   return int(2)
    /// }
    /// ```
    ///
    /// With `INSTA_UPDATE=always` in the environment, it writes the output into each file that
    /// expects another, or none.
    ///
    /// # Panics
    /// If any test fails, with a diff or the error of each; or if there is no test.
    #[track_caller]
    pub fn test_files(&self, path: impl AsRef<Path>) {
        if let Err(failures) = test_file::run_all(self, path.as_ref()) {
            panic!("{failures}");
        }
    }

    /// A whole command, which reads text, runs passes and writes text. It takes the arguments of
    /// the process, and `--help` lists them.
    #[must_use]
    pub fn main(&self) -> ExitCode {
        command::main(self)
    }

    fn test_output(&self, file: &str, input: &str, passes: &str) -> PhaseResult<String> {
        let mut module = read(file, input)?;
        let runner = Runner::new().threads(1).contexts(|_| Ok(checking()));
        module.run_passes(&self.catalog, passes, &runner)?;
        verify_output(&module)?;
        Ok(module.to_string())
    }
}

/// The passes take for granted what the checker checks.
fn read(file: &str, text: &str) -> PhaseResult<Module> {
    let module = Module::parse_file(file, text).map_err(|error| in_file(file, &error))?;
    module.verify()?;
    Ok(module)
}

fn in_file(file: &str, error: &Error) -> String {
    match error.line_and_column() {
        Some(_) => format!("{file}:{error}"),
        None => format!("{file}: {error}"),
    }
}

fn verify_output(module: &Module) -> PhaseResult {
    let verified = module.verify();
    verified.map_err(|faults| format!("after the passes: {faults}").into())
}

/// It verifies and checks the graph after each phase.
fn checking() -> Context {
    let cx = Context::new().verify_each(true);
    cx.with_check(|graph| Ok(check(&Standard, graph)?))
}

/// In the unified form, with no header.
fn diff(old: &str, new: &str) -> String {
    let changes = similar::TextDiff::from_lines(old, new);
    changes.unified_diff().to_string()
}
