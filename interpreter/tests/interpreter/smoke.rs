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

/// An error that every axis repeats grows faster than the bound does.
#[test]
fn orthonormal_cosines_of_many_short_axes_are_within_the_bound() {
    let suite = Suite::new(&Interpreter::new(Limits::h100(Dialect::Cuda)));
    for kind in ["dct1", "dct2", "dct3", "dct4"] {
        for shape in ["75x[2]x[2]x[2]", "9x[2]x[2]x[2]x[2]x[2]x[2]"] {
            let case = suite.replay(&format!("{kind}:f64:{shape}:ortho")).unwrap();
            assert_eq!(case.run().outcome, Outcome::Passed);
        }
    }
}
