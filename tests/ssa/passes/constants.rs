use crate::ir::{Block, Style, block_named};
use crate::lower::build;
use crate::{checking, expect, expect_no_change, run_passes};

#[test]
fn a_constant_is_seen_through_a_loop_and_a_branch_that_it_decides() {
    expect(
        "sccp",
        "entry: x = 1; goto head
         head: t = sub x 1; switch t same other
         same: x = mul x x; goto latch
         other: x = add x a; goto latch
         latch: a = sub a 1; switch a exit head
         exit: return x",
        "entry: goto head(a)
         head(v0): goto same
         same: goto latch
         latch: v1 = sub v0 1; switch v1 exit head(v1)
         exit: return 1",
    );
}

#[test]
fn what_is_constant_only_in_the_first_round_stays() {
    expect_no_change(
        "sccp",
        "entry: goto loop
         loop: t = less i 3; i = add i 1; switch t exit loop
         exit: return i",
    );
}

#[test]
fn the_hook_may_fold_with_one_operand_that_comes_to_vary() {
    expect(
        "sccp",
        "entry: goto loop
         loop: x = mul i 0; i = add i 1; switch a exit loop
         exit: return x",
        "entry: goto loop(0)
         loop(v0): v1 = add v0 1; switch a exit loop(v1)
         exit: return 0",
    );
}

#[test]
fn a_division_folds_unless_it_traps() {
    expect(
        "sccp",
        "entry: x = div 7 2; y = sub x 3; z = div x y; return z",
        "entry: v0 = div 3 0; return v0",
    );
}

#[test]
fn what_reads_or_writes_is_not_folded() {
    expect_no_change(
        "sccp",
        "entry: x = load 0; y = call 0 1 2; signal 1 left right
         left: return x
         right: return y",
    );
}

#[test]
fn one_of_several_parallel_edges_is_taken() {
    expect(
        "sccp",
        "entry: x = a; switch 2 join other join third
         other: x = b; goto join
         third: x = 3; goto join
         join: return x",
        "entry: goto join(a)
         join(v0): return v0",
    );
}

#[test]
fn the_hook_is_not_asked_about_a_terminator_that_is_a_value() {
    let style = Style::Phis;
    let mut graph = build(style, "entry: signal a next\n next: x = add b 1; return x");
    let Block {
        parameters, code, ..
    } = &graph[block_named(&graph, "entry")];
    let signal = code[0];
    graph.replace_uses(parameters[1], signal).unwrap();
    run_passes(style, "sccp,dce", &mut graph, &mut checking(style));
    assert_eq!(graph.use_count(signal), 1);
}

#[test]
fn a_parameter_varies_once_its_argument_does() {
    expect_no_change(
        "sccp",
        "entry: goto loop
         loop: store 0 late; late = early; early = load a; goto loop",
    );
}
