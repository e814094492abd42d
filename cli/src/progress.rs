//! The progress of a long job, on the standard error: one line rewritten on a terminal, and a line
//! now and then in a log. A short job shows nothing.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossfft::Progress;

/// A callback for a plan's `on_progress`.
pub fn display() -> impl Fn(Progress) + Send + Sync {
    let display = Mutex::new(Display::new(io::stderr().is_terminal()));
    move |progress| {
        let mut display = display.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = display.update(progress.fraction(), Instant::now()) {
            // The job matters more than the news of it.
            let _ = io::stderr().write_all(text.as_bytes());
        }
    }
}

struct Display {
    on_terminal: bool,
    /// The times of the first report and of the last line.
    times: Option<(Instant, Instant)>,
}

impl Display {
    fn new(on_terminal: bool) -> Self {
        Self { on_terminal, times: None }
    }

    /// What to write, if anything.
    fn update(&mut self, fraction: f64, now: Instant) -> Option<String> {
        let (start, shown) = *self.times.get_or_insert((now, now));
        if fraction >= 1.0 {
            self.times = None;
            return (self.on_terminal && shown > start).then(|| format!("{:40}\r", ""));
        }
        let (interval, end) = if self.on_terminal { (250, '\r') } else { (5000, '\n') };
        (now - shown >= Duration::from_millis(interval)).then(|| {
            self.times = Some((start, now));
            let left = (now - start).as_secs_f64() * (1.0 - fraction) / fraction;
            format!("{:3.0}% done, about {left:.0} s left  {end}", (100.0 * fraction).floor())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(on_terminal: bool, seconds: f64) -> String {
        let (mut display, start) = (Display::new(on_terminal), Instant::now());
        let at = |fraction: f64| start + Duration::from_secs_f64(seconds * fraction);
        [0.0, 0.25, 0.5, 1.0].into_iter().filter_map(|f| display.update(f, at(f))).collect()
    }

    #[test]
    fn only_a_long_job_is_shown() {
        assert_eq!([shown(true, 0.2), shown(false, 8.0)], ["", ""]);
        assert_eq!(shown(false, 12.0), " 50% done, about 6 s left  \n");
        let lines = shown(true, 12.0);
        let lines: Vec<_> = lines.split_terminator('\r').map(str::trim).collect();
        assert_eq!(lines, ["25% done, about 9 s left", "50% done, about 6 s left", ""]);
    }
}
