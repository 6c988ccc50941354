//! A pass test in one file: the passes, the input and the expected output.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Opt, diff, in_file};
use crate::persist::text::read::decode;
use crate::phase::PhaseResult;

const EXTENSION: &str = "ir";
/// Insta's own, so that one command updates both its snapshots and these files.
const UPDATE_VARIABLE: &str = "INSTA_UPDATE";

/// Any text is one, which may lack the passes and the expectation.
pub struct TestFile<'a> {
    /// Those of all its `// passes:` lines.
    pub passes: Option<String>,
    /// From the start of the file, so that its lines are the file's.
    pub input: &'a str,
    expected: &'a str,
}

impl<'a> TestFile<'a> {
    pub fn split(text: &'a str) -> Self {
        let mut file = TestFile {
            passes: None,
            input: text,
            expected: "",
        };
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let end = start + line.len();
            if let Some(passes) = directive(line, "passes:") {
                file.passes.get_or_insert_default().extend([passes, " "]);
            } else if directive(line, "expected:") == Some("") {
                file.input = &text[..start];
                file.expected = &text[end..];
                break;
            }
            start = end;
        }
        file
    }
}

/// What follows `name` in a comment that has the line to itself.
fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let comment = line.trim().strip_prefix("//")?;
    comment.trim_start().strip_prefix(name)
}

/// The error tells of every failure.
pub fn run_all(opt: &Opt<'_>, path: &Path) -> PhaseResult {
    let files = files_in(path)?;
    if files.is_empty() {
        return Err(format!("{}: no file's name ends in .{EXTENSION}", path.display()).into());
    }
    let updates =
        env::var(UPDATE_VARIABLE).is_ok_and(|it| ["always", "force", "1"].contains(&&*it));
    let errors = files
        .iter()
        .filter_map(|file| run(opt, file, updates).err());
    let failures: Vec<_> = errors.map(|error| error.to_string()).collect();
    if failures.is_empty() {
        return Ok(());
    }
    let summary = format!("{} of {} pass tests failed", failures.len(), files.len());
    Err(format!("{summary}\n\n{}", failures.join("\n\n")).into())
}

/// Sorted. Links to folders are not followed, as they may form a cycle.
fn files_in(path: &Path) -> PhaseResult<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let mut folders = vec![path.to_owned()];
    while let Some(folder) = folders.pop() {
        let in_folder = |error| format!("{}: {error}", folder.display());
        for entry in fs::read_dir(&folder).map_err(in_folder)? {
            let entry = entry.map_err(in_folder)?;
            let path = entry.path();
            if entry.file_type().map_err(in_folder)?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == EXTENSION) {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

fn run(opt: &Opt<'_>, path: &Path, updates: bool) -> PhaseResult {
    let name = path.display().to_string();
    let bytes = fs::read(path).map_err(|error| format!("{name}: {error}"))?;
    let text = decode(&bytes).map_err(|error| in_file(&name, &error))?;
    let file = TestFile::split(&text);
    let Some(passes) = &file.passes else {
        return Err(format!("{name}: a test needs a line such as `// passes: sccp,dce`").into());
    };
    let output = opt.test_output(&name, file.input, passes);
    let output = output.map_err(|error| format!("{name} did not run:\n{error}"))?;

    let expected = tidied(file.expected);
    if expected == output {
        return Ok(());
    }
    if updates {
        let updated = format!("{}\n\n// expected:\n{output}", file.input.trim_end());
        return fs::write(path, updated).map_err(|error| format!("{name}: {error}").into());
    }
    let changes = diff(&expected, &output);
    let advice = format!("To accept the output, run the test with {UPDATE_VARIABLE}=always.");
    Err(format!("{name}:\n--- expected\n+++ output\n{changes}{advice}").into())
}

/// Without the blanks that an editor may add or take at the ends of lines and of the text.
fn tidied(text: &str) -> String {
    let lines = text.trim().lines();
    lines.flat_map(|line| [line.trim_end(), "\n"]).collect()
}
