//! The text form of winners: a header, then `DEVICE`, `ENGINE`, `PROBLEM` and `LABEL` between tabs.
//!
//! Fields are not interpreted here, so what another release wrote is kept even if this one has no
//! use for it. New devices, engines, problems and labels therefore need no new version; a release
//! that needs other fields takes a new number, and still reads this one.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

const MAGIC: &str = "crossfft tuning ";
pub(super) const VERSION: &str = "1";

/// The device's model, the engine asked for, and the problem.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key([String; 3]);

impl Key {
    /// The key of these three, with any control characters made spaces.
    pub fn new(device: &str, engine: &str, problem: &str) -> Self {
        Self(
            [device, engine, problem]
                .map(|field| field.replace(char::is_control, " ").trim().into()),
        )
    }
}

/// The labels under each key, the newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Winners(BTreeMap<Key, Vec<String>>);

impl Winners {
    pub fn len(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn labels(&self, key: &Key) -> &[String] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn insert(&mut self, key: Key, label: String) {
        let labels = self.0.entry(key).or_default();
        labels.retain(|known| *known != label);
        labels.insert(0, label);
    }

    /// Adds `newer`, ahead of what is here.
    pub fn merge(&mut self, newer: &Self) {
        newer.lines().for_each(|(key, label)| self.insert(key.clone(), label.clone()));
    }

    /// Under each key, the oldest first.
    fn lines(&self) -> impl Iterator<Item = (&Key, &String)> {
        self.0.iter().flat_map(|(key, labels)| labels.iter().rev().map(move |label| (key, label)))
    }

    /// The sound lines of a file, and what is wrong with the first of the others.
    pub fn salvage(text: &str) -> (Self, Option<String>) {
        let (mut winners, mut fault) = (Self::default(), None);
        // Some editors start a file with a byte order mark.
        let mut lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        match lines.next().and_then(|(header, _)| header.strip_prefix(MAGIC)).map(str::trim) {
            Some(VERSION) => {}
            Some(other) => {
                let why = format!("it is a tuning file of version {other:.20}, not {VERSION}");
                return (winners, Some(why));
            }
            None => return (winners, Some(format!("it does not start with `{MAGIC}{VERSION}`"))),
        }
        let lines = lines.map(|(line, number)| (line.trim(), number));
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            match line.split('\t').collect::<Vec<_>>()[..] {
                [device, engine, problem, label] => {
                    winners.insert(Key::new(device, engine, problem), label.into());
                }
                ref fields => {
                    let count = fields.len();
                    fault.get_or_insert(format!(
                        "line {number} has {count} fields between tabs, not 4"
                    ));
                }
            }
        }
        (winners, fault)
    }
}

impl FromStr for Winners {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (winners, fault) = Self::salvage(text);
        fault.map_or(Ok(winners), Err)
    }
}

impl fmt::Display for Winners {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC}{VERSION}")?;
        self.lines().try_for_each(|(key, label)| writeln!(f, "{}\t{label}", key.0.join("\t")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every later release must still read this, so the file is never changed.
    const VERSION_1: &str = include_str!("version-1.txt");

    #[test]
    fn version_1_is_read_and_written_back_with_nothing_lost() {
        let winners: Winners = VERSION_1.parse().unwrap();
        let key = Key::new("cuda Example GPU", "auto", "fft:f32:64/1024/1024:1024/1/1");
        assert_eq!(winners.labels(&key), ["from-a-later-release", "vendor"]);
        assert_eq!(winners.len(), 10);
        let kept = VERSION_1.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert!(winners.to_string().lines().eq(kept));
        assert_eq!(format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")).parse(), Ok(winners));
    }

    /// A winner is found by its problem's text, so that text is part of the format.
    #[test]
    fn the_problems_of_version_1_are_still_written_the_same_way() {
        let Winners(winners) = VERSION_1.parse().unwrap();
        let texts = winners.keys().map(|Key([.., problem])| problem);
        for text in texts.filter(|text| !text.starts_with("some-later-kind")) {
            assert_eq!(text.parse::<crate::problem::Problem>().unwrap().to_string(), *text);
        }
    }

    #[test]
    fn an_indented_comment_is_a_comment() {
        let text = "crossfft tuning 1\n  # a note\n\t# cpu\tauto\tp\tvendor\n";
        assert_eq!(text.parse(), Ok(Winners::default()));
    }

    #[test]
    fn faults_are_named() {
        let fault = |text: &str| text.parse::<Winners>().unwrap_err();
        assert!(fault("").contains("does not start"));
        assert!(fault("crossfft tuning 2\n").contains("version 2"));
        assert!(fault("crossfft tuning 1\n\na\tb\n").contains("line 3 has 2 fields"));
    }

    #[test]
    fn a_device_name_cannot_break_a_line() {
        let mut winners = Winners::default();
        winners.insert(Key::new("opencl odd\tname\n ", "auto", "p"), "vendor".into());
        assert_eq!(winners.to_string().parse(), Ok(winners));
    }
}
