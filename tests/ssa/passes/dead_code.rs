use crate::ir::{Const, Style};
use crate::lower::build;
use crate::{checking, expect, expect_no_change, run_passes};

#[test]
fn a_dead_cycle_goes_with_its_parameters() {
    expect(
        "dce",
        "entry: x = 1; y = 2; goto loop
         loop: t = add x y; x = y; y = t; a = sub a 1; switch a exit loop
         exit: return a",
        "entry: goto loop(a)
         loop(v0): v1 = sub v0 1; switch v1 exit loop(v1)
         exit: return v1",
    );
}

#[test]
fn what_may_trap_or_write_stays_with_its_operands() {
    let text = "entry: x = add a 1; y = div 1 x; y = load b; store 0 a; y = call 0 a a; return 0";
    expect_no_change("dce", text);
}

#[test]
fn a_division_or_a_load_that_cannot_trap_goes() {
    expect(
        "dce",
        "entry: x = div a 2; y = load 0; return 0",
        "entry: return 0",
    );
}

#[test]
fn an_unused_parameter_of_the_entry_and_an_endless_loop_stay() {
    expect_no_change("dce", "entry: goto loop\n loop: goto loop");
}

#[test]
fn a_value_that_is_both_a_condition_and_a_dead_argument_stays() {
    expect(
        "dce",
        "entry: x = less a b; switch x other join
         other: x = 5; goto join
         join: y = add x 1; return 0",
        "entry: v0 = less a b; switch v0 other join
         other: goto join
         join: return 0",
    );
}

#[test]
fn unreachable_blocks_go_and_the_others_forget_them() {
    expect(
        "dce",
        "entry: x = a; goto join
         lost: x = add x 1; switch x lost join
         join: return x",
        "entry: goto join(a)
         join(v0): return v0",
    );
}

#[test]
fn a_floating_constant_goes_with_its_last_use() {
    let style = Style::Phis;
    let mut graph = build(style, "entry: x = add a 5; return 6");
    run_passes(style, "dce", &mut graph, &mut checking(style));
    assert!(graph.nodes_of::<Const>().map(|it| graph[it].0).eq([6]));
}
