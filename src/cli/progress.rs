//! Shows how far a run is: a bar on a terminal, else a plain line now and then.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::say;
use crate::dag::Progress;

/// Plain lines come ever less often, so that a long run leaves a short log.
const MAX_PAUSE: Duration = Duration::from_secs(60);

pub struct Display {
    bar: ProgressBar,
    started: Instant,
    next_line: Duration,
}

impl Display {
    /// Logs would tear a bar apart, so a `verbose` run gets plain lines.
    pub fn new(verbose: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {msg}").expect("a valid template");
        let bar = if verbose { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self { bar: bar.with_style(style), started: Instant::now(), next_line: Duration::ZERO }
    }

    pub fn show(&mut self, progress: Progress) {
        let Progress { done, total, weight_done, weight_total } = progress;
        self.bar.set_length(weight_total);
        self.bar.set_position(weight_done);
        let mut message = format!("{done} of {total} fits");
        // Small fits carry more overhead than their weight says, so wait for a share of the work.
        if weight_done >= weight_total / 50 && weight_done > 0 {
            let left = HumanDuration(self.bar.eta().max(Duration::from_secs(1)));
            message += &format!(", about {left} left");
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
