//! Each compile error of the macros. Refresh with `TRYBUILD=overwrite cargo test --test ui`.

/// The compiler whose wording tests/ui/rustc records.
const RECORDED_WITH: &str = "rustc 1.95.";

#[test]
fn compile_errors() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/ours/*.rs");
    let compiler = std::process::Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
        .arg("-V")
        .output();
    if compiler.is_ok_and(|output| output.stdout.starts_with(RECORDED_WITH.as_bytes())) {
        cases.compile_fail("tests/ui/rustc/*.rs");
    }
}
