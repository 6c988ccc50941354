//! A dense number for each class, and tables by that number.
//!
//! A class gets its number when that is first asked for in the process. So numbers differ from run
//! to run, and no order or output may depend on them.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::NodeClass;

/// Names a class within this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassNumber(u16);

impl ClassNumber {
    /// What a removed node has. No class has it, so no graph has a store for it.
    pub(crate) const DEAD: ClassNumber = ClassNumber(u16::MAX);
    /// What a [`NumberCell`] holds at first. No node has it.
    const UNSET: ClassNumber = ClassNumber(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    #[inline]
    pub(crate) fn of(class: &'static NodeClass) -> ClassNumber {
        let Some(holder) = class.number_cell else {
            return ClassNumber::of_generic(class);
        };
        match holder.number() {
            ClassNumber::UNSET => holder.fill(class),
            number => number,
        }
    }

    /// A generic class has no cell. So that threads do not meet at the lock, a lock-free hash
    /// table remembers the number by the descriptor's address. An entry packs the address with the
    /// number, and is set once.
    #[inline(never)]
    fn of_generic(class: &'static NodeClass) -> ClassNumber {
        const LEN: usize = 4096;
        const MAX_PROBES: usize = 16;
        static KNOWN: [AtomicU64; LEN] = [const { AtomicU64::new(0) }; LEN];

        let address = std::ptr::from_ref(class).addr() as u64;
        let home = FxBuildHasher.hash_one(address) as usize % LEN;
        for place in home..home + MAX_PROBES {
            let entry = KNOWN[place % LEN].load(Ordering::Relaxed);
            if entry >> u16::BITS == address {
                return ClassNumber(entry as u16);
            }
            if entry == 0 {
                return assign_in(&KNOWN[place % LEN], address, class);
            }
        }
        assign(class)
    }
}

#[cold]
fn assign_in(vacant: &AtomicU64, address: u64, class: &NodeClass) -> ClassNumber {
    let number = assign(class);
    if address.leading_zeros() >= u16::BITS {
        let entry = address << u16::BITS | u64::from(number.0);
        // If another thread has been quicker, the next call looks further.
        _ = vacant.compare_exchange(0, entry, Ordering::Relaxed, Ordering::Relaxed);
    }
    number
}

type Numbers = FxHashMap<TypeId, ClassNumber>;

#[cold]
fn assign(class: &NodeClass) -> ClassNumber {
    static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers::with_hasher(FxBuildHasher));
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
}

/// A [`NumberCell`].
pub(crate) trait HasCell: Sync + RefUnwindSafe {
    fn number(&self) -> ClassNumber;
    /// Gives the class its number.
    fn fill(&self, class: &NodeClass) -> ClassNumber;
}

impl HasCell for NumberCell {
    #[inline]
    fn number(&self) -> ClassNumber {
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
/// near: [ 0 | 1 | .. | 255 ]           inline, so that a look-up follows no pointer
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

    /// The class's value, if it is near and has been found.
    #[inline]
    pub(crate) fn get_near(&self, class: ClassNumber) -> Option<V> {
        self.near.get(class.index())?.get().copied()
    }

    /// Likewise if it is far.
    pub(crate) fn get_far(&self, class: ClassNumber) -> Option<V> {
        let page = self.far.get()?[class.index() / PAGE].get()?;
        page[class.index() % PAGE].get().copied()
    }

    /// The class's value, which `find` gives the first time. For `DEAD`, `find` must panic.
    #[inline]
    pub(crate) fn get_or_find(&self, class: ClassNumber, find: impl FnOnce() -> V) -> V {
        match self.get_near(class) {
            Some(value) => value,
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
    use crate::Node;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Plain;

    #[derive(Node)]
    #[node(crate = crate)]
    struct Generic<const N: u8>;

    #[test]
    fn a_class_has_one_number_by_every_way_and_on_every_thread() {
        let numbers = || {
            [
                ClassNumber::of(Plain::class()),
                ClassNumber::of(Generic::<0>::class()),
                ClassNumber::of(Generic::<1>::class()),
            ]
        };
        let [plain, zero, one] = numbers();
        assert!(plain != zero && zero != one && one != plain);
        let copy = Box::leak(Box::new(Generic::<0>::class().__renamed("Other")));
        assert_eq!(ClassNumber::of(copy), zero);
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
            let class = ClassNumber(number);
            assert_eq!(
                table.get_near(class).xor(table.get_far(class)),
                Some(number)
            );
        }
        assert_eq!(table.get_far(ClassNumber::DEAD), None);
    }
}
