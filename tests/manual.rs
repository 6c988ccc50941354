//! What the manual shows is what its examples are compiled with.

#[test]
fn the_page_on_blocks_shows_the_ir_that_its_examples_include() {
    let page = include_str!("../docs/blocks.md");
    assert!(page.contains(include_str!("../docs/blocks_ir.rs")));
}
