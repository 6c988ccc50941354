//! The command, as a user meets it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const GOOD: &str = r#"(module (func $named (export "exported") (param i32) (result i32)
    (i32.mul (local.get 0) (i32.const 1))))"#;

struct Run {
    folder: TempDir,
    code: Option<i32>,
    out: String,
    err: String,
}

/// Runs on `in.wasm`, beside an `out.wasm` that holds "old".
fn run(input: &[u8], flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.wasm"), input).unwrap();
    fs::write(folder.path().join("out.wasm"), "old").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_wasm-optimizer"));
    command.current_dir(&folder);
    command.args(["in.wasm", "-o", "out.wasm"]).args(flags);
    let output = command.output().unwrap();
    Run {
        folder,
        code: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!(self.code, Some(1), "{}", self.err);
        assert!(self.err.starts_with("error: in.wasm: "), "{}", self.err);
        assert!(self.err.contains(cause), "{}", self.err);
        assert_eq!(self.file("out.wasm"), b"old");
        assert_eq!(fs::read_dir(&self.folder).unwrap().count(), 2);
    }
}

fn module(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}

#[test]
fn a_bad_module_is_refused_with_its_name_and_the_cause() {
    let good = module(GOOD);
    run(b"", &[]).assert_refused("no WebAssembly module");
    run(GOOD.as_bytes(), &[]).assert_refused("binary format");
    run(&good[..good.len() - 3], &[]).assert_refused("unexpected end");
    let invalid = module("(module (func) (func (result i32) (i64.const 0)))");
    run(&invalid, &[]).assert_refused("function 1: type mismatch");
    run(&module("(module (func (return_call 0)))"), &[]).assert_refused("tail calls");
    run(&module("(module (memory i64 1))"), &[]).assert_refused("memory64");
}

#[test]
fn statistics_name_the_passes_that_were_asked_for() {
    let run = run(&module(GOOD), &["--stats", "--passes", "simplify,gvn"]);
    assert_eq!((run.code, run.err.as_str()), (Some(0), ""));
    assert!(run.out.contains("GlobalValueNumbering") && !run.out.contains("Inlining"));
    assert!(run.file("out.wasm").len() < run.file("in.wasm").len());
}

#[test]
fn a_misspelt_pass_gets_a_suggestion() {
    let run = run(&module(GOOD), &["--passes", "gvn,scpp"]);
    assert_eq!(run.code, Some(2));
    assert!(run.err.contains("did you mean `sccp`"), "{}", run.err);
}

#[test]
fn a_function_is_reported_by_its_name_its_export_or_its_index() {
    for name in ["named", "exported", "0"] {
        let run = run(
            &module(GOOD),
            &["--report", "page.html", "--function", name],
        );
        let page = String::from_utf8(run.file("page.html")).unwrap();
        assert!(page.contains("Simplify") && page.contains("I32Mul"));
    }
    let flags = ["--report", "page.html", "--function", "absent"];
    run(&module(GOOD), &flags).assert_refused("\"absent\"");
}
