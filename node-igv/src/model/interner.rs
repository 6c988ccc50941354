//! Shares equal short strings, since most names and values repeat. Long ones seldom do.
//!
//! A short string is found by its two ends and its length, which compare without a call:
//!
//! ```text
//! i s _ b l o c k _ p r o j
//! '---- head ---'
//!           '---- tail ---'
//! ```
//!
//! Invariant: head and tail together cover the string, so equal keys mean equal strings.

use rustc_hash::FxHashMap;

use super::value::Text;

const LONGEST_SHARED: usize = 16;
const MOST_KEPT: usize = 1 << 16;

#[derive(Default)]
pub struct Interner(FxHashMap<Key, Text>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    head: u64,
    tail: u64,
    len: u8,
}

impl Key {
    #[inline]
    fn of(bytes: &[u8]) -> Key {
        debug_assert!(bytes.len() <= LONGEST_SHARED);
        let len = bytes.len() as u8;
        if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let head = u64::from_le_bytes(head);
            let tail = u64::from_le_bytes(tail);
            return Key { head, tail, len };
        }
        if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
            let head = u32::from_le_bytes(head).into();
            let tail = u32::from_le_bytes(tail).into();
            return Key { head, tail, len };
        }
        let mut head = 0;
        for &byte in bytes {
            head = head << 8 | u64::from(byte);
        }
        Key { head, tail: 0, len }
    }
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Text {
        if text.len() > LONGEST_SHARED {
            return text.into();
        }
        let key = Key::of(text.as_bytes());
        if let Some(shared) = self.0.get(&key) {
            debug_assert_eq!(&**shared, text);
            return shared.clone();
        }
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        let shared = Text::from(text);
        self.0.insert(key, shared.clone());
        shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_that_differ_in_one_byte_or_in_length_stay_apart() {
        let mut interner = Interner::default();
        for len in 0..=LONGEST_SHARED + 1 {
            for position in 0..len {
                let mut text = "\0".repeat(len);
                assert_eq!(*interner.intern(&text), text);
                text.replace_range(position..=position, "x");
                assert_eq!(*interner.intern(&text), text);
            }
        }
    }

    #[test]
    fn equal_short_strings_are_shared() {
        let mut interner = Interner::default();
        let first = interner.intern("name");
        assert!(Text::ptr_eq(&first, &interner.intern("name")));
    }
}
