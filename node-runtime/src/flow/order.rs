//! Sorting nodes so that each follows those that it depends on.

use super::adjacency::Adjacency;
use crate::schema::NodeId;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unseen,
    OnPath,
    Done,
}

/// A node on the path of the search.
struct Frame {
    node: NodeId,
    /// How many of its dependencies have been looked at.
    position: u32,
}

/// Orders `starts`, and the members that they depend on, so that each follows its dependencies.
///
/// On a cycle it goes on, and puts the cycle's nodes in `cycle` unless that already holds one.
pub fn dependency_order(
    dependencies: &Adjacency<NodeId>,
    starts: impl Iterator<Item = NodeId>,
    is_member: impl Fn(NodeId) -> bool,
    cycle: &mut Vec<NodeId>,
) -> Vec<NodeId> {
    let mut progress = vec![Progress::Unseen; dependencies.len()];
    let mut order = Vec::new();
    let mut path = Vec::new();
    for node in starts {
        if progress[node.index()] == Progress::Unseen {
            progress[node.index()] = Progress::OnPath;
            path.push(Frame { node, position: 0 });
        }
        while let Some(frame) = path.last_mut() {
            let own = dependencies.of(frame.node.index());
            let Some(&node) = own.get(frame.position as usize) else {
                progress[frame.node.index()] = Progress::Done;
                order.push(frame.node);
                path.pop();
                continue;
            };
            frame.position += 1;
            match progress[node.index()] {
                Progress::Unseen if is_member(node) => {
                    progress[node.index()] = Progress::OnPath;
                    path.push(Frame { node, position: 0 });
                }
                Progress::OnPath if cycle.is_empty() => {
                    let on_path = path.iter().map(|frame| frame.node);
                    cycle.extend(on_path.skip_while(|&other| other != node));
                }
                _ => {}
            }
        }
    }
    order
}
