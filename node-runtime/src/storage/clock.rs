//! Names the states that a graph passes through.

/// A rollback returns to an earlier name. No other name comes twice, so a result that was computed
/// inside a failed transaction is never taken for that of a later state.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    ticks: u64,
    /// The last rewind: the ticks at that time, and the moment to which it went.
    rewound_at: u64,
    rewound_to: u64,
}

impl Clock {
    #[inline]
    pub fn now(&self) -> u64 {
        if self.ticks == self.rewound_at {
            self.rewound_to
        } else {
            self.ticks
        }
    }

    #[inline]
    pub fn tick(&mut self) {
        self.ticks += 1;
    }

    pub fn rewind(&mut self, moment: u64) {
        debug_assert!(moment <= self.ticks);
        self.rewound_at = self.ticks;
        self.rewound_to = moment;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_that_was_rewound_never_comes_again() {
        let mut clock = Clock::default();
        let before = clock.now();
        clock.tick();
        let inside = clock.now();
        clock.rewind(before);
        assert_eq!(clock.now(), before);
        clock.tick();
        assert!(clock.now() != before && clock.now() != inside);
    }
}
