//! Makes `cargo test` compile and run the code in the README and the manual.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme "../README.md"
    tutorial "tutorial.md"
    attributes "attributes.md"
    effects "effects.md"
    edges "edges.md"
    passes "passes.md"
    rewriting "rewriting.md"
    trees "trees.md"
    blocks "blocks.md"
    control_flow "control-flow.md"
    phases "phases.md"
    file_formats "file-formats.md"
    node_igv "node-igv.md"
}

#[cfg(feature = "ssa")]
pages! {
    ssa "ssa.md"
    regions "regions.md"
}

#[cfg(feature = "opt")]
pages! {
    text "text.md"
}
