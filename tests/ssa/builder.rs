//! Which parameters the builder makes.

use node_runtime::ssa;

use crate::ir::{Parameter, Phi, Style};
use crate::lower::{Sealing, lower};
use crate::print::assert_prints;
use crate::source::Source;

/// In both styles, sealed or not. No placeholder is left over.
#[track_caller]
fn expect_built(text: &str, expected: &str) {
    for style in Style::BOTH {
        for sealing in [Sealing::Never, Sealing::Early] {
            let graph = lower(style, &Source::parse(text), sealing).unwrap();
            ssa::check(&style, &graph).unwrap();
            assert_prints(style, &graph, expected);
            assert!(graph.nodes_of::<Phi>().all(|it| graph.parent(it).is_some()));
            assert!(
                graph
                    .nodes_of::<Parameter>()
                    .all(|it| graph.parent(it).is_some())
            );
        }
    }
}

#[test]
fn only_a_variable_that_differs_and_is_read_gets_a_parameter() {
    expect_built(
        "entry: same = add a 1; switch a left right
         left: x = 1; unread = 1; goto join
         right: same = same; unread = 2; goto join
         join: store same x; return b",
        "entry: v0 = add a 1; switch a left right
         left: goto join(1)
         right: goto join(0)
         join(v1): store v0 v1; return b",
    );
}

#[test]
fn an_irreducible_loop_gets_no_needless_parameter() {
    expect_built(
        "entry: x = add a 1; y = x; switch a second first
         first: store x y; y = x; goto second
         second: store y x; x = y; switch b first exit
         exit: return x",
        "entry: v0 = add a 1; switch a second first
         first: store v0 v0; goto second
         second: store v0 v0; switch b first exit
         exit: return v0",
    );
}

#[test]
fn an_irreducible_loop_below_a_join_uses_the_parameter_of_that() {
    expect_built(
        "entry: goto head
         head: switch b second first
         first: store 0 a; goto second
         second: switch a first latch
         latch: a = add a 1; goto head",
        "entry: goto head(a)
         head(v0): switch b second first
         first: store 0 v0; goto second
         second: switch v0 first latch
         latch: v1 = add v0 1; goto head(v1)",
    );
}

#[test]
fn variables_that_swap_keep_apart() {
    expect_built(
        "entry: goto loop
         loop: t = a; a = b; b = t; switch a loop loop exit
         exit: return b",
        "entry: goto loop(a b)
         loop(v0 v1): switch v1 loop(v1 v0) loop(v1 v0) exit
         exit: return v0",
    );
}

#[test]
fn a_block_may_be_emitted_before_the_one_that_leads_to_it() {
    expect_built(
        "entry: goto early
         late: return x
         early: x = add a b; goto late",
        "entry: goto early
         early: v0 = add a b; goto late
         late: return v0",
    );
}
