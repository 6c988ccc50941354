//! What the manual shows is what its recipes are compiled with.

#[test]
fn the_page_on_blocks_shows_the_ir_that_its_recipes_include() {
    let page = include_str!("../docs/blocks.md");
    assert!(page.contains(include_str!("../docs/blocks_ir.rs")));
}
