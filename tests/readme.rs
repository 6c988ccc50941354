//! docs/manual.rs runs the README's example; this keeps it the same as the one in examples/.

#[test]
fn the_readme_shows_the_first_example() {
    let example = include_str!("../examples/first.rs");
    assert!(include_str!("../README.md").contains(example) && example.lines().count() < 50);
}
