//! Printing a function on standard error while the passes run.

use std::io::{self, Write};

use super::diff;
use crate::phase::{Observer, PhaseResult, PhaseRun};
use crate::ssa::text::spelling::with_sigil;
use crate::ssa::{Function, Text};

/// Prints the whole function after each pass.
pub struct PrintAfterEach;

impl Observer for PrintAfterEach {
    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        // The outermost phase is the list of passes itself.
        if run.depth == 0 {
            return Ok(());
        }
        print(run, &text_of(run))
    }
}

/// Prints a diff after each pass that changed the text.
#[derive(Default)]
pub struct PrintChanges {
    last: Option<String>,
}

impl Observer for PrintChanges {
    fn before(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        self.last.get_or_insert_with(|| text_of(run));
        Ok(())
    }

    fn after(&mut self, run: &PhaseRun<'_>) -> PhaseResult {
        let text = text_of(run);
        let last = self.last.as_deref().unwrap_or_default();
        if run.graph.is_some() && text != last {
            print(run, &diff(last, &text))?;
            self.last = Some(text);
        }
        Ok(())
    }
}

fn text_of(run: &PhaseRun<'_>) -> String {
    let text = run.graph.and_then(Text::of);
    text.map(|text| text.to_string()).unwrap_or_default()
}

fn print(run: &PhaseRun<'_>, body: &str) -> PhaseResult {
    if let Some(function) = run.graph.and_then(Function::of) {
        let name = with_sigil('@', &function.name);
        writeln!(io::stderr(), "// {name} after {}\n{body}", run.name)?;
    }
    Ok(())
}
