//! The ways that one plan can be called, each of which needs its own kernels.

use crate::FftBackend;
use crate::problem::Placement;
use crate::program::Arguments;

/// One way of calling a plan. Each is planned on its first use, unless it has been prepared with
/// [`Fft::prepare`](crate::Fft::prepare) or the plan's own `prepare`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub(crate) inverse: bool,
    pub(crate) placement: Placement,
    pub(crate) split_input: bool,
    pub(crate) split_output: bool,
}

impl Call {
    /// `forward`, in place.
    pub const FORWARD: Self = Self::new(false, Placement::InPlace);
    /// `inverse`, in place.
    pub const INVERSE: Self = Self::new(true, Placement::InPlace);
    /// `forward_into`.
    pub const FORWARD_INTO: Self = Self::new(false, Placement::OutOfPlace);
    /// `inverse_into`.
    pub const INVERSE_INTO: Self = Self::new(true, Placement::OutOfPlace);
    /// `inverse_destructive`.
    pub const INVERSE_DESTRUCTIVE: Self = Self::new(true, Placement::Destructive);

    #[inline(always)]
    const fn new(inverse: bool, placement: Placement) -> Self {
        Self { inverse, placement, split_input: false, split_output: false }
    }

    /// The same call with a pair `(re, im)` as its input; in place, as its output too.
    #[must_use]
    pub const fn split_input(mut self) -> Self {
        self.split_input = true;
        self.split_output |= matches!(self.placement, Placement::InPlace);
        self
    }

    /// The same call with a pair `(re, im)` as its output; in place, as its input too.
    #[must_use]
    pub const fn split_output(mut self) -> Self {
        self.split_output = true;
        self.split_input |= matches!(self.placement, Placement::InPlace);
        self
    }

    /// The call that these arguments make.
    #[inline(always)]
    pub(crate) fn of<B: FftBackend>(inverse: bool, arguments: &Arguments<'_, B>) -> Self {
        Self {
            split_input: match &arguments.input {
                Some(input) => input.imag.is_some(),
                None => arguments.output.imag.is_some(),
            },
            split_output: arguments.output.imag.is_some(),
            ..Self::new(inverse, arguments.placement)
        }
    }

    /// A number of its own, small for the common calls.
    #[inline(always)]
    pub(crate) fn slot(self) -> usize {
        let split = usize::from(self.split_input) + 2 * usize::from(self.split_output);
        usize::from(self.inverse) + 2 * self.placement as usize + 6 * split
    }
}
