//! Times a body, checks its checksum, and prints a row. The peers use this file too.

use std::hint::black_box;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOCATOR: alloc_count::AllocCounter = alloc_count::AllocCounter(std::alloc::System);

/// A row is repeated until it has had both of these, or `MAX_TIME`. Set-up counts as time.
const MIN_RUNS: usize = 8;
const MIN_TIME: Duration = Duration::from_millis(300);
const MAX_TIME: Duration = Duration::from_secs(5);

/// The variable that glibc reads when a process starts.
const TUNABLES: &str = "GLIBC_TUNABLES";
/// Keeps freed memory, so that later runs meet no page faults, as on Java's pre-touched heap.
/// It also keeps `memcpy` from `rep movsb`, whose speed on AMD's Zen 3 varies fivefold with where
/// the two buffers happen to lie.
const SETTINGS: &str = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736:\
                        glibc.cpu.x86_rep_movsb_threshold=68719476736";

/// Runs `body` with warm memory, in a new process if this one was not started so.
pub fn with_warm_memory(body: impl FnOnce()) -> ExitCode {
    if std::env::var(TUNABLES).is_ok_and(|value| value == SETTINGS) {
        body();
        return ExitCode::SUCCESS;
    }
    let status = this_program()
        .args(std::env::args().skip(1))
        .env(TUNABLES, SETTINGS)
        .status()
        .expect("a new process");
    if status.success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Starts this program again, with the allocator's defaults.
pub fn this_program() -> Command {
    let mut command = Command::new(std::env::current_exe().expect("this program's path"));
    command.env_remove(TUNABLES);
    command
}

/// The generator of workloads.md.
pub struct Random(u64);

impl Random {
    const MULTIPLIER: u64 = 6364136223846793005;
    const INCREMENT: u64 = 1442695040888963407;

    pub fn new() -> Self {
        Random(1)
    }

    #[inline]
    pub fn next(&mut self) -> u64 {
        let product = self.0.wrapping_mul(Self::MULTIPLIER);
        self.0 = product.wrapping_add(Self::INCREMENT);
        self.0 >> 33
    }

    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() as u32 % limit as u32) as usize
    }

    /// One of the 64 indices before this one.
    #[inline]
    pub fn near(&mut self, index: usize) -> usize {
        index - 1 - (self.next() & 63) as usize
    }
}

/// Adds a value to a checksum.
#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    hash.wrapping_mul(31).wrapping_add(value)
}

/// Chooses the rows to run.
pub struct Bench {
    /// A row runs if its name contains one of these, or if there are none.
    pub words: Vec<String>,
}

impl Bench {
    pub fn wants(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.iter().any(|word| name.contains(word))
    }

    /// Starts to describe the row of this name for the size `n`.
    pub fn row(&self, name: impl Into<String>, n: usize) -> Row<'_> {
        Row {
            bench: self,
            names: vec![name.into()],
            n,
            operations: n,
        }
    }
}

#[must_use = "nothing runs before `time`, `query` or `bytes`"]
pub struct Row<'a> {
    bench: &'a Bench,
    names: Vec<String>,
    n: usize,
    /// What the figure is divided by.
    operations: usize,
}

impl Row<'_> {
    /// Gives the figure for each of so many operations, where that is not `n`.
    pub fn per(mut self, operations: usize) -> Self {
        self.operations = operations;
        self
    }

    /// Prints the figure under this name too, where Java has two ways to do the work.
    pub fn also(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// Prints the best time of `body`. Each run has a new state, which is freed off the clock.
    pub fn time<S>(
        self,
        mut set_up: impl FnMut() -> S,
        mut body: impl FnMut(&mut S),
        checksum: impl Fn(&S) -> u64,
    ) {
        if !self.is_wanted() {
            return;
        }
        let _uncounted = alloc_count::IgnoreGuard::new();
        let start = Instant::now();
        let mut best = Duration::MAX;
        let mut first_checksum = 0;
        for runs in 1.. {
            let mut state = black_box(set_up());
            let clock = Instant::now();
            body(&mut state);
            black_box(&mut state);
            best = best.min(clock.elapsed());

            if runs == 1 {
                first_checksum = checksum(&state);
            }
            let spent = start.elapsed();
            if (runs >= MIN_RUNS && spent > MIN_TIME) || spent > MAX_TIME {
                break;
            }
        }
        self.print(best.as_nanos() as f64, first_checksum);
    }

    /// Times a body that needs no state, and whose result is its checksum.
    pub fn query(self, body: impl Fn() -> u64) {
        self.time(|| 0, |result| *result = body(), |&result| result);
    }

    /// Prints the growth of the live heap during `body`, spare capacity included.
    pub fn bytes<S>(self, mut state: S, body: impl FnOnce(&mut S), checksum: impl Fn(&S) -> u64) {
        if !self.is_wanted() {
            return;
        }
        let before = alloc_count::AllocSnapshot::now();
        body(&mut state);
        let growth = before.elapsed().net_bytes();
        self.print(growth as f64, checksum(&state));
    }

    fn is_wanted(&self) -> bool {
        self.names.iter().any(|name| self.bench.wants(name))
    }

    fn print(&self, total: f64, checksum: u64) {
        for name in &self.names {
            print_row(name, self.n, total / self.operations as f64, checksum);
        }
    }
}

/// Panics if expected.tsv has another checksum for this row.
pub fn print_row(name: &str, n: usize, figure: f64, checksum: u64) {
    let key = format!("{name}\t{n}\t");
    let checksum = format!("{checksum:016x}");
    println!("{key}{figure:.2}\t{checksum}");
    let mut lines = include_str!("../expected.tsv").lines();
    if let Some(expected) = lines.find_map(|line| line.strip_prefix(&key)) {
        assert_eq!(checksum, expected, "the checksum of {name} is wrong");
    }
}
