//! Blocks for C2's and Graal's graphs.

use node_igv::{BlockSource, ErrorKind};

use crate::common::{C2, blocks, first_graph, graph_xml, read};

/// The computed blocks, each in the order of its ids, and last the nodes in none.
fn computed(lines: &str) -> Vec<Vec<i32>> {
    let mut lists = blocks(&first_graph(graph_xml(lines)), BlockSource::Computed);
    for list in &mut lists {
        list.sort();
    }
    lists
}

fn warnings(lines: &str) -> Vec<String> {
    let schedule = first_graph(graph_xml(lines)).schedule(BlockSource::Computed);
    schedule.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn c2_blocks_are_computed_or_kept() {
    let graphs = read(C2).graphs;
    let computed: [&[i32]; 6] = [&[0], &[1, 3, 2, 4, 5, 6], &[9], &[], &[8, 7, 10], &[11]];
    assert_eq!(blocks(&graphs[0], BlockSource::FileOrComputed), computed);
    let kept: [&[i32]; 3] = [&[4], &[10, 12], &[0, 1, 2, 3, 5, 6, 7, 8, 9]];
    assert_eq!(blocks(&graphs[1], BlockSource::FileOrComputed), kept);
}

/// Root, which leads to Start and has the exit 9, then Start and its control and value.
const C2_START: &str = "
    0 Root is_block_start is_block_proj : 0 9
    1 Start is_block_start : 1 0
    2 Parm con=0 category=control : 1
    3 Parm con=5 : 1";

#[test]
fn control_runs_through_a_region_or_loop_that_has_collapsed() {
    for collapsed in ["Region : _ 2", "Loop : _ 2", "CountedLoop : _ _ 2"] {
        let lines = format!(
            "{C2_START}
            4 {collapsed}
            5 ConI : 0
            6 Phi : _ 5
            9 Return : 4 6"
        );
        assert_eq!(
            computed(&lines),
            [vec![0], vec![1, 2, 3, 4, 5, 6, 9], vec![]]
        );
        assert_eq!(warnings(&lines), [""; 0]);
    }
}

#[test]
fn control_that_is_cut_off_from_the_entry_is_warned_of() {
    let reaches_exit = format!("{C2_START}\n 4 Region is_block_start : 4\n 9 Return : 4");
    assert_eq!(
        warnings(&reaches_exit),
        ["2 control node(s) are cut off from the entry, the first 4 Region"]
    );

    let dead = format!("{C2_START}\n 4 If category=control : _ 3\n 9 Return : 2");
    assert_eq!(computed(&dead).last().unwrap(), &[4]);
    assert_eq!(
        warnings(&dead),
        ["1 control node(s) are cut off from the entry, the first 4 If"]
    );

    let graal = "0 Start category=begin : >1
        1 Return category=controlSink
        2 Begin category=begin";
    assert_eq!(
        warnings(graal),
        ["1 control node(s) are cut off from the entry, the first 2 Begin"]
    );
}

/// A branch, of which only the arm 5 returns.
const C2_BRANCH: &str = "
    4 If category=control : 2 3
    5 IfTrue con=1 is_block_proj : 4
    6 IfFalse con=0 is_block_proj : 4";

#[test]
fn an_endless_loop_has_its_block() {
    let lines = format!("{C2_START}{C2_BRANCH}\n 7 Loop is_block_start : 7 6 7\n 9 Return : 5");
    let blocks = computed(&lines);
    assert!(blocks.contains(&vec![7]), "{blocks:?}");
    assert!(blocks.last().unwrap().is_empty());
    assert_eq!(warnings(&lines), [""; 0]);
}

#[test]
fn a_pinned_node_stays_with_its_control_if_its_operands_allow() {
    let lines = format!(
        "{C2_START}{C2_BRANCH}
        9 Return : 5 10 11 13
        10 StoreI : 2 3
        11 AddI : _ 3 3
        12 CastII : 5 3
        13 LoadI : 2 12"
    );
    let blocks = computed(&lines);
    assert_eq!(blocks[1], [1, 2, 3, 4, 5, 6, 10]);
    assert!(blocks.contains(&vec![9, 11, 12, 13]), "{blocks:?}");
}

#[test]
fn dead_nodes_are_set_apart() {
    let lines = format!(
        "{C2_START}
        9 Return : 2 3
        10 ConI : 0
        11 ConI : 0
        12 AddI : _ 3 11"
    );
    assert_eq!(
        computed(&lines),
        [vec![0], vec![1, 2, 3, 9], vec![10, 11, 12]]
    );
}

#[test]
fn without_a_root_the_entry_is_where_control_begins() {
    let from_start = "
        9 Return is_block_proj : 2
        2 Parm con=0 category=control : 5
        5 Start is_block_start : 5";
    assert_eq!(computed(from_start), [vec![2, 5, 9], vec![]]);

    let from_a_region = "1 Halt is_block_proj : 7\n 7 Region is_block_start : 7";
    assert_eq!(computed(from_a_region), [vec![1, 7], vec![]]);
    assert_eq!(warnings(from_a_region), [""; 0]);

    let graal = "1 Return category=controlSink\n 2 Write category=fixed : >1";
    assert_eq!(computed(graal), [vec![1, 2], vec![]]);

    assert_eq!(computed("1 Add : 2\n 2 Const"), [vec![1, 2]]);
}

const GRAAL_LOOP: &str = "
    0 Start category=begin : >1
    1 End category=end
    2 LoopBegin category=merge : ends[0]=1 >3
    3 If category=controlSplit : >4 >6
    4 Begin category=begin : >5
    5 LoopEnd category=end : loopBegin=2
    6 LoopExit category=begin : >7
    7 Return category=controlSink : result=11
    8 Phi category=phi : merge=2 values[0]=9 values[1]=10
    9 Constant category=floating
    10 Negate category=floating : x=8
    11 Guard category=floating : anchor=0 condition=9";

#[test]
fn graal_phi_values_go_to_their_predecessors_and_guards_to_their_anchors() {
    let snapshot = first_graph(graph_xml(GRAAL_LOOP));
    let expected: [&[i32]; 5] = [&[0, 9, 11, 1], &[8, 2, 3], &[4, 10, 5], &[6, 7], &[]];
    assert_eq!(blocks(&snapshot, BlockSource::Computed), expected);
}

#[test]
fn a_schedule_that_lacks_control_nodes_is_out_of_date() {
    let own = "<controlFlow><block name='0'><nodes><node id='0'/></nodes></block></controlFlow>";
    let xml = graph_xml(GRAAL_LOOP).replace("</graph>", &format!("{own}</graph>"));
    let warnings = first_graph(xml)
        .schedule(BlockSource::FileOrComputed)
        .warnings;
    assert_eq!(warnings[0].kind(), ErrorKind::StaleBlocks);
    assert_eq!(
        warnings[0].to_string(),
        "the schedule is out of date: its blocks lack 7 control node(s), the first 1 End"
    );
}

#[test]
fn a_projection_of_any_name_stays_with_its_tuple() {
    for name in ["Proj", "NarrowMemProj", "YetUnknown"] {
        let lines = format!(
            "{C2_START}
            4 Initialize : 2
            5 Proj con=0 category=control : 4
            6 {name} con=2 : 4
            7 Region is_block_start : 7 5
            9 Return : 7 6"
        );
        let expected = [vec![0], vec![1, 2, 3, 4, 5, 6], vec![7, 9], vec![]];
        assert_eq!(computed(&lines), expected, "{name}");
    }
}
