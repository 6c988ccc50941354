//! Random edits against a naive model: both must accept the same edits and end up alike.

#[path = "../common/mod.rs"]
mod common;
mod naive;

use std::collections::BTreeSet;

use common::*;
use naive::{Naive, NaiveNode};
use node_runtime::prelude::*;
use node_runtime::{Change, ClassMap, Edge, FieldKind, persist};
use proptest::prelude::*;

/// Turns a list of random numbers into choices.
struct Dice<'a>(std::slice::Iter<'a, u16>, &'a Naive);

impl Dice<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.0
            .next()
            .map_or(0, |&number| number as usize % limit.max(1))
    }

    /// Now and then a dead one.
    fn id(&mut self) -> NodeId {
        let Naive { nodes, next } = self.1;
        let live = nodes
            .keys()
            .nth(self.below(nodes.len()))
            .filter(|_| self.below(20) > 0);
        live.copied().unwrap_or_else(|| {
            if *next == 0 {
                NodeId::from_index(999)
            } else {
                NodeId::from_index(self.below(*next))
            }
        })
    }

    fn maybe(&mut self) -> Option<NodeId> {
        (self.below(3) == 0).then(|| self.id())
    }

    fn list(&mut self) -> Vec<NodeId> {
        (0..self.below(5).saturating_sub(2))
            .map(|_| self.id())
            .collect()
    }

    fn wide(&mut self) -> Wide {
        let state = vec![self.maybe(); self.below(3)];
        Wide {
            args: self.list(),
            body: self.maybe(),
            guard: self.maybe(),
            exits: self.list(),
            state,
            items: self.list(),
        }
    }
}

fn naive_wide(
    Wide {
        args,
        body,
        guard,
        exits,
        state,
        items,
    }: &Wide,
) -> NaiveNode {
    let filled = |ids: &Vec<NodeId>| ids.iter().copied().map(Some).collect();
    let fields = vec![
        filled(args),
        vec![*body],
        vec![*guard],
        filled(exits),
        state.clone(),
        filled(items),
    ];
    NaiveNode {
        class: Wide::class(),
        data: String::new(),
        fields,
    }
}

fn naive<T: Node>(data: &str, fields: &[&[NodeId]]) -> NaiveNode {
    NaiveNode {
        class: T::class(),
        data: data.into(),
        fields: fields
            .iter()
            .map(|ids| ids.iter().copied().map(Some).collect())
            .collect(),
    }
}

/// Adds, uniques or morphs.
fn make<T: Node>(
    graph: &mut Graph,
    model: &mut Naive,
    dice: &mut Dice,
    node: T,
    twin: NaiveNode,
) -> (bool, Option<()>) {
    match dice.below(4) {
        0 => {
            let id = dice.id();
            (
                graph.morph(id, node).is_ok(),
                model.nodes.insert(id, twin).map(drop),
            )
        }
        1 | 2 if T::class().is_value_numbered() => {
            let equal: Vec<_> = model
                .nodes
                .iter()
                .filter(|&(&id, it)| *it == twin && model.parent(id).is_none())
                .map(|(&id, _)| id)
                .collect();
            let found = graph.unique(node);
            if equal.is_empty() {
                model.add(twin);
            } else {
                assert!(equal.contains(&found.clone().unwrap().into()));
            }
            (found.is_ok(), Some(()))
        }
        _ => {
            model.add(twin);
            (graph.add(node).is_ok(), Some(()))
        }
    }
}

/// Returns whether the graph accepted the edit, and whether the model could make it at all.
fn edit(graph: &mut Graph, model: &mut Naive, dice: &mut Dice) -> (bool, Option<()>) {
    let (choice, a, b) = (dice.below(26), dice.id(), dice.id());
    let are_live = (graph.contains(a) && graph.contains(b)).then_some(());
    let wide = graph.nodes_of::<Wide>().nth(dice.below(2));
    let lists = [Wide::ARGS, Wide::EXITS, Wide::ITEMS];
    let (key, index) = (lists[dice.below(3)], dice.below(4));
    let list =
        wide.map(|id| &mut model.nodes.get_mut(&id.into()).unwrap().fields[key.field().index()]);
    match (choice, wide.zip(list)) {
        (0..=2, _) => make(
            graph,
            model,
            dice,
            Const {
                value: index as i64,
            },
            naive::<Const>(&index.to_string(), &[&[]]),
        ),
        (3..=5, _) => make(
            graph,
            model,
            dice,
            Add { x: a, y: b },
            naive::<Add>("", &[&[a], &[b]]),
        ),
        (6, _) if graph.downcast::<dyn Value>(a).is_some() => make(
            graph,
            model,
            dice,
            Neg {
                x: graph.downcast(a).unwrap(),
            },
            naive::<Neg>("", &[&[a]]),
        ),
        (7, _) => make(
            graph,
            model,
            dice,
            Pair { halves: [a, b] },
            naive::<Pair>("", &[&[a, b]]),
        ),
        (8 | 9, Some((id, list))) => {
            list.push(Some(a));
            (graph.push(id, key, a).is_ok(), Some(()))
        }
        (10, Some((id, list))) => (
            graph.insert(id, key, index, a).is_ok(),
            (index <= list.len()).then(|| list.insert(index, Some(a))),
        ),
        (11, Some((id, list))) => (
            graph.remove_at(id, key, index).is_ok(),
            (index < list.len()).then(|| _ = list.remove(index)),
        ),
        (12, Some((id, list))) => (
            graph.set_at(id, key, index, a).is_ok(),
            list.get_mut(index).map(|slot| *slot = Some(a)),
        ),
        (13, Some((id, _))) => {
            let new = dice.wide();
            model.nodes.insert(id.into(), naive_wide(&new));
            (graph.update(id, |node| *node = new).is_ok(), Some(()))
        }
        (14, _) if graph.contains(a) && graph.edges(a).next().is_some() => {
            let (edge, target) = (
                graph.edges(a).cycle().nth(index).unwrap(),
                dice.maybe().or(Some(b).filter(|_| index > 0)),
            );
            model.nodes.get_mut(&a).unwrap().fields[edge.field.index()][edge.index] = target;
            (
                graph.set_edge(edge, target).is_ok(),
                (target.is_some() || edge.field.is_optional()).then_some(()),
            )
        }
        (15, _) => {
            let passes = |source: NodeId| index < 2 || source.index().is_multiple_of(2);
            model.redirect(|source, kind, it| {
                if kind == FieldKind::Input && it == a && passes(source) {
                    b
                } else {
                    it
                }
            });
            let done = if index < 2 {
                graph.replace_uses(a, b)
            } else {
                graph.replace_uses_if(a, b, |_, edge| passes(edge.source))
            };
            (done.is_ok(), are_live)
        }
        (16 | 17, _) => {
            let stays = choice == 17 && a != b && model.parent(b).is_some_and(|parent| parent != a);
            let detached = if stays { model.detach(a) } else { Some(()) };
            model.nodes.retain(|&id, _| id != a || a == b);
            model.redirect(|_, _, it| if it == a { b } else { it });
            (
                if choice == 16 {
                    graph.replace(a, b)
                } else {
                    graph.supersede(a, b)
                }
                .is_ok(),
                are_live.and(detached),
            )
        }
        (18, _) => (graph.remove(a).is_ok(), model.nodes.remove(&a).map(drop)),
        (19, _) => {
            model.nodes.retain(|&id, _| id != a && id != b);
            (graph.remove_all([a, b, a]).is_ok(), are_live)
        }
        (20, _) if index < 2 => (
            graph.detach(a).is_ok(),
            model.detach(a).filter(|()| graph.contains(a)),
        ),
        (20, _) if graph.contains(a) => {
            let (subtree, detached) = (model.subtree(a), model.detach(a));
            model.nodes.retain(|id, _| !subtree.contains(id));
            (graph.remove_subtree(a).is_ok(), detached)
        }
        (21, _) if graph.contains(a) => {
            let wrapper = NodeId::from_index(model.next);
            model.redirect(|_, kind, it| {
                if kind == FieldKind::Child && it == a {
                    wrapper
                } else {
                    it
                }
            });
            model.add(naive::<Pair>("", &[&[a, b]]));
            (
                graph.wrap(a, |child| Pair { halves: [child, b] }).is_ok(),
                Some(()),
            )
        }
        (22, _) if are_live.is_some() => {
            let (set, substitutes) = if index < 2 {
                (model.subtree_by_levels(a), vec![])
            } else {
                (vec![a], vec![(dice.id(), b)])
            };
            let possible = substitutes
                .iter()
                .all(|&(old, _)| graph.contains(old))
                .then_some(());
            let copied: Vec<_> = set
                .iter()
                .copied()
                .filter(|&id| substitutes.iter().all(|it| it.0 != id))
                .collect();
            let map: Vec<_> = copied
                .iter()
                .copied()
                .zip((model.next..).map(NodeId::from_index))
                .chain(substitutes.clone())
                .collect();
            for id in &copied {
                let mut copy = model.nodes[id].clone();
                copy.slots_mut().for_each(|(_, slot)| {
                    *slot = slot.map(|it| {
                        map.iter()
                            .find(|pair| pair.0 == it)
                            .map_or(it, |pair| pair.1)
                    })
                });
                model.add(copy);
            }
            (
                if index < 2 {
                    graph.deep_copy(a).is_ok()
                } else {
                    graph.copy(set, &substitutes).is_ok()
                },
                possible,
            )
        }
        (23, _) if index == 0 => {
            let order: Vec<_> = model.nodes.keys().copied().collect();
            let renumber = |id| NodeId::from_index(order.binary_search(&id).unwrap());
            model.redirect(|_, _, it| renumber(it));
            *model = Naive {
                nodes: model
                    .nodes
                    .iter()
                    .map(|(&id, node)| (renumber(id), node.clone()))
                    .collect(),
                next: order.len(),
            };
            assert!(
                graph
                    .compact()
                    .iter()
                    .eq(order.iter().map(|&id| (id, renumber(id))))
            );
            (true, Some(()))
        }
        _ => {
            let node = dice.wide();
            let twin = naive_wide(&node);
            make(graph, model, dice, node, twin)
        }
    }
}

fn check_queries(graph: &mut Graph, model: &Naive) {
    graph.verify().unwrap();
    assert_eq!(Naive::read(graph), *model);
    assert!(
        graph.nodes_of::<dyn Value>().map(NodeId::from).eq(model
            .nodes
            .iter()
            .filter(|it| it.1.class.is::<dyn Value>())
            .map(|it| *it.0))
    );
    assert!(graph.nodes_of::<Add>().is_sorted());
    for (&id, node) in &model.nodes {
        let sorted = |edges: &mut dyn Iterator<Item = Edge>| {
            Vec::from_iter(BTreeSet::from_iter(
                edges.map(|it| (it.source, it.field.index(), it.index, it.target)),
            ))
        };
        assert_eq!(
            sorted(&mut graph.uses(id)),
            model.incoming(id, FieldKind::Input)
        );
        assert_eq!(
            sorted(&mut graph.predecessors(id)),
            model.incoming(id, FieldKind::Successor)
        );
        assert_eq!(
            sorted(&mut graph.parent_edge(id).into_iter()),
            model.incoming(id, FieldKind::Child)
        );
        assert!(
            graph.subtree(id).eq(model.subtree(id))
                && graph.input_edges(id).eq(graph
                    .edges(id)
                    .filter(|it| it.field.kind() == FieldKind::Input))
        );
        assert!(graph.nodes().all(|other| graph.same_value(id, other)
            == (node.class.is_value_numbered() && model.nodes[&other] == *node)));
        let is_twin = |other: NodeId| {
            other != id && model.nodes[&other] == *node && graph.parent(other).is_none()
        };
        let twins: Vec<_> = graph
            .nodes()
            .filter(|&other| node.class.is_value_numbered() && is_twin(other))
            .collect();
        assert!(
            graph
                .find_equal(id)
                .map_or(twins.is_empty(), |found| twins.contains(&found))
        );
    }
}

/// Every difference between the two states must have been reported.
fn check_changes(changes: &[Change], before: &Naive, after: &Naive) {
    if changes.contains(&Change::Compacted) {
        return;
    }
    let is_used = |model: &Naive, id| !model.incoming(id, FieldKind::Input).is_empty();
    for &id in BTreeSet::from_iter(before.nodes.keys().chain(after.nodes.keys())) {
        let (old, new) = (before.nodes.get(&id), after.nodes.get(&id));
        assert_eq!(changes.contains(&Change::Added(id)), old.is_none());
        assert_eq!(changes.contains(&Change::Removed(id)), new.is_none());
        assert_eq!(
            changes.contains(&Change::Unused(id)),
            new.is_some() && is_used(before, id) && !is_used(after, id)
        );
        let is_morphed = changes
            .iter()
            .any(|change| matches!(change, Change::Replaced(it) if it.old == id));
        assert!(old.zip(new).is_none_or(|(old, new)| old == new
            || is_morphed
            || changes.contains(&Change::EdgeChanged(id))));
    }
}

fn run(steps: &[Vec<u16>], is_checked: bool) -> Graph {
    let (mut graph, mut model) = (Graph::new(), Naive::default());
    for (number, step) in steps.iter().enumerate() {
        let (before, version) = (model.clone(), graph.version());
        let mut apply =
            |graph: &mut Graph| edit(graph, &mut model, &mut Dice(step.iter(), &before));
        let ((is_accepted, possible), changes) = if number % 2 == 0 {
            graph.track(apply)
        } else {
            (apply(&mut graph), Vec::new())
        };
        assert_eq!(
            is_accepted,
            possible.is_some() && model.is_sound(),
            "step {number} of\n{graph}\nto {model:?}"
        );
        if !is_accepted {
            model = before.clone();
            assert!(changes.is_empty() && graph.version() == version);
        }
        assert!(model == before || graph.version() != version);
        if is_checked {
            check_queries(&mut graph, &model);
        }
        if is_checked && number % 2 == 0 {
            check_changes(&changes, &before, &model);
        }
        if number % 25 == 0 {
            graph = graph.clone();
        }
    }
    graph
}

fn steps() -> impl Strategy<Value = Vec<Vec<u16>>> {
    prop::collection::vec(prop::collection::vec(any::<u16>(), 40), 0..70)
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn edits_agree_with_the_model(steps in steps()) {
        run(&steps, true);
    }

    #[test]
    fn saving_and_renumbering_keep_the_structure(steps in steps(), keys in prop::collection::vec(any::<u16>(), 50)) {
        let (graph, classes) = (run(&steps, false), ClassMap::from_registry());
        let roots: Vec<_> = graph.nodes().skip(3).step_by(9).collect();
        let (bytes, text) = (persist::to_bytes(&graph, &roots)?, persist::to_text(&graph, &roots)?);
        for loaded in [persist::from_bytes(&bytes, &classes)?, persist::from_text(&text, &classes)?] {
            loaded.graph.verify()?;
            prop_assert!(loaded.graph.structurally_eq(&graph));
            prop_assert_eq!(&persist::to_text(&loaded.graph, &loaded.roots)?, &text);
        }

        let (mut order, mut shuffled) = (graph.nodes().collect::<Vec<_>>(), Graph::new());
        order.sort_by_key(|id| keys[id.index() % keys.len()]);
        let map = shuffled.copy_from(&graph, order, &[])?;
        prop_assert!(shuffled.structurally_eq(&graph));
        let roots: Vec<_> = roots.iter().filter_map(|&root| map.get(root)).collect();
        prop_assert_eq!(persist::to_text(&shuffled, &roots)?, text);
        if let Some(add) = shuffled.clone().nodes_of::<Add>().next() {
            shuffled.morph(add, Const { value: 99 })?;
            prop_assert!(!shuffled.structurally_eq(&graph));
        }
    }
}
