//! Editing blocks. tests/model has the random edits, and tests/limits the large ones.

use node_runtime::prelude::*;
use node_runtime::{Result, Sequence, Spot};

#[derive(Node, Default)]
struct Block(#[child] Sequence<NodeId>);

#[derive(Node)]
struct Letter(char);

#[derive(Node)]
struct Parens(#[child] NodeId);

#[derive(Node)]
struct Jump(#[successor] Id<Block>, #[input] Option<NodeId>);

fn block_of(graph: &mut Graph, text: &str) -> Result<Id<Block>> {
    let letters = text.chars().map(|it| Ok(graph.add(Letter(it))?.into()));
    let code = letters.collect::<Result<_>>()?;
    graph.add(Block(code))
}

fn letter(graph: &Graph, id: NodeId) -> char {
    graph.get::<Letter>(id).map_or('?', |letter| letter.0)
}

fn find(graph: &Graph, wanted: char) -> NodeId {
    graph
        .nodes()
        .find(|&id| letter(graph, id) == wanted)
        .unwrap()
}

/// The letters that a cursor visits in `abcde`, if `edit` is made when it first gives the `c`.
fn visited(edit: fn(&mut Graph, Id<Block>, NodeId) -> Result<()>) -> Result<String> {
    let mut graph = Graph::new();
    let block = block_of(&mut graph, "abcde")?;
    let mut cursor = graph.child_cursor(block, Block::_0);
    let mut text = String::new();
    while let Some(id) = cursor.next(&graph) {
        text.push(letter(&graph, id));
        if text == "abc" {
            edit(&mut graph, block, id)?;
        }
    }
    Ok(text)
}

#[test]
fn a_cursor_survives_removals() -> Result<()> {
    assert_eq!(visited(|graph, _, c| graph.remove_subtree(c))?, "abcde");
    let all_but_the_last = |graph: &mut Graph, _, _| {
        for gone in "abcd".chars() {
            graph.remove_subtree(find(graph, gone))?;
        }
        Ok(())
    };
    assert_eq!(visited(all_but_the_last)?, "abce");
    assert_eq!(
        visited(|graph, block, _| graph.remove_subtree(block))?,
        "abc"
    );
    let split =
        |graph: &mut Graph, _, c| graph.split_before(c, Block::default(), Block::_0).map(drop);
    assert_eq!(visited(split)?, "abc");
    Ok(())
}

#[test]
fn a_cursor_leaves_new_nodes_alone() -> Result<()> {
    let on_both_sides = |graph: &mut Graph, _, c| {
        let before = graph.add(Letter('x'))?;
        let after = graph.add(Letter('y'))?;
        graph.insert_before(c, before)?;
        graph.insert_after(c, after)
    };
    assert_eq!(visited(on_both_sides)?, "abcde");
    let replace = |graph: &mut Graph, _, c| graph.replace_with(c, |_, _| Letter('x')).map(drop);
    assert_eq!(visited(replace)?, "abcde");
    Ok(())
}

#[test]
fn a_cursor_gives_each_node_once_however_they_are_moved() -> Result<()> {
    let shuffle = |graph: &mut Graph, block, c| {
        graph.move_to(find(graph, 'b'), Spot::end_of(block, Block::_0))?;
        graph.move_to(find(graph, 'd'), Spot::start_of(block, Block::_0))?;
        graph.move_to(c, Spot::end_of(block, Block::_0))
    };
    assert_eq!(visited(shuffle)?, "abcde");
    Ok(())
}

#[test]
fn an_edge_keeps_its_index_while_its_path_shows_the_position() -> Result<()> {
    let mut graph = Graph::new();
    let block = block_of(&mut graph, "ab")?;
    let edge = graph.parent_edge(find(&graph, 'b')).unwrap();
    let first = graph.add(Letter('x'))?;
    graph.insert(block, Block::_0, 0, first)?;
    assert_eq!(edge.path(&graph), "0[2]");

    let last = graph.add(Letter('y'))?;
    graph.set_edge(edge, last)?;
    let text: String = graph[block].0.iter().map(|id| letter(&graph, id)).collect();
    assert_eq!(text, "xay");
    Ok(())
}

#[test]
fn refusals_name_the_cause_and_the_place() -> Result<()> {
    let mut graph = Graph::new();
    let block = block_of(&mut graph, "abc")?;
    let [a, b, c] = ['a', 'b', 'c'].map(|it| find(&graph, it));
    let inner = graph.add(Letter('x'))?.into();
    let parens = graph.add(Parens(inner))?;
    let jump = graph.add(Jump(block, None))?;
    let errors = [
        graph.insert_before(a, b),
        graph.insert_after(inner, jump),
        graph.insert_after(parens, jump),
        graph.move_to(block, Spot::after(a)),
        graph.splice(c, a, Spot::end_of(block, Block::_0)),
        graph.splice(a, c, Spot::after(b)),
        graph.remove_at(block, Block::_0, 3).map(drop),
        graph.chain_after(a, jump),
        graph.chain_before(a, jump),
        graph.unchain(jump),
        graph.merge_equal(a, b),
    ];
    let messages = errors.map(|error| format!("{:?}", error.unwrap_err()));
    insta::assert_snapshot!(messages.join("\n"));
    Ok(())
}

#[test]
fn only_branches_change_the_control_version() -> Result<()> {
    let mut graph = Graph::new();
    let first = block_of(&mut graph, "ab")?;
    let second = block_of(&mut graph, "c")?;
    let [a, b] = ['a', 'b'].map(|it| find(&graph, it));
    let jump = graph.add(Jump(second, None))?;
    graph.push(first, Block::_0, jump)?;

    let version = graph.control_version();
    graph.set(jump, Jump::_1, a)?;
    graph.update(jump, |jump| jump.1 = Some(b))?;
    graph.replace_with(b, |_, _| Letter('x'))?;
    graph.move_to(a, Spot::end_of(second, Block::_0))?;
    assert_eq!(graph.control_version(), version);

    graph.split_before(jump, Block::default(), Block::_0)?;
    let after_split = graph.control_version();
    graph.set(jump, Jump::_0, first)?;
    assert!(after_split != version && graph.control_version() != after_split);
    Ok(())
}

#[test]
fn a_node_that_a_list_refuses_may_still_take_the_uses() -> Result<()> {
    #[derive(Node)]
    struct Word(#[child] Sequence<Id<Letter>>);
    #[derive(Node)]
    struct Phrase(#[child] Sequence<Id<Parens>>);

    let mut graph = Graph::new();
    let old = graph.add(Letter('a'))?;
    let word = graph.add(Word([old].into()))?;
    let new = graph.add(Block::default())?;
    let message = graph.replace(old, new).unwrap_err().to_string();
    assert!(
        message.ends_with("use `replace_uses` and then `remove_subtree`"),
        "{message}"
    );
    graph.replace_uses(old, new)?;
    graph.remove_subtree(old)?;
    assert!(graph[word].0.is_empty());

    // The same advice would remove a node that is inside the old one.
    let inner = graph.add(Block::default())?.into();
    let parens = graph.add(Parens(inner))?;
    graph.add(Phrase([parens].into()))?;
    let message = graph.replace(parens, inner).unwrap_err().to_string();
    assert!(message.ends_with("not Block"), "{message}");
    Ok(())
}

#[test]
fn a_refused_split_uses_no_id() -> Result<()> {
    #[derive(Node, Default)]
    struct Phrase {
        #[child]
        parts: Sequence<Id<Parens>>,
        #[input]
        quoted: Vec<NodeId>,
    }

    let mut graph = Graph::new();
    block_of(&mut graph, "ab")?;
    let first = find(&graph, 'b');
    let id_bound = graph.id_bound();

    let typed = graph.split_before(first, Phrase::default(), Phrase::PARTS);
    let message = typed.unwrap_err().to_string();
    assert_eq!(message, "`parts` of a new Phrase cannot hold %1 (Letter)");
    let inputs = graph.split_before(first, Phrase::default(), Phrase::QUOTED);
    let message = inputs.unwrap_err().to_string();
    assert_eq!(message, "`quoted` of a new Phrase holds no children");
    assert_eq!(graph.id_bound(), id_bound);
    Ok(())
}

#[test]
fn the_index_of_an_edge_in_a_sequence_is_refused_as_a_position() -> Result<()> {
    #[derive(Node)]
    struct Code(#[child] Sequence<NodeId>);
    #[derive(Node)]
    struct Nop;

    let mut graph = Graph::new();
    let [a, b, c, loose]: [NodeId; 4] = [(); 4].map(|()| graph.add(Nop).unwrap().into());
    let code = graph.add(Code([b, c].into()))?;
    graph.insert_before(b, a)?;
    let edge = graph.parent_edge(b).unwrap();
    let outcomes = [
        graph.remove_at(code, Code::_0, edge.index).map(drop),
        graph.set_at(code, Code::_0, edge.index, loose),
        graph.insert(code, Code::_0, edge.index + 1, loose),
    ];
    for outcome in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("is no position in `0` of %4"), "{message}");
    }
    assert_eq!(edge.path(&graph), "0[1]");
    graph.set_edge(edge, loose)?;
    assert!(graph.children(code).eq([a, loose, c]));
    Ok(())
}
