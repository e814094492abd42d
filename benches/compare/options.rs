//! The command line.

use std::env;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// Times crossfft and its peers in turn, in one run, with every output checked.
#[derive(Clone, Parser)]
#[command(name = "compare")]
pub struct Options {
    /// Keep only the rows whose `kind,precision,shape,batch` contains one of these
    pub filter: Vec<String>,
    /// Such as cpu, cuda:0, opencl:1 or wgpu:0. `wgpu:0@32` holds a group to 32 KiB of memory
    /// [default: the best]
    #[arg(long)]
    pub device: Option<String>,
    /// Also time crossfft on this device, as a peer. May be repeated
    #[arg(long, value_name = "DEVICE")]
    pub beside: Vec<String>,
    /// A CSV file, one row such as c2c,f32,1024,256, or a set: gpu, gpu-everyday, gpu-signal, cpu,
    /// cpu-everyday, small, large, inverse, axis, split, signal, drawn, drawn-gpu-everyday or
    /// drawn-cpu-everyday. May be repeated [default: gpu or cpu]
    #[arg(long)]
    pub rows: Vec<String>,
    /// Names joined by commas [default: all that run on the device, but for `measured`]
    #[arg(long, value_delimiter = ',')]
    pub contenders: Vec<String>,
    /// What to measure
    #[arg(long, value_enum, default_value_t = Measure::Rows)]
    pub measure: Measure,
    /// crossfft's engine
    #[arg(long, value_enum, default_value_t = Engine::Auto)]
    pub engine: Engine,
    /// Let crossfft time its candidates when it plans
    #[arg(long)]
    pub tune: bool,
    /// Also time each contender's calls replayed in a CUDA graph
    #[arg(long)]
    pub graph: bool,
    /// How often each contender has its turn
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    pub rounds: u16,
    /// The threads of every contender on the CPU
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: u16,
    /// The instruction set of crossfft's kernels on the CPU, such as avx2 [default: the fastest]
    #[arg(long)]
    pub instruction_set: Option<String>,
    /// About how long FFTW may measure for each row [default: as long as it likes]
    #[arg(long, value_name = "SECONDS")]
    pub fftw_time_limit: Option<f64>,
    /// The seeds of the drawn rows, joined by commas; each gives 40 rows [default: fresh ones]
    #[arg(long, value_delimiter = ',')]
    pub seed: Vec<u64>,
    /// How many fresh seeds to take
    #[arg(long, default_value_t = 1, conflicts_with = "seed")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub draws: u16,
    /// Print how each plan works
    #[arg(long)]
    pub explain: bool,
    /// Write `kind,precision,shape,batch,contender,ms` here
    #[arg(long, short)]
    pub output: Option<PathBuf>,
    /// Time nothing, and take the results from this file
    #[arg(long)]
    pub results: Option<PathBuf>,
    /// Draw the results in this SVG file
    #[arg(long)]
    pub chart: Option<PathBuf>,
    /// The chart's title
    #[arg(long)]
    pub title: Option<String>,
    /// The folder of FFTW's libraries [default: where the loader finds them]
    #[arg(long, value_name = "FOLDER")]
    pub fftw: Option<PathBuf>,
    /// The folder of Intel IPP's libraries [default: where the loader finds them]
    #[arg(long, value_name = "FOLDER")]
    pub ipp: Option<PathBuf>,
    /// The path of libmkl_rt, if the loader does not find it
    #[arg(long)]
    pub mkl: Option<PathBuf>,
    /// The folder of FFTW's wisdom [default: crossfft-bench in the user's cache]
    #[arg(long)]
    wisdom: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    pub fn wisdom_folder(&self) -> PathBuf {
        let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
        self.wisdom
            .clone()
            .unwrap_or_else(|| cache.unwrap_or_else(env::temp_dir).join("crossfft-bench"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Measure {
    /// The time of each row, and its workspace
    Rows,
    /// The host's time for each call of one small transform
    Call,
    /// A warm transform of 16 points through a plan, a cache of plans and `fft()`
    Cached,
    /// Planning and the first run at lengths that are new to the process, beside rustfft
    NewLengths,
    /// How time and memory grow at ten times the size
    Growth,
    /// Host data through a GPU, against plain transfers
    Host,
    /// Planning, alone and through the first run, with a cold cache and a warm one
    Planning,
    /// One of the two processes that `planning` starts.
    #[value(hide = true)]
    FirstRuns,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Engine {
    Auto,
    Generated,
    Vendor,
}

impl From<Engine> for crossfft::Engine {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Auto => Self::Auto,
            Engine::Generated => Self::Generated,
            Engine::Vendor => Self::Vendor,
        }
    }
}
