//! Bad input, told so that the user can mend it: the place, the cause and the remedy.

use std::{fmt, io, ops::Range, path::Path, sync::Arc};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The result of anything that reads or writes the user's files.
pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why something can't be done, and the remedy. Whoever knows the place makes a [`Problem`] of it.
pub type Refusal = [String; 2];

/// A text that the user wrote: a spec, a descriptor or a command-line argument.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A stretch of a [`Source`].
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    pub fn refuse(&self, [cause, remedy]: Refusal) -> Problem {
        self.problem(cause, remedy)
    }

    /// The words as the user wrote them.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    pub fn problem(&self, cause: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem::new(cause, remedy).at(self)
    }
}

/// Bad input. It is displayed with its place, its cause and a remedy.
pub struct Problem {
    cause: String,
    remedy: String,
    place: Option<Place>,
}

impl Problem {
    pub(crate) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), place: None }
    }

    /// The operating system refused to `act` on `path`.
    pub(crate) fn io(act: &str, path: &Path, error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull => "free some space and run again",
            _ => "check the path and its permissions",
        };
        Self::new(format!("cannot {act} {}: {error}", path.display()), remedy)
    }

    /// Points at `place`, unless the problem has a place already.
    pub(crate) fn at(mut self, place: &Place) -> Self {
        self.place.get_or_insert_with(|| place.clone());
        self
    }

    /// Adds to the remedy.
    pub(crate) fn with_hint(self, hint: &str) -> Self {
        Self { remedy: format!("{}; {hint}", self.remedy), ..self }
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let title = Level::ERROR.primary_title(&self.cause);
        let group = match &self.place {
            Some(Place { source, span }) => title.element(
                Snippet::source(&source.text)
                    .path(&source.name)
                    .annotation(AnnotationKind::Primary.span(span.clone()).label(&self.remedy)),
            ),
            None => title.element(Level::HELP.message(&self.remedy)),
        };
        renderer.render(&[group])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// As it is displayed, since that is what `unwrap` and a `main` that returns it show.
impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Problem {}

/// The remedy for a `word` that is none of `known`: the likely meant one, or else all of them.
pub fn suggest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&word.to_lowercase(), &name.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(closest) if likeness(closest) > 0.85 => format!("did you mean `{closest}`?"),
        Some(_) => format!("choose from {}", listed(&known)),
        None => "there is none to choose from".into(),
    }
}

/// "`a`, `b`, `c`", cut short where there are very many.
pub fn listed<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 16;
    let quoted: Vec<_> = names.iter().take(SHOWN).map(|s| format!("`{}`", s.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => quoted.join(", "),
        more => format!("{} and {more} more", quoted.join(", ")),
    }
}

/// What users call `value`, which must be among the `named` ones.
pub fn name_of<'a, T: PartialEq>(named: &[(&'a str, T)], value: T) -> &'a str {
    named.iter().find(|(_, other)| *other == value).expect("each option has a name").0
}

/// "1 fit", "2 fits".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
