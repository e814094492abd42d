//! What is timed. A contender is one file with a `plan` function, and a line in [`ALL`].

pub mod copy;
#[cfg(feature = "cuda")]
mod cufft;
mod fftw;
mod ipp;
pub mod ours;
mod rust;
#[cfg(feature = "vkfft")]
mod vkfft;

use crate::arrays::{Array, Arrays};
use crate::rows::Row;
use crate::{Result, Setup, graph};

/// A planned row.
pub trait Plan: Send {
    /// Runs the row once, or queues it on the device's own queue.
    fn run(&mut self, arrays: &mut Arrays) -> Result<()>;

    /// Brings the output of a run to the scale of the others', for the check. It is not timed.
    fn rescale(&self, _output: &mut Array) -> Result<()> {
        Ok(())
    }

    /// What the plan needs beside its arrays, if the contender says. The workspace should be
    /// allocated on the first run, as the plans of all rows are held at once.
    fn memory(&self) -> Option<Memory> {
        None
    }

    /// How the plan works, for `--explain`.
    fn explain(&self) -> String {
        String::new()
    }
}

/// In bytes. A peer does not say how large its tables are.
#[derive(Clone, Copy)]
pub struct Memory {
    pub workspace: usize,
    pub tables: usize,
}

/// A plan, or `None` if the contender has no way to run such a row.
pub type Planned = Result<Option<Box<dyn Plan>>>;

#[derive(Clone, Copy)]
pub struct Contender {
    pub name: &'static str,
    /// What the names of the devices that it runs on start with.
    pub devices: &'static str,
    /// For a GPU this is called on several threads at once.
    pub plan: fn(&Setup, &Row) -> Planned,
}

pub const OURS: &str = "crossfft";
/// crossfft with `Effort::Measure`. It is slow to plan, so it runs only when it is named.
pub const MEASURED: &str = "measured";
pub const COPY: &str = "copy";

pub const ALL: &[Contender] = &[
    Contender { name: OURS, devices: "", plan: ours::plan },
    Contender { name: MEASURED, devices: "", plan: ours::plan_measured },
    Contender { name: COPY, devices: "", plan: copy::plan },
    #[cfg(feature = "cuda")]
    Contender { name: "cufft", devices: "cuda", plan: cufft::plan },
    #[cfg(feature = "vkfft")]
    Contender { name: "vkfft", devices: "opencl", plan: vkfft::plan },
    Contender { name: "serial", devices: "cpu", plan: ours::plan_serial },
    Contender { name: "fftw", devices: "cpu", plan: fftw::plan_fftw },
    Contender { name: "ipp", devices: "cpu", plan: ipp::plan },
    Contender { name: "mkl", devices: "cpu", plan: fftw::plan_mkl },
    Contender { name: "rustfft", devices: "cpu", plan: rust::plan_rustfft },
    Contender { name: "ndrustfft", devices: "cpu", plan: rust::plan_ndrustfft },
];

/// Whether a contender, or the replay of one, is crossfft, whose failure fails the run.
pub fn is_ours(name: &str) -> bool {
    [OURS, MEASURED].contains(&name.trim_end_matches(graph::SUFFIX))
}

/// Each peer, and the crossfft that it is compared with: a replay's is a replay.
pub fn rivalries<'a>(names: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    let rival = |&peer: &&'a str| {
        let suffix = if peer.ends_with(graph::SUFFIX) { graph::SUFFIX } else { "" };
        let &ours = names.iter().find(|name| name.strip_prefix(OURS) == Some(suffix))?;
        (peer != ours && peer != COPY).then_some((ours, peer))
    };
    names.iter().filter_map(rival).collect()
}
