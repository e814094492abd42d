//! The rows to time: `kind,precision,shape,batch`, each an out-of-place problem on packed arrays.

pub mod drawn;

use std::fmt;
use std::str::FromStr;

use crossfft::Precision;
use crossfft::problem::{self, Dim, Domain, Op, Pointwise, Problem, Scaling, TrigType};

use crate::Result;

/// What a row computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    C2c,
    R2c,
    /// The normalised inverse of `C2c`.
    InverseC2c,
    /// The normalised inverse of `R2c`.
    C2r,
    /// `C2c` from split data to split data.
    Split,
    /// `C2c` along the first dimension of the shape alone.
    Middle,
    Dct2,
    /// Circular convolution, unscaled, with one filter for the batch.
    Convolve,
    RealConvolve,
    /// Windowed real frames of one signal. The shape is the frame's length and the hop.
    Stft,
    Interleave,
    Deinterleave,
}

const KINDS: [(&str, Kind); 12] = [
    ("c2c", Kind::C2c),
    ("r2c", Kind::R2c),
    ("ic2c", Kind::InverseC2c),
    ("c2r", Kind::C2r),
    ("split", Kind::Split),
    ("middle", Kind::Middle),
    ("dct2", Kind::Dct2),
    ("conv", Kind::Convolve),
    ("rconv", Kind::RealConvolve),
    ("stft", Kind::Stft),
    ("interleave", Kind::Interleave),
    ("deinterleave", Kind::Deinterleave),
];

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|entry| entry.1 == self).map_or("?", |entry| entry.0)
    }

    /// The kind whose time this one's is judged against.
    pub fn plain(self) -> Option<Self> {
        match self {
            Self::InverseC2c | Self::Split => Some(Self::C2c),
            Self::C2r => Some(Self::R2c),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub kind: Kind,
    pub precision: Precision,
    pub shape: Vec<usize>,
    pub batch: usize,
    pub problem: Problem,
}

impl Row {
    pub fn new(kind: Kind, precision: Precision, shape: &[usize], batch: usize) -> Result<Self> {
        let size = shape.iter().try_fold(batch, |size, &len| size.checked_mul(len));
        if !size.is_some_and(|size| (1..1 << 48).contains(&size)) {
            return Err(format!("{batch} arrays of {shape:?} are empty or too large").into());
        }
        let problem = problem(kind, precision, shape, batch)?;
        Ok(Self { kind, precision, shape: shape.to_vec(), batch, problem })
    }

    pub fn with_kind(&self, kind: Kind) -> Result<Self> {
        Self::new(kind, self.precision, &self.shape, self.batch)
    }

    pub fn shape_name(&self) -> String {
        self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
    }

    /// The real numbers in the input and in the output. Split data is two halves of those.
    pub fn numbers(&self) -> (usize, usize) {
        let (problem, kind) = (&self.problem, self.problem.kind());
        (
            problem.input_reach().len() * kind.input_domain().parts(),
            problem.output_reach().len() * kind.output_domain().parts(),
        )
    }
}

fn problem(kind: Kind, precision: Precision, shape: &[usize], batch: usize) -> Result<Problem> {
    let copy = Pointwise::new(Op::Copy, Domain::Complex, Domain::Complex);
    let operation = match kind {
        Kind::C2c | Kind::Split | Kind::Middle => problem::Kind::Forward,
        Kind::R2c | Kind::Stft => problem::Kind::RealForward,
        Kind::InverseC2c => problem::Kind::Inverse,
        Kind::C2r => problem::Kind::RealInverse,
        Kind::Dct2 => problem::Kind::Dct(TrigType::II),
        Kind::Convolve => problem::Kind::Convolve,
        Kind::RealConvolve => problem::Kind::RealConvolve,
        Kind::Interleave | Kind::Deinterleave => problem::Kind::Pointwise(copy),
    };
    let (shape, hop) = match (kind, shape) {
        (Kind::Stft, [_, hop]) => (&shape[..1], Some(*hop as isize)),
        (Kind::Stft, _) => return Err("the shape of an stft row is FRAMExHOP".into()),
        _ => (shape, None),
    };
    let (mut dims, mut strides) = (Vec::new(), [1; 3]);
    for (index, &len) in shape.iter().enumerate().rev() {
        dims.insert(0, Dim::new(len, strides[0], strides[1]).with_factor_stride(strides[2]));
        let last = index + 1 == shape.len();
        let (input, output) = operation.periods(len, last);
        let factor = if last && kind == Kind::RealConvolve { len / 2 + 1 } else { len };
        strides =
            std::array::from_fn(|side| strides[side] * [input, output, factor][side] as isize);
    }
    let axes = match kind {
        Kind::Middle => 1,
        Kind::Interleave | Kind::Deinterleave => 0,
        _ => shape.len(),
    };
    let mut items = dims.split_off(axes);
    items.push(Dim::new(batch, hop.unwrap_or(strides[0]), strides[1]));
    let inverse = matches!(kind, Kind::InverseC2c | Kind::C2r);
    Ok(Problem::builder(operation, precision)
        .batch(items)
        .axes(dims)
        .scaling(if inverse { Scaling::Full } else { Scaling::None })
        .split_input(matches!(kind, Kind::Split | Kind::Interleave))
        .split_output(matches!(kind, Kind::Split | Kind::Deinterleave))
        .windowed(kind == Kind::Stft)
        .build()?)
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, shape) = (self.kind.name(), self.shape_name());
        f.pad(&format!("{kind},{},{shape},{}", self.precision, self.batch))
    }
}

/// Reads the first four fields of a line.
impl FromStr for Row {
    type Err = crate::Error;

    fn from_str(line: &str) -> Result<Self> {
        let bad = || format!("`{line:.80}` does not start with kind,precision,shape,batch");
        let [kind, precision, shape, batch, ..] = line.split(',').collect::<Vec<_>>()[..] else {
            return Err(bad().into());
        };
        let kind = KINDS.iter().find(|entry| entry.0 == kind).ok_or_else(bad)?.1;
        let precisions = [Precision::Single, Precision::Double];
        let precision =
            precisions.into_iter().find(|p| p.to_string() == precision).ok_or_else(bad)?;
        let shape: Option<Vec<usize>> = shape.split('x').map(|len| len.parse().ok()).collect();
        Self::new(
            kind,
            precision,
            &shape.ok_or_else(bad)?,
            batch.trim().parse().map_err(|_| bad())?,
        )
    }
}

/// The lines of a CSV file, less its header.
pub fn records(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("kind,"))
}

/// The rows that one `--rows` gives; for drawn rows, with one seed.
pub struct Set {
    pub name: String,
    pub rows: Vec<Row>,
}

/// The set of this name, or one for each seed if its rows are drawn.
pub fn sets(name: &str, seeds: &[u64]) -> Result<Vec<Set>> {
    let draw: drawn::Draw = match name {
        "drawn" => drawn::large_batch,
        "drawn-gpu-everyday" => drawn::gpu_everyday,
        "drawn-cpu-everyday" => drawn::cpu_everyday,
        _ => return Ok(vec![Set { name: name.into(), rows: load(name)? }]),
    };
    let name =
        format!("{name} --seed {}", Vec::from_iter(seeds.iter().map(u64::to_string)).join(","));
    println!("--rows {name}");
    seeds
        .iter()
        .map(|&seed| Ok(Set { name: name.clone(), rows: drawn::rows(draw, seed)? }))
        .collect()
}

/// The rows of a fixed set or of a file, or the one row that `name` spells out.
pub fn load(name: &str) -> Result<Vec<Row>> {
    let parse = |text: &str| records(text).map(str::parse).collect::<Result<Vec<Row>>>();
    match name {
        "gpu" => parse(include_str!("gpu.csv")),
        "gpu-everyday" => parse(include_str!("gpu-everyday.csv")),
        "gpu-signal" => parse(include_str!("gpu-signal.csv")),
        "cpu" => parse(include_str!("cpu.csv")),
        "cpu-everyday" => parse(include_str!("cpu-everyday.csv")),
        "small" => parse(include_str!("small.csv")),
        "large" => {
            let large = |row: &Row| row.problem.points() >= 1 << 20;
            Ok(load("cpu")?.into_iter().filter(large).collect())
        }
        "axis" => parse(include_str!("axis.csv")),
        "split" => parse(include_str!("split.csv")),
        "signal" => parse(include_str!("signal.csv")),
        "inverse" => {
            let pair = |row: Row| {
                let inverse = if row.kind == Kind::R2c { Kind::C2r } else { Kind::InverseC2c };
                let inverse = row.with_kind(inverse);
                [Ok(row), inverse]
            };
            load("gpu")?.into_iter().step_by(5).flat_map(pair).collect()
        }
        row if row.contains(',') => parse(row),
        path => parse(&std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?),
    }
}
