//! The conformance suite's smoke tier, on the kernels that an H100 gets.

use crossfft_conformance::{Suite, Tier};
use crossfft_interpreter::Interpreter;
use crossfft_kernels::{Dialect, Limits};

fn passes(dialect: Dialect) {
    Suite::new(&Interpreter::new(Limits::h100(dialect))).tier(Tier::Smoke).assert_passes();
}

#[test]
fn the_cuda_kernels_pass() {
    passes(Dialect::Cuda);
}

#[test]
fn the_opencl_kernels_pass() {
    passes(Dialect::OpenCl);
}
