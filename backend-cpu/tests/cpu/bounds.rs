//! The checks that kernels make in the `checked` profile do find a stray access.

use std::panic::catch_unwind;

use crossfft_cpu_simd::bounds::{self, Permit};
use crossfft_cpu_simd::instances::SCALAR;
use libtest_mimic::Trial;

pub fn trial() -> Trial {
    let trial = Trial::test("cpu/plans/kernels_check_their_bounds", || {
        assert!(is_allowed(4, 4));
        assert!(!is_allowed(3, 4), "a stray load went unnoticed");
        assert!(!is_allowed(4, 3), "a stray store went unnoticed");
        Ok(())
    });
    trial.with_ignored_flag(!bounds::CHECKED)
}

/// Whether a kernel may copy four elements, with a permit for this many of each array.
fn is_allowed(readable: usize, writable: usize) -> bool {
    let copy = || {
        let (mut from, mut to) = ([[0.0f32; 2]; 4], [[0.0f32; 2]; 4]);
        let addresses = |part: &[[f32; 2]]| part.as_ptr().addr()..part.as_ptr_range().end.addr();
        let mut permit = Permit::default();
        (permit.readable[0], permit.writable[0]) =
            (addresses(&from[..readable]), addresses(&to[..writable]));
        bounds::permit(|| permit);
        // SAFETY: both arrays have four elements, whatever the permit says.
        unsafe {
            (SCALAR[0].gather)(from.as_mut_ptr().cast(), to.as_mut_ptr().cast(), &[0, 1, 2, 3])
        };
    };
    catch_unwind(copy).is_ok()
}
