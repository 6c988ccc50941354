//! Pass tests, and the `opt` command.

use std::io::{Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use insta::assert_snapshot;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, Opt, Standard};

const TWO: &str = "\
function @f() -> Int {
  %two = add int(1), int(1)
  return %two
}
";
const FOLDED: &str = "function @f() -> Int {\n  return int(2)\n}\n";

/// It leaves a block without its end.
struct Breaks;

#[phase]
impl Phase for Breaks {
    fn run(&mut self, graph: &mut Graph, _: &mut Context) -> PhaseResult {
        let end = graph.nodes_of::<ssa::Return>().next().unwrap();
        graph.detach(end)?;
        graph.remove(end)?;
        Ok(())
    }
}

fn opt() -> Opt<'static> {
    Opt::new(ssa::catalog(Standard).with("breaks", || Breaks))
}

fn panic_of(test: impl FnOnce()) -> String {
    let panic = catch_unwind(AssertUnwindSafe(test)).unwrap_err();
    *panic.downcast().unwrap()
}

#[test]
fn the_passes_do_what_their_files_expect() {
    opt().test_files("passes");
}

#[test]
fn one_call_gives_the_output_or_names_the_pass_that_broke_the_function() {
    assert_eq!(opt().after("sccp", TWO), FOLDED);
    assert_snapshot!(panic_of(|| _ = opt().after("sccp,breaks", TWO)));
}

/// Runs the tests in `folder` in another process, whose environment is then its own.
fn test_files_in(folder: &Path, update: &str) -> Result<(), String> {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        "--exact",
        "opt::the_passes_do_what_their_files_expect",
        "--nocapture",
    ]);
    command
        .env("INSTA_UPDATE", update)
        .env("RUST_BACKTRACE", "0");
    let output = command.current_dir(folder).output().unwrap();
    if output.status.success() {
        return Ok(());
    }
    let errors = String::from_utf8(output.stderr).unwrap();
    let lines = errors
        .lines()
        .filter(|line| !line.starts_with("thread ") && !line.starts_with("note: "));
    Err(Vec::from_iter(lines).join("\n").replace('\\', "/"))
}

#[test]
fn each_failing_file_is_told_and_an_update_mends_only_expectations() -> PhaseResult {
    let folder = tempfile::tempdir()?;
    let passes = folder.path().join("passes");
    fs::create_dir_all(passes.join("deeper"))?;
    let none = test_files_in(folder.path(), "no").unwrap_err();
    assert_eq!(none.trim(), "passes: no file's name ends in .ir");

    let right = format!("// passes: sccp\n{TWO}\n// expected:\n{FOLDED}");
    let from_windows = format!("\u{feff}{}\r\n", right.replace('\n', " \r\n"));
    for (name, text) in [
        ("windows.ir", &*from_windows),
        ("deeper/wrong.ir", &right.replace("int(2)", "int(3)")),
        ("new.ir", &format!("// passes: sccp\n{TWO}")),
        ("slip.ir", &right.replace("add", "addd")),
        ("without-passes.ir", TWO),
        ("notes.txt", "no test"),
    ] {
        fs::write(passes.join(name), text)?;
    }
    assert_snapshot!(test_files_in(folder.path(), "no").unwrap_err());

    let left = test_files_in(folder.path(), "always").unwrap_err();
    assert!(left.contains("2 of 5 pass tests failed"), "{left}");
    assert_eq!(fs::read_to_string(passes.join("deeper/wrong.ir"))?, right);
    assert_eq!(fs::read_to_string(passes.join("new.ir"))?, right);
    assert_eq!(fs::read_to_string(passes.join("windows.ir"))?, from_windows);
    Ok(())
}

/// Gives the exit code, standard output and standard error.
fn run(arguments: &[&str], input: &str) -> (i32, String, String) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-opt"));
    let output = command.args(arguments).stdin(file).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn the_command_takes_text_and_gives_text() {
    assert_eq!(run(&[], TWO), (0, TWO.into(), "".into()));
    let folds = ["--passes", "sccp", "--verify-each", "-"];
    assert_eq!(run(&folds, TWO), (0, FOLDED.into(), "".into()));

    let (_, out, stats) = run(&["--passes=sccp", "--stats"], TWO);
    assert!(
        out == FOLDED && stats.contains("ConditionalConstants"),
        "{stats}"
    );
    let (_, help, _) = run(&["--help"], "");
    assert!(
        help.contains("Passes: cleanup, dce, dse, gvn, inline, licm"),
        "{help}"
    );
}

#[test]
fn the_command_runs_a_test_file_as_it_is() {
    let (code, out, _) = run(&["passes/taken.ir"], "");
    let file = fs::read_to_string("passes/taken.ir").unwrap();
    assert_eq!(
        (code, &*out),
        (0, file.split_once("// expected:\n").unwrap().1)
    );
    let (_, unchanged, _) = run(&["passes/taken.ir", "--passes="], "");
    assert!(unchanged.contains("switch int(7)"));
}

#[test]
fn the_command_prints_after_each_pass_or_after_changes() {
    let printed = ["--print-after-each", "--print-changes"].map(|option| {
        let (_, out, errors) = run(&["--passes=gvn,sccp", option], TWO);
        assert_eq!(out, FOLDED);
        format!("{option}\n{errors}")
    });
    assert_snapshot!(printed.concat());
}

#[test]
fn the_command_names_the_cause_and_the_place_of_a_failure() {
    let failures = [
        run(&["--passes=scpp"], TWO),
        run(&[], &TWO.replace("%two\n", "%tow\n")),
        run(&[], &TWO.replace("int(1),", "bool(true),")),
    ];
    let errors = failures.map(|(code, out, errors)| {
        assert_eq!((code, &*out), (1, ""));
        errors
    });
    assert_snapshot!(errors.concat());
    assert!(run(&["absent.ir"], "").2.starts_with("error: absent.ir: "));
    assert_eq!(run(&["--pases"], "").0, 2);
}
