use crate::ir::{Block, Style, block_named};
use crate::lower::build;
use crate::print::{assert_prints, print};
use crate::{checking, expect, expect_no_change, run_passes};

#[test]
fn a_chain_becomes_one_block() {
    expect(
        "cleanup",
        "entry: x = add a 1; goto second
         third: x = add x 3; switch x fourth
         second: x = add x 2; goto third
         fourth: return x",
        "entry: v0 = add a 1; v1 = add v0 2; v2 = add v1 3; return v2",
    );
}

#[test]
fn a_phi_follows_its_block_into_a_merge() {
    expect(
        "cleanup",
        "entry: goto head
         head: a = add a 1; goto latch
         latch: store 0 a; switch a head exit
         exit: return a",
        "entry: goto head(a)
         head(v0): v1 = add v0 1; store 0 v1; switch v1 head(v1) exit
         exit: return v1",
    );
}

#[test]
fn edges_lead_past_empty_blocks_and_take_their_arguments() {
    expect(
        "cleanup",
        "entry: switch a left right last
         left: x = add a 1; goto inner
         right: x = add a 2; goto inner
         inner: goto empty
         empty: goto outer
         last: x = 3; goto outer
         outer: return x",
        "entry: switch a left right outer(3)
         left: v0 = add a 1; goto outer(v0)
         right: v1 = add a 2; goto outer(v1)
         outer(v2): return v2",
    );
}

#[test]
fn a_branch_whose_edges_become_alike_is_a_jump() {
    expect(
        "cleanup",
        "entry: switch a left right
         left: switch b join join
         right: goto join
         join: return a",
        "entry: return a",
    );
}

#[test]
fn a_branch_with_an_effect_stays() {
    expect_no_change(
        "cleanup",
        "entry: signal a next next
         next: signal b last
         last: return a",
    );
}

#[test]
fn a_terminators_own_value_never_becomes_its_argument() {
    for style in [Style::Arguments, Style::Phis] {
        let text = "entry: signal a returned failed
                    returned: x = b; goto join
                    failed: store 0 a; x = 0; goto join
                    join: return x";
        let mut graph = build(style, text);
        let Block {
            parameters, code, ..
        } = &graph[block_named(&graph, "entry")];
        let signal = code[0];
        graph.replace_uses(parameters[1], signal).unwrap();
        run_passes(style, "cleanup", &mut graph, &mut checking(style));
        assert_eq!(graph.nodes_of::<Block>().count(), 4);
    }
}

#[test]
fn a_cycle_of_parameters_with_one_value_goes() {
    expect(
        "cleanup",
        "entry: x = a; switch b first second
         lost: x = 1; goto first
         first: store 0 x; switch b second exit
         second: store 1 x; goto first
         exit: return x",
        "entry: switch b first second
         second: store 1 a; goto first
         first: store 0 a; switch b second exit
         exit: return a",
    );
}

#[test]
fn an_empty_loop_keeps_its_header() {
    expect(
        "cleanup",
        "entry: goto first
         first: goto second
         second: goto first",
        "entry: goto first
         first: goto first",
    );
}

#[test]
fn an_argument_is_not_copied_onto_several_edges() {
    expect_no_change(
        "cleanup",
        "entry: switch a left right other
         left: store 0 a; goto shared
         right: store 1 a; goto shared
         shared: x = 1; goto join
         other: x = load a; goto join
         join: return x",
    );
}

#[test]
fn an_empty_block_stays_if_its_parameter_is_used_further_on() {
    expect_no_change(
        "cleanup",
        "entry: switch a left right
         left: x = load a; goto shared
         right: x = load b; goto shared
         shared: goto loop
         loop: store x x; goto loop",
    );
}

#[test]
fn two_edges_of_a_block_meet_with_different_values_only_as_arguments() {
    let text = "entry: switch a left right
                left: x = 1; goto join
                right: x = 2; goto join
                join: return x";
    let with_phis = "entry: switch a left right
                     left: goto join(1)
                     right: goto join(2)
                     join(v0): return v0";
    let with_arguments = "entry: switch a join(1) join(2)
                          join(v0): return v0";
    for (style, expected) in [(Style::Phis, with_phis), (Style::Arguments, with_arguments)] {
        let mut graph = build(style, text);
        run_passes(style, "cleanup", &mut graph, &mut checking(style));
        assert_prints(style, &graph, expected);
    }
}

const CRITICAL: &str = "entry: x = a; switch a join side join
                        side: x = load b; goto join
                        join: x = add x 1; switch x join exit
                        exit: return x";

#[test]
fn each_critical_edge_gets_a_block_and_no_other_does() {
    expect(
        "split-edges",
        CRITICAL,
        "entry: switch a new0 side new1
         new0: goto join(a)
         side: v0 = load b; goto join(v0)
         new1: goto join(a)
         join(v1): v2 = add v1 1; switch v2 new2 exit
         new2: goto join(v2)
         exit: return v2",
    );
}

#[test]
fn cleaning_up_undoes_the_splitting() {
    let before = print(Style::Phis, &build(Style::Phis, CRITICAL));
    expect("split-edges,cleanup", CRITICAL, &before);
}
