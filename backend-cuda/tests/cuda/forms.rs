//! A problem for each form that a kernel can take on an H100, and how to tell that it has taken it.

use crossfft_core::{Error, Result};
use crossfft_kernels::tree::{Expr, Program, Statement};
use crossfft_kernels::{Limits, Recipe, candidate, labels};

/// A name, a problem, and what shows that its recipe has the form.
pub type Form = (&'static str, &'static str, &'static [Sign]);

/// What can be seen in a recipe.
#[derive(Clone, Copy, Debug)]
pub enum Sign {
    /// Words of its explanation.
    Says(&'static str),
    /// It has so many kernels.
    Kernels(usize),
    /// A kernel has a parameter whose name starts so.
    Takes(&'static str),
    /// A kernel's source has these words.
    Prints(&'static str),
    /// Some load or store of a kernel's is guarded.
    Guards,
    Workspace,
}

use Sign::{Guards, Kernels, Prints, Says, Takes, Workspace};

impl Sign {
    pub fn is_in(self, recipe: &Recipe) -> bool {
        let mut kernels = recipe.kernels.iter();
        match self {
            Says(words) => recipe.explanation.contains(words),
            Kernels(count) => kernels.len() == count,
            Takes(name) => {
                kernels.flat_map(|k| &k.program.parameters).any(|p| p.name.starts_with(name))
            }
            Prints(words) => kernels.any(|kernel| kernel.source.contains(words)),
            Guards => kernels.any(|kernel| has_guard(&kernel.program)),
            Workspace => recipe.workspace_bytes > 0,
        }
    }
}

fn has_guard(program: &Program) -> bool {
    let mut found = false;
    for outer in program.functions.iter().flat_map(|function| &function.body) {
        outer.walk(&mut |inner| {
            if let Statement::Load { guard, .. } | Statement::Store { guard, .. } = inner {
                found |= *guard != Expr::TRUE;
            }
        });
    }
    found
}

/// The fastest of a problem's recipes that has a form, whether or not it is the fastest of all.
pub fn best_with((name, problem, signs): Form, limits: &Limits) -> Result<Recipe> {
    let problem = problem.parse()?;
    for label in labels(&problem, limits)? {
        let recipe = candidate(&problem, limits, &label)?;
        if let Some(recipe) = recipe.filter(|recipe| signs.iter().all(|sign| sign.is_in(recipe))) {
            return Ok(recipe);
        }
    }
    Err(Error::Unsupported(format!("no candidate of {problem} is a `{name}`, with {signs:?}")))
}

const ONE: Sign = Kernels(1);

/// Kernels whose groups are independent. Each problem gets its form by default.
pub const PLAIN: [Form; 23] = [
    ("power-of-two", "fft:f32:64/1024/1024:1024/1/1", &[ONE, Says("transform of 1024:")]),
    ("mixed-radix", "ifft:f64:64/2310/2310:2310/1/1:ortho", &[ONE, Says("transform of 2310:")]),
    ("small-prime", "fft:f32:999999/17/17:17/1/1", &[ONE, Prints("forward17")]),
    ("rader", "fft:f32:65536/1009/1009:1009/1/1", &[ONE, Says("Rader")]),
    ("bluestein", "fft:f64:65536/167/167:167/1/1", &[ONE, Says("Bluestein")]),
    ("two-launches", "fft:f32:4/16777216/16777216:16777216/1/1", &[Says("\ntransform")]),
    ("long-bluestein", "fft:f32:16/4000037/4000037:4000037/1/1", &[Says("Bluestein"), Workspace]),
    ("two-axes", "fft:f32:65536/1024/1024:32/32/32,32/1/1", &[ONE, Says("32×32")]),
    ("middle-axis", "fft:f64:7/6400/6400,100/1/1:64/100/100", &[ONE, Says("transform of 64:")]),
    ("real", "rfft:f32:65536/4096/2049:4096/1/1", &[ONE, Says("real transform")]),
    ("real-inverse", "irfft:f64:64/20/39:39/1/1", &[ONE, Says("real transform")]),
    ("padded-and-shifted", "fft:f32:64/50/96:96/1/1@i0+50@o48+96", &[ONE, Guards]),
    ("negative-strides", "fft:f32:64/-120/60:60/-2/1", &[ONE, Says("transform of 60:")]),
    ("long-offsets", "fft:f32:64/1073741824/64:64/1/1", &[ONE, Prints("const int64 ")]),
    ("convolution", "conv:f32:64/1024/1024:1024/1/1/1", &[Says("convolution"), Takes("filter")]),
    ("real-convolution", "rconv:f64:64/360/360:360/1/1/1", &[Says("convolution"), Takes("filter")]),
    ("cosine-2", "dct2:f32:64/256/256:256/1/1:ortho", &[ONE, Says("of 256:")]),
    ("cosine-3", "dct3:f64:64/100/100:100/1/1", &[ONE, Says("of 100:")]),
    ("sine-2", "dst2:f32:64/60/60:60/1/1", &[ONE, Says("of 60:")]),
    ("cosine-blocks", "dct2:f32:1048576/64/64:8/8/8,8/1/1", &[ONE, Says("in the same group")]),
    ("window", "rfft:f32:3000/160/201:400/1/1/1:windowed", &[ONE, Takes("weights")]),
    ("split-input", "fft:f32:64/256/256:256/1/1:splitin", &[ONE, Takes("source_imag")]),
    ("split-output", "rfft:f64:64/256/129:256/1/1:splitout", &[ONE, Takes("sink_imag")]),
];

const IN_SEQUENCE: Sign = Says("in one launch,");
const PIPELINED: Sign = Says("in one launch and item by item");

/// Kernels whose groups wait for each other, on packed `f32` arrays that are apart.
pub const FUSED: [Form; 5] = [
    ("image", "fft:f32::512/512/512,512/1/1", &[ONE, IN_SEQUENCE]),
    ("long-prime", "fft:f32::100003/1/1", &[ONE, IN_SEQUENCE, Says("Bluestein"), Workspace]),
    ("image-filter", "conv:f32::512/512/512/512,512/1/1/1", &[ONE, IN_SEQUENCE, Takes("filter")]),
    ("images", "fft:f32:24/524288/524288:512/1024/1024,1024/1/1", &[ONE, PIPELINED]),
    (
        "ring",
        "irfft:f32:96/131584/262144:512/257/512,512/1/1",
        &[ONE, PIPELINED, Workspace, Prints("slot of the ring")],
    ),
];

/// Clusters, each with a label that measuring has stored for it.
pub const CLUSTERS: [(Form, &str); 3] = [
    (
        ("cluster", "fft:f32:256/65536/65536:256/256/256,256/1/1", &[Prints("__cluster_dims__(8")]),
        "256+256:16/8_16_16_16_by_1_lines_on_256_threads_x3",
    ),
    (
        ("real-cluster", "rfft:f64:64/65536/32769:65536/1/1", &[Prints("__cluster_dims__(8")]),
        "65536:16r_16/8_16_16_by_1_lines_on_160_threads_x3",
    ),
    (
        (
            "bluestein-cluster",
            "fft:f32:64/65537/65537:65537/1/1",
            &[Says("Bluestein"), Prints("__cluster_dims__(8")],
        ),
        "65537:32/8_8_16_(32)_16_8_32/8_by_1_lines_on_512_threads_x1",
    ),
];
