//! A dense number for each class, and tables by that number.
//!
//! A class gets its number when it first enters any graph of the process. So numbers differ from
//! run to run, and no order or output may depend on them.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Node, NodeClass};

/// Names a class within this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassNumber(u16);

impl ClassNumber {
    /// What a removed node has. It is past the end of every table.
    pub(crate) const DEAD: ClassNumber = ClassNumber(u16::MAX);
    /// What a [`NumberCell`] holds at first. No node has it.
    const UNSET: ClassNumber = ClassNumber(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// One load, unless the class is generic: those have no static, and are hashed.
    #[inline]
    pub(crate) fn of<T: Node>() -> ClassNumber {
        match T::__number_cell() {
            Some(cell) if cell.get() != ClassNumber::UNSET => cell.get(),
            Some(cell) => cell.fill(T::__CLASS),
            None => ClassNumber::of_class(T::__CLASS),
        }
    }

    /// Each thread has its own cache, so that threads do not meet at the lock.
    pub(crate) fn of_class(class: &NodeClass) -> ClassNumber {
        thread_local! {
            static CACHE: RefCell<Numbers> = const { RefCell::new(NO_NUMBERS) };
        }
        let cached = CACHE.try_with(|cache| {
            let mut cache = cache.borrow_mut();
            *cache.entry(class.type_id).or_insert_with(|| assign(class))
        });
        // The cache is gone while the thread is ending.
        cached.unwrap_or_else(|_| assign(class))
    }
}

type Numbers = FxHashMap<TypeId, ClassNumber>;

const NO_NUMBERS: Numbers = Numbers::with_hasher(FxBuildHasher);

#[cold]
fn assign(class: &NodeClass) -> ClassNumber {
    static NUMBERS: Mutex<Numbers> = Mutex::new(NO_NUMBERS);
    let mut numbers = NUMBERS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = numbers.len() + 1;
    *numbers.entry(class.type_id).or_insert_with(|| {
        let limit = ClassNumber::DEAD.index();
        assert!(next < limit, "a program uses fewer than {limit} classes");
        ClassNumber(next as u16)
    })
}

/// The static in which a class that is not generic keeps its number.
pub struct NumberCell(AtomicU16);

impl NumberCell {
    /// A cell with no number yet.
    pub const fn unset() -> Self {
        NumberCell(AtomicU16::new(ClassNumber::UNSET.0))
    }

    #[inline]
    pub(crate) fn get(&self) -> ClassNumber {
        ClassNumber(self.0.load(Ordering::Relaxed))
    }

    #[cold]
    fn fill(&self, class: &NodeClass) -> ClassNumber {
        let number = assign(class);
        self.0.store(number.0, Ordering::Relaxed);
        number
    }
}

const PAGE: usize = 256;

type Page<V> = [OnceLock<V>; PAGE];

/// A static with a value for each class, written once when it is first asked for.
///
/// ```text
/// near: [ 0 | 1 | .. | 255 ]           inline, so that a look-up is one load
/// far:  [ - | page 1 | page 2 | .. ]   made on demand: 256 to 511, 512 to 767, ..
/// ```
pub struct ClassTable<V> {
    near: Page<V>,
    far: OnceLock<Box<Page<Box<Page<V>>>>>,
}

const fn empty_page<V>() -> Page<V> {
    [const { OnceLock::new() }; PAGE]
}

impl<V: Copy> ClassTable<V> {
    /// A table with no values yet.
    pub const fn empty() -> Self {
        ClassTable {
            near: empty_page(),
            far: OnceLock::new(),
        }
    }

    /// The class's value, which `find` gives the first time.
    #[inline]
    pub(crate) fn get_or_find(&self, class: ClassNumber, find: impl FnOnce() -> V) -> V {
        match self.near.get(class.index()).and_then(OnceLock::get) {
            Some(&value) => value,
            None => self.get_far_or_find(class, find),
        }
    }

    #[cold]
    fn get_far_or_find(&self, class: ClassNumber, find: impl FnOnce() -> V) -> V {
        let page = match class.index() / PAGE {
            0 => &self.near,
            number => {
                let pages = self.far.get_or_init(|| Box::new(empty_page()));
                pages[number].get_or_init(|| Box::new(empty_page()))
            }
        };
        *page[class.index() % PAGE].get_or_init(find)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(crate::Node)]
    #[node(crate = crate)]
    struct Plain;

    #[derive(crate::Node)]
    #[node(crate = crate)]
    struct Generic<const N: u8>;

    #[test]
    fn a_class_has_one_number_by_every_way_and_on_every_thread() {
        let numbers = || {
            [
                ClassNumber::of::<Plain>(),
                ClassNumber::of::<Generic<0>>(),
                ClassNumber::of::<Generic<1>>(),
            ]
        };
        let [plain, zero, one] = numbers();
        assert!(plain != zero && zero != one && one != plain);
        assert_eq!(ClassNumber::of_class(Plain::class()), plain);
        assert_eq!(std::thread::spawn(numbers).join().unwrap(), numbers());
    }

    #[test]
    fn a_table_finds_each_value_once_on_any_page() {
        let table = ClassTable::empty();
        let numbers = [1, 255, 256, 257, 513, 65_534];
        for number in numbers {
            assert_eq!(table.get_or_find(ClassNumber(number), || number), number);
        }
        for number in numbers {
            assert_eq!(table.get_or_find(ClassNumber(number), || 0), number);
        }
    }
}
