//! The compiler from its command line.

use super::*;

fn output(arguments: &[&str]) -> Result<String, String> {
    let (options, mut out) = (
        Options::parse_from(["optimize"].iter().chain(arguments)),
        Vec::new(),
    );
    // As much stack as a main thread has.
    let thread = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || run(options, &mut out).map(|()| out));
    thread
        .unwrap()
        .join()
        .unwrap()
        .map(|out| String::from_utf8(out).unwrap())
        .map_err(|error| error.to_string())
}

fn output_for(source: impl AsRef<[u8]>, arguments: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.smp").display().to_string();
    std::fs::write(&path, source).unwrap();
    output(&[&[path.as_str(), "--quiet"], arguments].concat())
        .map_err(|error| error.replace(&path, "p.smp"))
}

#[test]
fn the_sample_is_optimised_and_its_invariant_hoisted() {
    let text = output(&[]).unwrap();
    let schedule = &text[text.find("== After").unwrap()..text.find("\n== Statistics").unwrap()];
    assert_eq!(schedule, include_str!("sample.schedule"));
    assert!(text.ends_with("arg = 3: 450\n"));
}

#[test]
fn every_placement_and_every_stopping_point_gives_the_same_results() {
    let source = "int a = 0; int b = 1;
        while (1) { if (arg < 1) break; arg = arg - 1; if (0) continue; int c = a + b; a = b; b = c; if (a > 99) return -1; }
        return a;";
    for placement in ["earliest", "latest", "out-of-loops"] {
        for runs in ["0", "1", "2", "3", "99"] {
            let arguments = [
                "--arg=0",
                "--arg=10",
                "--arg=50",
                "--placement",
                placement,
                "--stop-after",
                runs,
            ];
            assert_eq!(output_for(source, &arguments).unwrap(), "0\n55\n-1\n");
        }
    }
}

#[test]
fn a_saved_graph_runs_again_in_both_forms() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["graph.txt", "graph.bin"] {
        let path = folder.path().join(name).display().to_string();
        output(&["--save", &path]).unwrap();
        assert_eq!(
            output(&["--load", &path, "--quiet", "--arg=2"]).unwrap(),
            "225\n"
        );
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    assert_eq!(
        output_for("int a;\r\n  b = 1;", &[]).unwrap_err(),
        "p.smp:2:3: `b` is not declared"
    );
    assert_eq!(
        output_for("return 1\n", &[]).unwrap_err(),
        "p.smp:1:9: expected `;`, found the end of the file"
    );
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    for (open, middle, close) in [
        ("return ", "", ";"),
        ("", "{", ""),
        ("", "if (arg) ", ""),
        ("", "while (arg) ", ""),
    ] {
        let source = |depth: usize| match middle {
            "" => format!("{open}{}1{}{close}", "(".repeat(depth), ")".repeat(depth)),
            "{" => format!("{}return 1;{}", middle.repeat(depth), "}".repeat(depth)),
            _ => format!("{}return 1;", middle.repeat(depth)),
        };
        assert_eq!(output_for(source(999), &["--arg=1"]).unwrap(), "1\n");
        assert!(
            output_for(source(100_000), &[])
                .unwrap_err()
                .ends_with("nested more than 1000 deep")
        );
    }
}

#[test]
fn a_long_sum_is_not_nesting() {
    assert_eq!(
        output_for(
            format!("return 0{};", " + arg".repeat(20_000)),
            &["--arg=2"]
        )
        .unwrap(),
        "40000\n"
    );
}
