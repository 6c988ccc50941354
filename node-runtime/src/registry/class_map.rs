//! Dense ids for classes, shared between threads.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

use crate::registry;
use crate::schema::{NodeClass, Result};

/// Maps classes to dense ids and back. It only grows, and threads may share it.
///
/// Ids count from 0 in the order of insertion. Reading takes no lock and writes to no shared memory, however many
/// maps are in use; only inserting a new class locks. Loading a saved graph looks its classes up in one.
///
/// ```
/// use node_runtime::{ClassMap, Node};
///
/// #[derive(Node)]
/// struct Literal<T>(T);
///
/// let map: ClassMap = [Literal::<i64>::class(), Literal::<f64>::class()].into_iter().collect();
/// assert_eq!(map.id(Literal::<f64>::class()), Some(1));
/// assert_eq!(map.insert(Literal::<bool>::class()), 2);
/// ```
#[derive(Default)]
pub struct ClassMap {
    /// Each generation holds twice as many as the one before. Old ones stay, since a reader may be inside.
    generations: [OnceLock<Generation>; 26],
    current: AtomicUsize,
    len: AtomicUsize,
    writer: Mutex<()>,
}

struct Generation {
    classes: Box<[OnceLock<&'static NodeClass>]>,
    /// Open addressing, at most a quarter full. A slot is written once.
    slots: Box<[OnceLock<(&'static NodeClass, usize)>]>,
}

impl Generation {
    fn new(capacity: usize) -> Self {
        Generation {
            classes: vec![OnceLock::new(); capacity].into(),
            slots: vec![OnceLock::new(); 4 * capacity].into(),
        }
    }

    /// The slot that holds `class`, or the empty one where it belongs.
    #[inline]
    fn slot(&self, class: &NodeClass) -> &OnceLock<(&'static NodeClass, usize)> {
        let mut index = FxBuildHasher.hash_one(class) as usize;
        loop {
            let slot = &self.slots[index & (self.slots.len() - 1)];
            if slot.get().is_none_or(|(held, _)| *held == class) {
                return slot;
            }
            index = index.wrapping_add(1);
        }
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
        // A writer may fill an empty slot with another class after `slot` has seen it.
        self.generation()?
            .slot(class)
            .get()
            .filter(|(held, _)| *held == class)
            .map(|&(_, id)| id)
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
        let (id, mut current) = (self.len(), self.current.load(Ordering::Acquire));
        current += usize::from(id == 32 << current);
        let put = |generation: &Generation, id: usize, class| {
            generation.classes[id].get_or_init(|| class);
            generation.slot(class).get_or_init(|| (class, id));
        };
        let generation = self.generations[current].get_or_init(|| {
            let generation = Generation::new(32 << current);
            self.iter()
                .enumerate()
                .for_each(|(id, class)| put(&generation, id, class));
            generation
        });
        put(generation, id, class);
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
    /// [`UnknownClass`](crate::ErrorKind::UnknownClass) or [`AmbiguousClass`](crate::ErrorKind::AmbiguousClass).
    pub fn find(&self, name: &str) -> Result<&'static NodeClass> {
        registry::find_class(self.iter(), name)
    }
}

impl FromIterator<&'static NodeClass> for ClassMap {
    fn from_iter<T: IntoIterator<Item = &'static NodeClass>>(classes: T) -> Self {
        let map = ClassMap::new();
        classes.into_iter().for_each(|class| _ = map.insert(class));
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
