//! Runs passes on a text.

fn main() -> std::process::ExitCode {
    node_runtime::ssa::Opt::new(structured::catalog()).main()
}
