//! Times a body, checks its checksum, and prints a row.

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

/// Makes glibc keep freed memory, so that later runs meet no page faults, as on Java's pre-touched heap.
const WARM: (&str, &str) = (
    "GLIBC_TUNABLES",
    "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736",
);

/// Runs `body` with warm memory, in a new process if this one was not started so.
pub fn with_warm_memory(body: impl FnOnce()) -> ExitCode {
    if std::env::var(WARM.0).is_ok_and(|value| value == WARM.1) {
        body();
        return ExitCode::SUCCESS;
    }
    let status = this_program()
        .args(std::env::args().skip(1))
        .env(WARM.0, WARM.1)
        .status()
        .expect("a new process");
    if status.success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

pub fn this_program() -> Command {
    let mut command = Command::new(std::env::current_exe().expect("this program's path"));
    command.env_remove(WARM.0);
    command
}

/// The generator of workloads.md.
pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Random(1)
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        self.0 >> 33
    }

    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() as u32 % limit as u32) as usize
    }

    #[inline]
    pub fn near(&mut self, index: usize) -> usize {
        index - 1 - (self.next() & 63) as usize
    }
}

#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    hash.wrapping_mul(31).wrapping_add(value)
}

/// Runs the rows whose names contain one of its words, or all if it has none.
pub struct Bench(pub Vec<String>);

impl Bench {
    pub fn wants(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|word| name.contains(word))
    }

    /// Prints the best time for each of `ops` operations. `names` may be several, for one measurement.
    pub fn row<S>(
        &self,
        names: &str,
        (n, ops): (usize, usize),
        mut set_up: impl FnMut() -> S,
        mut body: impl FnMut(&mut S),
        checksum: impl Fn(&S) -> u64,
    ) {
        if !self.wants(names) {
            return;
        }
        let _uncounted = alloc_count::IgnoreGuard::new();
        let (start, mut best, mut sum) = (Instant::now(), Duration::MAX, 0);
        for run in 0.. {
            let mut state = std::hint::black_box(set_up());
            let clock = Instant::now();
            body(&mut state);
            std::hint::black_box(&mut state);
            best = best.min(clock.elapsed());
            sum = if run == 0 { checksum(&state) } else { sum };
            let seconds = start.elapsed().as_secs_f64();
            if (run >= 7 && seconds > 0.3) || seconds > 5.0 {
                break;
            }
        }
        names
            .split(' ')
            .for_each(|name| print_row(name, n, best.as_nanos() as f64 / ops as f64, sum));
    }

    /// A row that only reads, and whose result is its checksum.
    pub fn query(&self, names: &str, sizes: (usize, usize), body: impl Fn() -> u64) {
        self.row(names, sizes, || 0, |sum| *sum = body(), |&sum| sum);
    }

    /// Prints the growth of the live heap, spare capacity included.
    pub fn bytes<S>(
        &self,
        name: &str,
        n: usize,
        mut state: S,
        body: impl FnOnce(&mut S),
        checksum: impl Fn(&S) -> u64,
    ) {
        if self.wants(name) {
            let before = alloc_count::AllocSnapshot::now();
            body(&mut state);
            print_row(
                name,
                n,
                before.elapsed().net_bytes() as f64 / n as f64,
                checksum(&state),
            );
        }
    }
}

/// Panics if expected.tsv has another checksum for this row.
pub fn print_row(name: &str, n: usize, figure: f64, checksum: u64) {
    let (key, checksum) = (format!("{name}\t{n}\t"), format!("{checksum:016x}"));
    println!("{key}{figure:.2}\t{checksum}");
    let expected = include_str!("../expected.tsv")
        .lines()
        .find_map(|line| line.strip_prefix(&key));
    assert!(
        expected.is_none_or(|expected| expected == checksum),
        "{name} should have the checksum {expected:?}"
    );
}
