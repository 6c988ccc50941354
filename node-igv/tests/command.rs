//! The `node-igv` command.

#![cfg(feature = "cli")]

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

use tempfile::TempDir;

const C2: &str = include_str!("fixtures/c2.xml");

/// An empty folder to run the command in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Folder(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn start(&self, line: &str, input: Stdio) -> Child {
        Command::new(env!("CARGO_BIN_EXE_node-igv"))
            .args(line.split(' '))
            .current_dir(&self.0)
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn run(&self, line: &str) -> Output {
        self.pipe("", line)
    }

    fn pipe(&self, input: impl AsRef<[u8]>, line: &str) -> Output {
        feed(self.start(line, Stdio::piped()), input.as_ref())
    }

    /// As `node-igv LINE` in a shell, for the sake of its redirections.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> std::process::ExitStatus {
        let script = format!(r#""$0" {line}"#);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_node-igv")]);
        shell.current_dir(&self.0).output().unwrap().status
    }

    /// As `node-igv LINE < NAME`.
    fn redirect(&self, name: &str, line: &str) -> Output {
        let file = File::open(self.0.path().join(name)).unwrap();
        self.start(line, file.into()).wait_with_output().unwrap()
    }
}

fn feed(mut child: Child, input: &[u8]) -> Output {
    // The command may end without reading it.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

fn stderr(output: &Output) -> &str {
    str::from_utf8(&output.stderr).unwrap()
}

#[test]
fn each_command_prints_readably_and_as_json() {
    let folder = Folder::new();
    let mut transcript = String::new();
    for line in [
        "list -",
        "show - --graph 1",
        "show - --node 9",
        "schedule - --graph 0",
        "diff - 0 1",
        "show - --graph 2",
        "show - --node 50",
    ] {
        let text = folder.pipe(C2, line);
        let stdout = str::from_utf8(&text.stdout).unwrap();
        transcript += &format!("$ {line}\n{stdout}{}\n", stderr(&text));

        let json = folder.pipe(C2, &format!("{line} --json"));
        let parsed = serde_json::from_slice::<serde_json::Value>(&json.stdout);
        assert_eq!(parsed.is_ok(), text.status.success());
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for line in ["schedule -", "convert - -", "report - -o -"] {
        let mut child = folder.start(line, Stdio::piped());
        drop(child.stdout.take());
        let output = feed(child, C2.as_bytes());
        assert!(output.status.success());
        assert_eq!(stderr(&output), "");
    }
}

#[test]
fn each_command_that_schedules_warns_of_cut_off_control() {
    let folder = Folder::new();
    let cut = C2.replace("<edge from='2' to='4' index='0'/>", "");
    for line in ["schedule -", "show - --dot", "report - -o out.html"] {
        let output = folder.pipe(&cut, line);
        assert!(output.status.success());
        let expected = "graph 0: 5 control node(s) are cut off from the entry, the first 4 If";
        assert!(
            stderr(&output).contains(expected),
            "{line}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn many_outdated_schedules_do_not_drown_a_cut() {
    let stale = "<graph><controlFlow><block name='0'><nodes><node id='7'/></nodes></block>\
                 </controlFlow></graph>";
    let output = Folder::new().pipe(stale.repeat(25) + "<graph>", "list -");
    let lines: Vec<_> = stderr(&output).lines().collect();
    assert_eq!(lines.len(), 12);
    assert!(lines[10].contains("cut short"));
    assert!(lines[11].contains("15 more"));
}

#[test]
fn a_failed_conversion_leaves_no_file_behind() {
    let folder = Folder::new();
    let broken = C2.replace("<removeNode id='11'/>", "<removeNode/>");
    folder.write("dump.xml", &broken);
    for line in ["convert dump.xml dump.xml", "convert dump.xml new.bgv"] {
        let output = folder.run(line);
        assert!(!output.status.success());
        let expected = "dump.xml: line 34: <removeNode> needs the attribute `id`";
        assert!(stderr(&output).contains(expected));
    }
    assert_eq!(folder.read("dump.xml"), broken.as_bytes());
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[test]
fn no_route_replaces_an_input_with_less_than_it_held() {
    let folder = Folder::new();
    folder.pipe(C2, "convert - other.bgv");
    let invalid = C2
        .bytes()
        .map(|byte| if byte == b'L' { 0xff } else { byte });
    let lossy_inputs: [Vec<u8>; 5] = [
        C2[..900].into(),
        invalid.collect(),
        C2.replace("<node id='10'/>", "<node id='99'/>").into(),
        C2.replace("<edges>", "<edges><!-- look here -->").into(),
        folder.read("other.bgv"),
    ];
    folder.write("f.xml", "");
    fs::hard_link(
        folder.0.path().join("f.xml"),
        folder.0.path().join("link.xml"),
    )
    .unwrap();
    for input in lossy_inputs {
        folder.write("f.xml", &input);
        let outputs = [
            folder.run("convert f.xml f.xml"),
            folder.run("convert link.xml ./f.xml"),
            folder.redirect("f.xml", "convert - f.xml"),
            folder.pipe(&input, "convert - f.xml"),
        ];
        for output in outputs {
            assert!(
                stderr(&output).contains("left as it is"),
                "{}",
                stderr(&output)
            );
            assert!(!output.status.success());
        }
        assert_eq!(folder.read("f.xml"), input);
        assert!(folder.run("convert f.xml other.xml").status.success());
    }
}

#[test]
fn no_route_replaces_a_dump_with_its_report() {
    let folder = Folder::new();
    folder.write("f.xml", C2);
    assert!(!folder.run("report f.xml -o f.xml").status.success());
    assert!(
        !folder
            .redirect("f.xml", "report - -o f.xml")
            .status
            .success()
    );
    assert!(!folder.pipe(C2, "report - -o f.xml").status.success());
    assert_eq!(folder.read("f.xml"), C2.as_bytes());
}

#[test]
fn what_loses_nothing_may_replace_any_file() {
    let folder = Folder::new();
    folder.write("f.xml", C2);
    assert!(folder.run("convert f.xml f.xml").status.success());
    assert_eq!(
        folder.run("list f.xml").stdout,
        folder.pipe(C2, "list -").stdout
    );

    for line in ["convert - f.xml", "convert - f.bgv", "report - -o f.html"] {
        for _ in 0..2 {
            assert!(folder.pipe(C2, line).status.success(), "{line}");
        }
    }
}

#[test]
fn a_dash_is_standard_output() {
    let folder = Folder::new();
    folder.write("f.xml", C2);
    for (command, name) in [("convert f.xml", "g.XML"), ("report f.xml -o", "g.html")] {
        folder.run(&format!("{command} {name}"));
        let printed = folder.run(&format!("{command} -"));
        assert_eq!(printed.stdout, folder.read(name));
    }
    assert!(!folder.0.path().join("-").exists());
}

#[cfg(unix)]
#[test]
fn a_stream_is_appended_to_unless_it_is_the_input() {
    let folder = Folder::new();
    folder.write("f.xml", C2);
    let page = folder.run("report f.xml -o -").stdout;
    for output in [
        "- >> log",
        "/dev/stdout >> log",
        "/dev/fd/1 >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
    ] {
        folder.write("log", "earlier\n");
        assert!(folder.shell(&format!("report f.xml -o {output}")).success());
        assert!(folder.read("log") == [b"earlier\n", &page[..]].concat());

        let onto_input = output.replace("log", "f.xml").replace("2>>", "2<");
        let refused = folder.shell(&format!("report f.xml -o {onto_input}"));
        assert_eq!(refused.code(), Some(1), "{output}");
    }
    assert_eq!(folder.shell("convert f.xml - >> f.xml").code(), Some(1));
    assert_eq!(folder.read("f.xml"), C2.as_bytes());
}

#[test]
fn a_closed_standard_error_is_no_panic() {
    let folder = Folder::new();
    for (input, code) in [(&C2[..900], 0), ("no dump", 1)] {
        let mut child = folder.start("list -", Stdio::piped());
        drop(child.stderr.take());
        assert_eq!(feed(child, input.as_bytes()).status.code(), Some(code));
    }
}
