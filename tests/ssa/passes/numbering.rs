use crate::{expect, expect_no_change};

#[test]
fn an_instruction_gives_way_to_one_that_dominates_it_and_to_no_other() {
    expect(
        "gvn",
        "entry: x = sub a b; switch a left right
         left: y = sub a b; y = mul y y; return y
         right: y = sub a b; y = mul y y; z = mul x x; z = sub y z; return z",
        "entry: v0 = sub a b; switch a left right
         left: v1 = mul v0 v0; return v1
         right: v2 = mul v0 v0; v3 = sub v2 v2; return v3",
    );
}

#[test]
fn operands_swap_only_in_a_commutative_class() {
    expect(
        "gvn",
        "entry: x = add a b; y = add b a; z = sub a b; w = sub b a; store y w; return z",
        "entry: v0 = add a b; v1 = sub a b; v2 = sub b a; store v0 v2; return v1",
    );
}

#[test]
fn a_second_division_goes_even_past_a_store() {
    expect(
        "gvn",
        "entry: x = div a b; store 0 x; y = div a b; return y",
        "entry: v0 = div a b; store 0 v0; return v0",
    );
}

#[test]
fn stores_and_calls_are_never_merged() {
    expect_no_change(
        "gvn",
        "entry: store a b; store a b; x = call 0 a b; y = call 0 a b; return y",
    );
}

fn diamond(arm: &str) -> String {
    format!(
        "entry: x = load a; switch b left right
         left: goto join
         right: {arm} join
         join: y = load a; return y"
    )
}

#[test]
fn a_load_is_reused_across_a_diamond_that_does_not_write() {
    expect(
        "gvn",
        &diamond("z = div a b; goto"),
        "entry: v0 = load a; switch b left right
         left: goto join
         right: v1 = div a b; goto join
         join: return v0",
    );
    for arm in ["store b 1; goto", "z = call 0 a b; goto", "signal b"] {
        expect_no_change("gvn", &diamond(arm));
    }
}

fn around_a_loop(inner: &str) -> String {
    format!(
        "entry: x = load a; goto head
         head: y = load a; switch y inner exit
         inner: {inner} switch b inner head
         exit: return y"
    )
}

#[test]
fn a_load_is_reused_around_a_loop_that_does_not_write() {
    expect(
        "gvn",
        &around_a_loop(""),
        "entry: v0 = load a; goto head
         head: switch v0 inner exit
         inner: switch b inner head
         exit: return v0",
    );
    expect_no_change("gvn", &around_a_loop("store b 1;"));
}

#[test]
fn a_load_is_reused_between_two_writes() {
    expect(
        "gvn",
        "entry: x = load a; store b x; y = load a; z = load a; store b z; w = load a; return w",
        "entry: v0 = load a; store b v0; v1 = load a; store b v1; v2 = load a; return v2",
    );
}

#[test]
fn a_write_on_the_way_to_the_side_of_an_irreducible_loop_is_seen() {
    for order in ["side first", "first side"] {
        let text = format!(
            "entry: x = load a; switch b {order}
             side: store a 1; goto second
             first: y = load a; switch y second exit
             second: goto first
             exit: return y"
        );
        expect_no_change("gvn", &text);
    }
}
