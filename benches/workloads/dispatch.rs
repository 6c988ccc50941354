//! A call of an interface on an id, beside the same call on a `Box<dyn Trait>`.

use node_runtime::prelude::*;

use crate::harness::{Bench, Random};
use crate::recipes::SIZES;

#[interface]
trait Weighed {
    fn weight(&self) -> u64;
}

macro_rules! classes {
    ($($class:ident $factor:literal)*) => {$(
        #[derive(Node)]
        #[node(implements(Weighed))]
        struct $class(u64);

        impl Weighed for $class {
            fn weight(&self) -> u64 {
                self.0 * $factor
            }
        }
    )*};
}

classes!(Light 1 Middling 3 Heavy 7);

/// The same values, kept in both ways.
#[derive(Default)]
struct Values {
    graph: Graph,
    ids: Vec<Id<dyn Weighed>>,
    boxes: Vec<Box<dyn Weighed>>,
}

impl Values {
    fn new(n: usize) -> Self {
        let mut values = Values::default();
        let mut random = Random::new();
        for value in 0..n as u64 {
            match random.below(3) {
                0 => values.push(Light, value),
                1 => values.push(Middling, value),
                _ => values.push(Heavy, value),
            }
        }
        values
    }

    fn push<T: Node + Weighed>(&mut self, class: fn(u64) -> T, value: u64) {
        let id = self.graph.add(class(value)).unwrap();
        self.ids.push(self.graph.downcast(id).unwrap());
        self.boxes.push(Box::new(class(value)));
    }
}

pub fn run(bench: &Bench) {
    for n in SIZES {
        let Values { graph, ids, boxes } = Values::new(n);
        let row = |name| bench.row(name, n);
        row("call_on_id").query(|| ids.iter().map(|&id| graph[id].weight()).sum());
        row("call_on_box").query(|| boxes.iter().map(|value| value.weight()).sum());
    }
}
