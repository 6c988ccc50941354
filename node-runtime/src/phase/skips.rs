//! The names of the phases to skip, and whether each is any phase's.

use std::collections::BTreeSet;

use super::spelling::nearest;
use super::{Phase, PhaseResult, RegisteredPhase, Unit};

#[derive(Default)]
pub struct Skips {
    names: BTreeSet<String>,
    /// The names of the phases that were to run, and of those in pipelines that were.
    met: BTreeSet<String>,
    /// A run has failed, so some phases were never met.
    is_excused: bool,
}

impl Skips {
    pub fn insert(&mut self, name: String) {
        self.names.insert(name);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Notes a phase that is about to run. Returns whether it is to be skipped.
    #[cold]
    pub fn meet<U: Unit + ?Sized>(
        &mut self,
        alias: Option<&str>,
        phase: &(impl Phase<U> + ?Sized),
    ) -> bool {
        let mut note = |name: &str| {
            if !self.met.contains(name) {
                self.met.insert(name.to_owned());
            }
        };
        phase.__each_name_inside(&mut note);
        let mut is_skipped = false;
        for name in alias.into_iter().chain([phase.name()]) {
            note(name);
            is_skipped |= self.names.contains(name);
        }
        is_skipped
    }

    pub fn excuse(&mut self) {
        self.is_excused = true;
    }

    /// Takes in those of another context of the same batch, which may have met other phases.
    pub fn merge(&mut self, mut other: Skips) {
        self.names.append(&mut other.names);
        self.met.append(&mut other.met);
        self.is_excused |= other.is_excused;
    }

    /// Fails if a name is neither that of a phase that was met, nor that of a registered type.
    pub fn check(&self) -> PhaseResult {
        if self.is_excused || self.met.is_empty() {
            return Ok(());
        }
        let is_type = |name| inventory::iter::<RegisteredPhase>().any(|it| it.0.name() == name);
        let Some(name) = self.names.difference(&self.met).find(|it| !is_type(*it)) else {
            return Ok(());
        };
        let known: Vec<_> = self.met.iter().map(String::as_str).collect();
        let advice = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("choose from {}", known.join(", ")),
        };
        let name = name.escape_debug();
        Err(format!("cannot skip `{name}`, as no phase has that name; {advice}").into())
    }
}
