//! The command, as a user meets it.

use std::fs::{self, File};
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

/// A folder with `in.wasm`, and an `out.wasm` that holds "old".
fn folder_with(input: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.wasm"), input).unwrap();
    fs::write(folder.path().join("out.wasm"), "old").unwrap();
    folder
}

fn command(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wasm-optimizer"));
    command.current_dir(folder).args(arguments);
    command
}

fn run(input: &[u8], flags: &[&str]) -> Run {
    run_in(folder_with(input), flags)
}

fn run_in(folder: TempDir, flags: &[&str]) -> Run {
    let mut command = command(&folder, &["in.wasm", "-o", "out.wasm"]);
    let output = command.args(flags).output().unwrap();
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
    let invalid_and_unsupported = module("(module (func (try_table) (i32.const 0)))");
    run(&invalid_and_unsupported, &[]).assert_refused("function 0: type mismatch");
}

#[test]
fn an_object_file_and_a_component_are_refused() {
    let object = module(r#"(module (func) (@custom "linking" "\02"))"#);
    run(&object, &[]).assert_refused("object file");
    run(b"\0asm\x0d\0\x01\0", &[]).assert_refused("it is a component");
}

#[test]
fn statistics_name_the_passes_that_were_asked_for() {
    let run = run(&module(GOOD), &["--stats", "--passes", "simplify,gvn"]);
    assert_eq!((run.code, run.err.as_str()), (Some(0), ""));
    assert!(run.out.contains("GlobalValueNumbering") && !run.out.contains("Inlining"));
    assert!(run.out.contains("wasm.kept.would_grow"));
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
        assert!(page.contains("Simplify") && page.contains(r#"= commutative \"i32.mul\", "#));
    }
    let flags = ["--report", "page.html", "--function", "absent"];
    run(&module(GOOD), &flags).assert_refused("\"absent\"");
}

#[test]
fn the_ir_is_printed_in_place_of_the_module_and_never_over_the_input() {
    let expected = "function @0(%0: i32) -> i32 {\n  return %0\n}\n";
    let run = run(&module(GOOD), &["--print-ir"]);
    assert_eq!(run.file("out.wasm"), expected.as_bytes());
    let output = |flags: &[&str]| command(&run.folder, flags).output().unwrap();
    assert_eq!(
        output(&["in.wasm", "--print-ir"]).stdout,
        expected.as_bytes()
    );
    assert_eq!(output(&["in.wasm"]).status.code(), Some(2));
    let over_input = output(&["in.wasm", "--print-ir", "-o", "in.wasm"]);
    assert_eq!(over_input.status.code(), Some(1));
    assert_eq!(run.file("in.wasm"), module(GOOD));
}

#[test]
fn a_function_that_gets_no_graph_cannot_be_reported() {
    let flags = ["--report", "page.html", "--function", "0"];
    run(&module("(module (func (try_table)))"), &flags).assert_refused("the IR lacks");
}

#[test]
fn an_invalid_module_leaves_an_earlier_report() {
    let invalid = module("(module (func) (func (i32.const 0)))");
    for name in ["page.HTML", "dump.Xml", "dump.BGV"] {
        let flags = ["--report", name, "--function", "0"];
        let first = run(&module(GOOD), &flags);
        let earlier = first.file(name);
        fs::write(first.folder.path().join("in.wasm"), &invalid).unwrap();
        let second = run_in(first.folder, &flags);
        assert_eq!(second.code, Some(1));
        assert_eq!(second.file(name), earlier);
    }
}

#[test]
fn a_report_replaces_neither_module() {
    for name in ["in.wasm", "out.wasm"] {
        let folder = folder_with(&module(GOOD));
        fs::hard_link(folder.path().join(name), folder.path().join("page.html")).unwrap();
        let run = run_in(folder, &["--report", "./page.html", "--function", "0"]);
        assert_eq!(run.code, Some(1));
        assert!(run.err.contains("same file") && run.err.contains(name));
        assert_eq!(run.file("page.html"), run.file(name));
        assert_eq!(run.file("out.wasm"), b"old");
    }
}

#[test]
fn the_output_may_replace_the_input_but_not_be_appended_to_it() {
    let folder = folder_with(&module(GOOD));
    let path = folder.path().join("in.wasm");
    let mut appending = command(&folder, &["in.wasm", "-o", "-"]);
    appending.stdout(File::options().append(true).open(&path).unwrap());
    assert_eq!(appending.output().unwrap().status.code(), Some(1));
    assert_eq!(fs::read(&path).unwrap(), module(GOOD));

    let mut replacing = command(&folder, &["in.wasm", "-o", "./in.wasm"]);
    assert!(replacing.status().unwrap().success());
    assert_eq!(fs::read(&path).unwrap(), optimized_good());
}

fn optimized_good() -> Vec<u8> {
    run(&module(GOOD), &[]).file("out.wasm")
}

#[test]
fn a_dash_is_a_standard_stream_and_statistics_keep_out_of_the_module() {
    let folder = folder_with(&module(GOOD));
    let mut command = command(&folder, &["-", "-o", "-", "--stats"]);
    command.stdin(File::open(folder.path().join("in.wasm")).unwrap());
    let output = command.output().unwrap();
    assert_eq!(output.stdout, optimized_good());
    assert!(String::from_utf8_lossy(&output.stderr).contains("Simplify"));
}

#[cfg(unix)]
#[test]
fn a_log_behind_standard_output_is_appended_to() {
    let folder = folder_with(&module(GOOD));
    let log = folder.path().join("out.wasm");
    let mut command = command(&folder, &["in.wasm", "-o", "/dev/stdout"]);
    command.stdout(File::options().append(true).open(&log).unwrap());
    assert!(command.status().unwrap().success());
    assert_eq!(
        fs::read(log).unwrap(),
        [b"old", &*optimized_good()].concat()
    );
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_followed() {
    let folder = folder_with(&module(GOOD));
    let link = folder.path().join("out.wasm");
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("target.wasm", &link).unwrap();
    let run = run_in(folder, &[]);
    assert_eq!(run.file("target.wasm"), optimized_good());
    assert!(link.is_symlink());
}

#[test]
fn streams_that_nobody_reads_change_no_exit_code() {
    let unread = || std::io::pipe().unwrap().1;
    let with_warning = module(r#"(module (@custom "build_id" ""))"#);
    for (input, code) in [(&with_warning[..], 0), (b"bad", 1)] {
        let folder = folder_with(input);
        let mut command = command(&folder, &["in.wasm", "-o", "out.wasm", "--stats"]);
        command.stdout(unread()).stderr(unread());
        assert_eq!(command.status().unwrap().code(), Some(code));
    }
}

/// Returns the statistics.
#[cfg(target_os = "linux")]
fn run_within(megabytes: u32, text: &str) -> String {
    let folder = folder_with(&module(text));
    let limit = format!("ulimit -d {}", megabytes * 1024);
    let script = format!("{limit} && exec \"$0\" in.wasm -o out.wasm --threads 1 --stats");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_wasm-optimizer")]);
    let output = shell.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let stats = String::from_utf8(output.stdout).unwrap();
    stats.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(target_os = "linux")]
#[test]
fn a_tiny_function_takes_little_memory() {
    let functions = "(func (result i32) i32.const 1)".repeat(10_000);
    let stats = run_within(20, &format!("(module {functions})"));
    assert!(stats.contains("wasm.optimized 10000"), "{stats}");
}

#[cfg(target_os = "linux")]
#[test]
fn locals_that_are_live_across_many_blocks_take_little_memory() {
    use crate::inspect::each;

    let writes = each(800, |it| {
        format!("(local.set {it} (i32.load (i32.const {it})))")
    });
    let branches = "(if (global.get 0) (then (global.set 0 (i32.const 1))))".repeat(800);
    let reads = each(800, |it| format!("(global.set 0 (local.get {it}))"));
    let text = format!(
        "(module (memory 1) (global (mut i32) (i32.const 0))
          (func (local {}) {writes} {branches} {reads}))",
        "i32 ".repeat(800)
    );
    let stats = run_within(20, &text);
    assert!(stats.contains("wasm.kept.too_costly 0"), "{stats}");
}
