//! Prints the kernels that an H100 gets for a problem. It needs no GPU.
//!
//! ```sh
//! cargo run -p crossfft-kernels --example source -- fft:f32:65536/1009/1009:1009/1/1 [opencl|wgsl]
//! ```

use std::error::Error;

use crossfft_kernels::{Dialect, Limits, recipe};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (problem, dialect) = match &arguments[..] {
        [problem] => (problem, Dialect::Cuda),
        [problem, dialect] if dialect == "opencl" => (problem, Dialect::OpenCl),
        [problem, dialect] if dialect == "wgsl" => (problem, Dialect::Wgsl),
        _ => return Err("usage: source PROBLEM [opencl|wgsl]".into()),
    };
    let recipe = recipe(&problem.parse()?, &Limits::h100(dialect))?;
    for (kernel, pass) in recipe.kernels.iter().zip(recipe.explanation.lines()) {
        println!("// {pass}\n{}", kernel.source);
    }
    Ok(())
}
