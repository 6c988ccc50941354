//! The `node-igv` command.

#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Output, Stdio};

const C2: &str = include_str!("fixtures/c2.xml");

fn run(arguments: &[&str], input: &str, closes_output: bool) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_node-igv"));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take_if(|_| closes_output);
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

#[test]
fn each_command_prints_readably_and_as_json() {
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
        let arguments: Vec<_> = line.split(' ').collect();
        let (
            Output {
                stdout,
                stderr,
                status,
            },
            json,
        ) = (
            run(&arguments, C2, false),
            run(&[&arguments[..], &["--json"]].concat(), C2, false),
        );
        assert_eq!(
            status.success(),
            serde_json::from_slice::<serde_json::Value>(&json.stdout).is_ok()
        );
        transcript += &format!(
            "$ {line}\n{}\n",
            String::from_utf8([stdout, stderr].concat()).unwrap()
        );
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let output = run(&["schedule", "-"], C2, true);
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_failed_conversion_harms_nothing_even_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let [path, new] =
        ["dump.xml", "new.bgv"].map(|name| folder.path().join(name).display().to_string());
    let broken = C2.replace("<removeNode id='11'/>", "<removeNode/>");
    std::fs::write(&path, &broken).unwrap();
    for output in [&path, &new] {
        let Output { status, stderr, .. } = run(&["convert", &path, output], "", false);
        assert!(
            !status.success()
                && String::from_utf8(stderr)
                    .unwrap()
                    .contains("dump.xml: line 34: <removeNode> needs the attribute `id`")
        );
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == broken
            && folder.path().read_dir().unwrap().count() == 1
    );

    std::fs::write(&path, &C2[..900]).unwrap();
    assert!(
        !run(&["convert", &path, &path], "", false).status.success()
            && std::fs::read(&path).unwrap().len() == 900
    );

    std::fs::write(&path, C2).unwrap();
    assert!(run(&["convert", &path, &path], "", false).status.success());
    assert_eq!(
        run(&["list", &path], "", false).stdout,
        run(&["list", "-"], C2, false).stdout
    );
}
