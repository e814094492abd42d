//! The conformance suite's smaller cases, on the kernels that an H100 gets.

use crossfft_conformance::{Outcome, Suite, Tier};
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

/// These are in the standard tier, as they are too many kernels for a slow compiler.
#[test]
fn padded_cropped_and_cosine_problems_pass() {
    let mut cases = Suite::new(&Interpreter::new(Limits::h100(Dialect::Cuda))).cases();
    cases.retain(|case| ["resized", "trigonometric"].contains(&case.group()));
    assert!(cases.len() > 100);
    for case in cases {
        assert_eq!(case.run().outcome, Outcome::Passed, "{}", case.name());
    }
}
