//! The times of a run, as a table and a CSV file.

use crate::Result;
use crate::contenders::{COPY, Memory, OURS, rivalries};
use crate::rows::{self, Row};

struct Record {
    row: Row,
    contender: String,
    milliseconds: f64,
    memory: Option<Memory>,
}

#[derive(Default)]
pub struct Results(Vec<Record>);

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x.ln(), n + 1.0));
    (sum / count).exp()
}

impl Results {
    pub fn push(&mut self, row: &Row, contender: &str, milliseconds: f64, memory: Option<Memory>) {
        let (row, contender) = (row.clone(), contender.to_owned());
        self.0.push(Record { row, contender, milliseconds, memory });
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut results = Self::default();
        for line in rows::records(text) {
            let bad = || format!("`{line:.80}` is not kind,precision,shape,batch,contender,ms");
            let [_, _, _, _, contender, time] = line.split(',').collect::<Vec<_>>()[..] else {
                return Err(bad().into());
            };
            let time =
                time.trim().parse().ok().filter(|time: &f64| time.is_normal() && *time > 0.0);
            results.push(&line.parse()?, contender, time.ok_or_else(bad)?, None);
        }
        Ok(results)
    }

    pub fn to_csv(&self) -> String {
        let line = |r: &Record| format!("{},{},{:.9}\n", r.row, r.contender, r.milliseconds);
        "kind,precision,shape,batch,contender,ms\n".to_owned()
            + &self.0.iter().map(line).collect::<String>()
    }

    fn distinct<'a, T: PartialEq + ?Sized>(&'a self, key: fn(&'a Record) -> &'a T) -> Vec<&'a T> {
        let mut keys = Vec::new();
        for key in self.0.iter().map(key) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    pub fn rows(&self) -> Vec<&Row> {
        self.distinct(|record| &record.row)
    }

    pub fn contenders(&self) -> Vec<&str> {
        self.distinct(|record| record.contender.as_str())
    }

    fn find(&self, row: &Row, contender: &str) -> Option<&Record> {
        self.0.iter().find(|record| record.row == *row && record.contender == contender)
    }

    pub fn milliseconds(&self, row: &Row, contender: &str) -> Option<f64> {
        Some(self.find(row, contender)?.milliseconds)
    }

    pub fn memory(&self, row: &Row, contender: &str) -> Option<Memory> {
        self.find(row, contender)?.memory
    }

    /// The time of `contender` over that of `unit`.
    pub fn ratio(&self, row: &Row, contender: &str, unit: &str) -> Option<f64> {
        Some(self.milliseconds(row, contender)? / self.milliseconds(row, unit)?)
    }

    /// The heading of [`line`](Self::line).
    pub fn header(names: &[&str]) -> String {
        let titles =
            columns(names).into_iter().map(|(title, _)| format!("{title:>0$}", width(&title)));
        format!("{:<ROW_WIDTH$}{}", "row", String::from_iter(titles))
    }

    /// Each contender's time, crossfft's over each peer's, and crossfft's workspace.
    pub fn line(&self, row: &Row, names: &[&str]) -> String {
        let cell = |(title, column): (String, Column<'_>)| {
            let text = match column {
                Column::Time(name) => self.milliseconds(row, name).map(|time| {
                    let microseconds = time * 1e3;
                    let decimals = (3.0 - microseconds.log10().floor()).clamp(0.0, 4.0) as usize;
                    format!("{microseconds:.decimals$}")
                }),
                Column::Ratio(name, unit) => self.ratio(row, name, unit).map(|x| format!("{x:.2}")),
                Column::Workspace => {
                    self.memory(row, OURS).map(|memory| (memory.workspace >> 20).to_string())
                }
            };
            format!("{:>1$}", text.as_deref().unwrap_or("-"), width(&title))
        };
        format!("{row:<ROW_WIDTH$}{}", String::from_iter(columns(names).into_iter().map(cell)))
    }
}

const ROW_WIDTH: usize = 32;

enum Column<'a> {
    Time(&'a str),
    /// The first contender's time over the second's.
    Ratio(&'a str, &'a str),
    Workspace,
}

/// The table's columns, with their titles.
fn columns<'a>(names: &[&'a str]) -> Vec<(String, Column<'a>)> {
    let mut columns = Vec::new();
    for &name in names {
        columns.push((format!("{name} µs"), Column::Time(name)));
        if name != COPY && names.contains(&COPY) {
            columns.push(("copies".into(), Column::Ratio(name, COPY)));
        }
    }
    let ratio = |(ours, peer)| (format!("/{peer}"), Column::Ratio(ours, peer));
    columns.extend(rivalries(names).into_iter().map(ratio));
    columns.push(("work MiB".into(), Column::Workspace));
    columns
}

fn width(title: &str) -> usize {
    title.chars().count() + 2
}
