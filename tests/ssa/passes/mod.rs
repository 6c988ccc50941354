//! What each pass promises.

mod clean_up;
mod constants;
mod dead_code;
mod hoisting;
mod numbering;

use node_runtime::ssa;

use crate::expect;
use crate::ir::Style;

#[test]
fn the_catalog_names_each_pass_and_suggests_the_nearest() {
    let catalog = ssa::catalog(Style::Phis);
    let names = [
        "cleanup",
        "dce",
        "dse",
        "gvn",
        "licm",
        "promote",
        "rotate",
        "sccp",
        "simplify",
        "split-edges",
        "thread",
    ];
    assert!(catalog.names().eq(names));
    let error = catalog.pipeline("Optimize", "gvn,scpp,dce").unwrap_err();
    assert_eq!(
        error.to_string(),
        "no phase is named `scpp`; did you mean `sccp`?"
    );
}

#[test]
fn the_passes_work_together() {
    expect(
        "sccp,gvn,licm,dce,cleanup",
        "entry: debug = 0; goto head
         head: t = less i a; switch t exit body
         body: k = mul b b; switch debug step trace
         trace: store 0 i; debug = add debug 1; goto step
         step: unused = add unused k; l = mul b b; i = add i l; goto head
         exit: return i",
        "entry: v0 = mul b b; goto head(0)
         head(v1): v2 = less v1 a; switch v2 exit step
         exit: return v1
         step: v3 = add v1 v0; goto head(v3)",
    );
}
