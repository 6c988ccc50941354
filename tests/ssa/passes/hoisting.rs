use crate::{expect, expect_no_change};

#[test]
fn each_invariant_leaves_as_many_loops_as_it_can() {
    expect(
        "licm",
        "entry: goto outer
         outer: i = add i 1; goto inner
         inner: x = mul a b; y = add x i; j = add j y; z = sub x 1; switch j inner latch
         latch: switch z outer exit
         exit: return 0",
        "entry: v0 = mul a b; v1 = sub v0 1; goto outer(0 0)
         outer(v2 v3): v4 = add v2 1; v5 = add v0 v4; goto inner(v3)
         inner(v6): v7 = add v6 v5; switch v7 inner(v7) latch
         latch: switch v1 outer(v4 v7) exit
         exit: return 0",
    );
}

#[test]
fn a_preheader_is_made_after_a_branch() {
    expect(
        "licm",
        "entry: switch a loop exit
         loop: x = mul b b; a = sub a x; switch a loop exit
         exit: return 0",
        "entry: switch a new0 exit
         new0: v0 = mul b b; goto loop(a)
         loop(v1): v2 = sub v1 v0; switch v2 loop(v2) exit
         exit: return 0",
    );
}

#[test]
fn a_preheader_joins_the_values_of_several_entries() {
    expect(
        "licm",
        "entry: i = a; switch a loop side loop
         side: i = 5; goto loop
         loop: x = mul b b; i = sub i x; switch i loop exit
         exit: return i",
        "entry: switch a new0(a) side new0(a)
         side: goto new0(5)
         new0(v0): v1 = mul b b; goto loop(v0)
         loop(v2): v3 = sub v2 v1; switch v3 loop(v3) exit
         exit: return v3",
    );
}

#[test]
fn a_trap_that_would_come_first_leaves_only_its_own_loop() {
    expect(
        "licm",
        "entry: goto outer
         outer: store 0 a; goto inner
         inner: x = div a b; y = load a; switch x inner outer",
        "entry: goto outer
         outer: store 0 a; v0 = div a b; v1 = load a; goto inner
         inner: switch v0 inner outer",
    );
}

#[test]
fn a_trap_stays_behind_a_test() {
    expect_no_change(
        "licm",
        "entry: goto head
         head: switch b exit body
         body: x = div a b; goto head
         exit: return 0",
    );
}

#[test]
fn a_trap_stays_behind_a_store_a_call_or_another_trap() {
    for effect in ["store 0 a", "y = call 0 a a", "y = div a y"] {
        let text = format!("entry: goto loop\n loop: {effect}; x = div a b; goto loop");
        expect_no_change("licm", &text);
    }
}

#[test]
fn what_cannot_trap_passes_the_test_of_the_loop() {
    expect(
        "licm",
        "entry: goto head
         head: switch b exit body
         body: x = div a 2; y = load 0; goto head
         exit: return 0",
        "entry: v0 = div a 2; v1 = load 0; goto head
         head: switch b exit body
         exit: return 0
         body: goto head",
    );
}

#[test]
fn a_load_leaves_only_the_loops_that_do_not_write() {
    expect(
        "licm",
        "entry: goto outer
         outer: y = load 1; goto inner
         inner: x = load 0; switch x inner latch
         latch: signal y outer",
        "entry: goto outer
         outer: v0 = load 1; v1 = load 0; goto inner
         inner: switch v1 inner latch
         latch: signal v0 outer",
    );
}

#[test]
fn nothing_leaves_a_path_that_some_rounds_avoid() {
    expect_no_change(
        "licm",
        "entry: goto head
         head: switch a rare latch
         rare: x = mul a b; store 0 x; goto latch
         latch: goto head",
    );
}

#[test]
fn an_irreducible_loop_keeps_its_code_but_a_loop_inside_does_not() {
    expect(
        "licm",
        "entry: switch a second first
         first: x = mul a b; goto inner
         inner: y = sub a b; switch y inner second
         second: z = add a b; goto first",
        "entry: switch a second first
         first: v0 = mul a b; v1 = sub a b; goto inner
         inner: switch v1 inner second
         second: v2 = add a b; goto first",
    );
}
