//! Node ids, which in XML may be any text.

use rustc_hash::FxHashMap;

use crate::budget::{Budget, cost};
use crate::error::Result;
use crate::limits;
use crate::model::Text;

/// Numbers the ids that are no integers, down from the largest and so away from the real ones.
#[derive(Default)]
pub struct Ids {
    numbers: FxHashMap<Text, i32>,
    /// Of `i32::MAX`, `i32::MAX - 1` and so on.
    spellings: Vec<Text>,
    /// The memory that they hold, to the end of the file.
    pub bytes: usize,
}

impl Ids {
    #[inline]
    pub fn number(&mut self, text: &str, budget: &mut Budget) -> Result<i32> {
        if let Ok(number) = text.parse().or_else(|_| text.trim().parse()) {
            return Ok(number);
        }
        if let Some(&number) = self.numbers.get(text) {
            return Ok(number);
        }
        limits::NODES.check(self.spellings.len() + 1)?;
        let bytes = 2 * cost::ITEM + cost::text(text.len());
        budget.spend(bytes)?;
        self.bytes += bytes;
        let number = i32::MAX - self.spellings.len() as i32;
        let spelling = Text::from(text);
        self.numbers.insert(spelling.clone(), number);
        self.spellings.push(spelling);
        Ok(number)
    }

    pub fn spelling(&self, number: i32) -> Option<&Text> {
        self.spellings.get(i32::MAX.abs_diff(number) as usize)
    }
}
