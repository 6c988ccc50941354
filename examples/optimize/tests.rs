//! The compiler from its command line.

use clap::Parser;

use crate::options::Options;
use crate::run;

/// Test threads have less, and deep nesting needs it.
const MAIN_THREAD_STACK: usize = 8 << 20;

/// What the command prints, or its error.
fn output(arguments: &[&str]) -> Result<String, String> {
    let options = Options::parse_from(["optimize"].iter().chain(arguments));
    let command = || {
        let mut out = Vec::new();
        run(options, &mut out).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(out).unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(MAIN_THREAD_STACK);
    thread.spawn(command).unwrap().join().unwrap()
}

/// The same for a file with this source, which errors call `p.smp`.
fn output_for(source: &str, arguments: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.smp").display().to_string();
    std::fs::write(&path, source).unwrap();
    let arguments = [&[&path, "--quiet"], arguments].concat();
    output(&arguments).map_err(|error| error.replace(&path, "p.smp"))
}

#[test]
fn the_sample_is_optimised_and_its_invariant_hoisted() {
    let text = output(&[]).unwrap();
    let start = text.find("== After").unwrap();
    let end = text.find("\n== Statistics").unwrap();
    assert_eq!(&text[start..end], include_str!("sample.schedule"));
    assert!(text.ends_with("arg = 3: 450\n"));
}

#[test]
fn every_placement_and_every_stopping_point_gives_the_same_results() {
    let fibonacci = "
        int a = 0;
        int b = 1;
        while (1) {
            if (arg < 1) break;
            arg = arg - 1;
            if (0) continue;
            int c = a + b;
            a = b;
            b = c;
            if (a > 99) return -1;
        }
        return a;";
    for placement in ["earliest", "latest", "out-of-loops"] {
        for runs in ["0", "1", "2", "3", "99"] {
            let mut arguments = vec!["--arg=0", "--arg=10", "--arg=50"];
            arguments.extend(["--placement", placement, "--stop-after", runs]);
            assert_eq!(output_for(fibonacci, &arguments).unwrap(), "0\n55\n-1\n");
        }
    }
}

#[test]
fn a_saved_graph_runs_again_in_both_forms() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["graph.txt", "graph.bin"] {
        let path = folder.path().join(name).display().to_string();
        output(&["--save", &path]).unwrap();
        let result = output(&["--load", &path, "--quiet", "--arg=2"]).unwrap();
        assert_eq!(result, "225\n");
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
    let programs: [fn(usize) -> String; 4] = [
        |depth| format!("return {}1{};", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("{}return 1;{}", "{".repeat(depth), "}".repeat(depth)),
        |depth| format!("{}return 1;", "if (arg) ".repeat(depth)),
        |depth| format!("{}return 1;", "while (arg) ".repeat(depth)),
    ];
    for nested in programs {
        assert_eq!(output_for(&nested(999), &["--arg=1"]).unwrap(), "1\n");
        let error = output_for(&nested(100_000), &[]).unwrap_err();
        assert!(error.ends_with("nested more than 1000 deep"), "{error}");
    }
}

#[test]
fn a_long_sum_is_not_nesting() {
    let source = format!("return 0{};", " + arg".repeat(20_000));
    assert_eq!(output_for(&source, &["--arg=2"]).unwrap(), "40000\n");
}

#[test]
fn no_output_replaces_an_input_of_another_kind_or_another_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let [source, graph, new] = ["source.xml", "graph.bgv", "new.bgv"].map(path);
    std::fs::write(&source, "return 1;").unwrap();
    output(&["--save", &graph]).unwrap();
    let saved = std::fs::read(&graph).unwrap();

    let clashes: [&[&str]; 5] = [
        &[&source, "--save", &path("./source.xml")],
        &[&source, "--dump", &source],
        &["--load", &graph, "--dump", &graph],
        &["--load", &graph, "--report", &graph],
        &["--save", &new, "--dump", &new],
    ];
    for arguments in clashes {
        let error = output(arguments).unwrap_err();
        assert!(error.contains("this is the same file as"), "{error}");
    }
    assert_eq!(std::fs::read(&source).unwrap(), b"return 1;");
    assert_eq!(std::fs::read(&graph).unwrap(), saved);

    let in_place = ["--load", &graph, "--save", &graph, "--quiet", "--arg=2"];
    assert_eq!(output(&in_place).unwrap(), "225\n");
}

#[test]
fn a_syntax_error_leaves_the_earlier_dump_and_report() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let [dump, report] = ["dump.XML", "report.Html"].map(path);
    let arguments = ["--dump", &dump, "--report", &report];
    let contents = || [&dump, &report].map(|path| std::fs::read(path).unwrap());

    output_for("return 1;", &arguments).unwrap();
    let earlier = contents();
    output_for("return", &arguments).unwrap_err();
    assert_eq!(contents(), earlier);
}

#[test]
fn the_ending_for_text_matches_in_any_letter_case() {
    let folder = tempfile::tempdir().unwrap();
    let [lower, upper] = ["a.txt", "b.TXT"].map(|name| {
        let path = folder.path().join(name).display().to_string();
        output(&["--save", &path]).unwrap();
        std::fs::read_to_string(path).unwrap()
    });
    assert_eq!(lower, upper);
}
