//! Dense ids for classes, shared between threads.
//!
//! A reader takes no lock, so nothing that it can see is ever moved or changed. Each cell is
//! written once, and the map grows by copying itself into a new generation.
//!
//! ```text
//! generations   | 32 classes | 64 classes | 128 classes | unset | ..
//!                 full         full         ^ current
//!
//! a generation  classes  | Add | Neg |     |  ..                 by id
//!               slots    |     | Neg, 1 |     | Add, 0 |  ..     by hash, then the next free one
//! ```
//!
//! Invariants:
//! - The current generation has every class with an id below `len`. A writer therefore fills the
//!   cells first, then sets `current`, and sets `len` last.
//! - At most a quarter of the slots are filled, so a search ends at an empty one.
//! - Only the holder of `writer` writes.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

use crate::registry;
use crate::schema::{NodeClass, Result};

const FIRST_CAPACITY: usize = 32;
/// Enough for 2³⁰ classes.
const GENERATIONS: usize = 26;
const SLOTS_PER_CLASS: usize = 4;

/// Maps classes to dense ids and back. It only grows, and threads may share it.
///
/// Ids count from 0 in the order of insertion. Reading takes no lock and writes to no shared
/// memory, however many maps are in use; only inserting a new class locks. Loading a saved graph
/// looks its classes up in one.
///
/// ```
/// use node_runtime::{ClassMap, Node};
///
/// #[derive(Node)]
/// struct Literal<T>(T);
///
/// let map = ClassMap::from_iter([Literal::<i64>::class(), Literal::<f64>::class()]);
/// assert_eq!(map.id(Literal::<f64>::class()), Some(1));
/// assert_eq!(map.insert(Literal::<bool>::class()), 2);
/// ```
#[derive(Default)]
pub struct ClassMap {
    /// Old ones stay, since a reader may be inside.
    generations: [OnceLock<Generation>; GENERATIONS],
    current: AtomicUsize,
    len: AtomicUsize,
    writer: Mutex<()>,
}

struct Generation {
    classes: Box<[OnceLock<&'static NodeClass>]>,
    slots: Box<[OnceLock<Entry>]>,
}

#[derive(Clone, Copy)]
struct Entry {
    class: &'static NodeClass,
    id: usize,
}

impl Generation {
    fn new(capacity: usize, classes: impl Iterator<Item = &'static NodeClass>) -> Self {
        let generation = Generation {
            classes: vec![OnceLock::new(); capacity].into(),
            slots: vec![OnceLock::new(); SLOTS_PER_CLASS * capacity].into(),
        };
        for (id, class) in classes.enumerate() {
            generation.put(class, id);
        }
        generation
    }

    /// The slot that holds `class`, or the empty one where it belongs.
    #[inline]
    fn slot(&self, class: &NodeClass) -> &OnceLock<Entry> {
        debug_assert!(self.slots.len().is_power_of_two());
        let mask = self.slots.len() - 1;
        let mut index = FxBuildHasher.hash_one(class) as usize;
        loop {
            let slot = &self.slots[index & mask];
            if slot.get().is_none_or(|entry| entry.class == class) {
                return slot;
            }
            index = index.wrapping_add(1);
        }
    }

    fn put(&self, class: &'static NodeClass, id: usize) {
        // In this order, so that a reader who finds the id also finds its class.
        let id_was_free = self.classes[id].set(class).is_ok();
        let class_was_new = self.slot(class).set(Entry { class, id }).is_ok();
        debug_assert!(id_was_free && class_was_new);
    }
}

impl ClassMap {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// A map of all [registered classes](registry::classes), in that order.
    pub fn from_registry() -> Self {
        registry::classes().collect()
    }

    /// How many classes have an id.
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Ordering::Acquire)
    }

    /// Whether no class has an id.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn generation(&self) -> Option<&Generation> {
        self.generations[self.current.load(Ordering::Acquire)].get()
    }

    /// The class's id, if it has one. O(1).
    #[inline]
    pub fn id(&self, class: &NodeClass) -> Option<usize> {
        let entry = self.generation()?.slot(class).get()?;
        // A writer may fill an empty slot with another class after `slot` has seen it.
        (entry.class == class).then_some(entry.id)
    }

    /// The class with this id. O(1).
    #[inline]
    pub fn class(&self, id: usize) -> Option<&'static NodeClass> {
        self.generation()?.classes.get(id)?.get().copied()
    }

    /// The class's id, which is the next one if it had none. O(1).
    #[inline]
    pub fn insert(&self, class: &'static NodeClass) -> usize {
        self.id(class).unwrap_or_else(|| self.insert_locked(class))
    }

    #[cold]
    fn insert_locked(&self, class: &'static NodeClass) -> usize {
        let _writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = self.id(class) {
            return id;
        }
        let id = self.len();
        let capacity = |generation: usize| FIRST_CAPACITY << generation;
        let mut current = self.current.load(Ordering::Acquire);
        if id == capacity(current) {
            current += 1;
        }
        let copy = || Generation::new(capacity(current), self.iter());
        self.generations[current].get_or_init(copy).put(class, id);
        self.current.store(current, Ordering::Release);
        self.len.store(id + 1, Ordering::Release);
        id
    }

    /// The classes in id order, as of this call.
    pub fn iter(&self) -> impl Iterator<Item = &'static NodeClass> + Clone {
        (0..self.len()).filter_map(|id| self.class(id))
    }

    /// As [`registry::class`], among this map's classes.
    ///
    /// # Errors
    /// [`UnknownClass`](crate::ErrorKind::UnknownClass) or
    /// [`AmbiguousClass`](crate::ErrorKind::AmbiguousClass).
    pub fn find(&self, name: &str) -> Result<&'static NodeClass> {
        registry::find_class(self.iter(), name)
    }
}

impl FromIterator<&'static NodeClass> for ClassMap {
    fn from_iter<T: IntoIterator<Item = &'static NodeClass>>(classes: T) -> Self {
        let map = ClassMap::new();
        for class in classes {
            map.insert(class);
        }
        map
    }
}

impl Clone for ClassMap {
    fn clone(&self) -> Self {
        self.iter().collect()
    }
}

impl fmt::Debug for ClassMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.iter().map(NodeClass::name))
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Node;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Many<const TENS: u8, const ONES: u8>;

    /// Enough to fill two generations and start a third.
    fn seventy_classes() -> Vec<&'static NodeClass> {
        macro_rules! rows {
            ($($ones:literal)*) => { [$(column::<$ones>()),*].concat() };
        }
        fn column<const ONES: u8>() -> [&'static NodeClass; 7] {
            [
                Many::<0, ONES>::class(),
                Many::<1, ONES>::class(),
                Many::<2, ONES>::class(),
                Many::<3, ONES>::class(),
                Many::<4, ONES>::class(),
                Many::<5, ONES>::class(),
                Many::<6, ONES>::class(),
            ]
        }
        rows!(0 1 2 3 4 5 6 7 8 9)
    }

    #[test]
    fn ids_survive_each_new_generation() {
        let classes = seventy_classes();
        let map = ClassMap::new();
        for (id, &class) in classes.iter().enumerate() {
            assert_eq!((map.id(class), map.class(id)), (None, None));
            assert_eq!(map.insert(class), id);
            for (id, &earlier) in classes[..=id].iter().enumerate() {
                assert_eq!(map.insert(earlier), id);
                assert_eq!(map.class(id), Some(earlier));
            }
        }
        assert_eq!(map.current.load(Ordering::Acquire), 2);
    }

    #[test]
    fn threads_that_insert_at_once_agree_on_dense_ids() {
        let classes = seventy_classes();
        let map = ClassMap::new();
        let insert = |class| assert_eq!(map.class(map.insert(class)), Some(class));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for &class in &classes {
                    insert(class);
                }
            });
            for &class in classes.iter().rev() {
                insert(class);
            }
        });
        let ids = map.iter().map(|class| map.id(class).unwrap());
        assert!(ids.eq(0..classes.len()));
    }
}
