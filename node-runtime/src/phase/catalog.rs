//! Pipelines given as text.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

use super::spelling::nearest;
use super::{Phase, Pipeline, Unit};
use crate::graph::Graph;

/// The phases that a pipeline given as text can name, as in `--passes gvn,dce`.
///
/// It holds a function that makes each, since most phases need arguments or a type of yours, which
/// the [`registry`](crate::registry) cannot know. Threads may share it.
///
/// ```
/// use node_runtime::{DeadCode, PhaseCatalog, ValueNumbering, prelude::*};
///
/// #[derive(Node)]
/// struct Return;
///
/// let catalog = PhaseCatalog::new()
///     .with("gvn", ValueNumbering::new)
///     .with("dce", || DeadCode::new().keep_all::<Return>());
/// let mut pipeline = catalog.pipeline("Optimize", "gvn,dce")?;
/// Context::new().run(&mut pipeline, &mut Graph::new())?;
///
/// let error = catalog.pipeline("Optimize", "gnv,dce").unwrap_err();
/// assert_eq!(error.suggestion(), Some("gvn"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PhaseCatalog<'a, U: Unit + ?Sized = Graph> {
    makers: BTreeMap<Arc<str>, Maker<'a, U>>,
}

type Maker<'a, U> = Box<dyn Fn() -> Box<dyn Phase<U> + 'a> + Send + Sync + 'a>;

fn is_separator(c: char) -> bool {
    c == ',' || c.is_whitespace()
}

/// Other signs are kept free, for a richer text.
fn may_be_in_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

impl<'a, U: Unit + ?Sized> PhaseCatalog<'a, U> {
    /// An empty catalog.
    pub fn new() -> Self {
        PhaseCatalog {
            makers: BTreeMap::new(),
        }
    }

    /// Registers a phase, or a whole pipeline, in place of any other of that name. Reports
    /// know it by its own [name](Phase::name), and [`Context::skip`](super::Context::skip) by both.
    ///
    /// # Panics
    /// Unless `name` is one or more letters, digits, `-`, `_` and `.`.
    #[must_use]
    #[track_caller]
    pub fn with<P: Phase<U> + 'a>(
        mut self,
        name: impl Into<String>,
        make: impl Fn() -> P + Send + Sync + 'a,
    ) -> Self {
        let name = name.into();
        assert!(
            !name.is_empty() && name.chars().all(may_be_in_name),
            "a name in a catalog is one word of letters, digits, `-`, `_` and `.`, \
             and {name:?} is not"
        );
        self.makers
            .insert(name.into(), Box::new(move || Box::new(make())));
        self
    }

    /// A catalog with the same phases, which may take further ones that live less long.
    #[cfg(feature = "ssa")]
    pub(crate) fn borrowed(&self) -> PhaseCatalog<'_, U> {
        let mut borrowed = PhaseCatalog::new();
        for (name, make) in &self.makers {
            borrowed
                .makers
                .insert(name.clone(), Box::new(move || make()));
        }
        borrowed
    }

    /// The registered names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.makers.keys().map(Arc::as_ref)
    }

    /// A pipeline called `name`, with a new phase for each name in `text`. Commas or white space
    /// part the names, and a text with none gives an empty pipeline.
    ///
    /// # Errors
    /// The first name that is not registered.
    pub fn pipeline(
        &self,
        name: impl Into<String>,
        text: &str,
    ) -> Result<Pipeline<'a, U>, PipelineError> {
        let mut pipeline = Pipeline::new(name);
        for word in text.split(is_separator).filter(|word| !word.is_empty()) {
            let Some((alias, make)) = self.makers.get_key_value(word) else {
                return Err(PipelineError {
                    name: word.to_owned(),
                    suggestion: nearest(word, self.names()).map(str::to_owned),
                    known: self.names().map(str::to_owned).collect(),
                });
            };
            pipeline.push(Some(alias.clone()), make());
        }
        Ok(pipeline)
    }
}

impl<U: Unit + ?Sized> Default for PhaseCatalog<'_, U> {
    fn default() -> Self {
        Self::new()
    }
}

impl<U: Unit + ?Sized> fmt::Debug for PhaseCatalog<'_, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}

/// A text is no pipeline of the [`PhaseCatalog`]. For a phase that it lacks, the message suggests
/// the nearest name, or lists them all if none is near.
#[derive(Clone, PartialEq, Eq)]
pub struct PipelineError {
    name: String,
    suggestion: Option<String>,
    known: Vec<String>,
}

impl PipelineError {
    /// The name that is not registered, as it was written, if that is the cause.
    pub fn unknown_name(&self) -> Option<&str> {
        Some(&self.name)
    }

    /// The registered name that it is most likely a slip for.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no phase is named `{}`; ", self.name.escape_debug())?;
        match &self.suggestion {
            Some(suggestion) => write!(f, "did you mean `{suggestion}`?"),
            None if self.known.is_empty() => write!(f, "none is registered"),
            None => write!(f, "choose from {}", self.known.join(", ")),
        }
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl Error for PipelineError {}
