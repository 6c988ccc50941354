//! Makes `cargo test` compile and run the code in the README and the manual.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    tutorial "tutorial.md"
    attributes "attributes.md"
    effects "effects.md"
    edges "edges.md"
    editing "editing.md"
    trees "trees.md"
    control_flow "control-flow.md"
    phases "phases.md"
    saving "saving.md"
    node_igv "node-igv.md"
}

#[cfg(feature = "ssa")]
pages! {
    readme "../README.md"
    ssa "ssa.md"
    regions "regions.md"
    rewriting "rewriting.md"
}

#[cfg(feature = "opt")]
pages! {
    testing "testing.md"
    text "text.md"
}
