//! Shows a run's events. Progress is a bar on a terminal, else a plain line now and then.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::say;
use crate::{dag::Progress, run::Event};

/// Plain lines come ever less often, so that a long run leaves a short log.
const MAX_PAUSE: Duration = Duration::from_secs(60);

pub struct Display {
    bar: ProgressBar,
    started: Instant,
    next_line: Duration,
    /// Text that follows the count of fits.
    pub note: String,
}

pub fn listener() -> impl FnMut(Event) {
    let mut display = None;
    move |event| match event {
        Event::Notice(notice) => say(&format!("note: {notice}")),
        Event::Download(path) => say(&format!("downloading {}", path.display())),
        Event::Progress(now) => display.get_or_insert_with(Display::new).show(now),
        Event::Fitted(_) => display = None,
    }
}

impl Display {
    pub fn new() -> Self {
        // Logs would tear a bar apart, so a verbose run gets plain lines.
        let verbose = tracing::enabled!(tracing::Level::INFO);
        let style = ProgressStyle::with_template("{bar:30} {msg}").expect("a valid template");
        let bar = if verbose { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self {
            bar: bar.with_style(style),
            started: Instant::now(),
            next_line: Duration::ZERO,
            note: String::new(),
        }
    }

    pub fn show(&mut self, progress: Progress) {
        let Progress { done, total, left } = progress;
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        let mut message = format!("{done} of {total} fits{}", self.note);
        if left.time >= Duration::from_secs(1) {
            let how = if left.is_partial { "over" } else { "about" };
            message += &format!(", {how} {} left", HumanDuration(left.time));
        }
        let elapsed = self.started.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_message(message);
        } else if elapsed >= self.next_line {
            say(&message);
            self.next_line = elapsed + (2 * elapsed).min(MAX_PAUSE);
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
