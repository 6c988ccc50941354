//! Wall-clock time, where the platform has any.

pub use self::platform::Stopwatch;

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod platform {
    use std::time::{Duration, Instant};

    pub struct Stopwatch(Instant);

    impl Stopwatch {
        #[inline]
        pub fn start() -> Self {
            Stopwatch(Instant::now())
        }

        #[inline]
        pub fn elapsed(&self) -> Duration {
            self.0.elapsed()
        }
    }
}

/// Bare WebAssembly has no clock, and `Instant::now` panics there. All times are zero.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod platform {
    use std::time::Duration;

    pub struct Stopwatch;

    impl Stopwatch {
        pub fn start() -> Self {
            Stopwatch
        }

        pub fn elapsed(&self) -> Duration {
            Duration::ZERO
        }
    }
}
