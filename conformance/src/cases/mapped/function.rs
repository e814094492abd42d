//! The expressions that are drawn, each as an [`Expr`] and as plain arithmetic.

use crossfft_core::expr::{Expr, table};
use crossfft_core::{Complex, Complex64, Element, Real};

use crate::random::Random;

/// A power of two, so that its product with an index is exact.
const SLOPE: f64 = 1.0 / 64.0;
/// So many steps are too many to fuse.
const REFLECTIONS: usize = 100;

/// A function of a complex element and its indices.
#[derive(Clone, Debug)]
pub(super) enum Function {
    Identity,
    /// It is not zero at zero, which shows whether it was applied to padding.
    Affine,
    Power,
    /// A product with a table of this shape.
    Weighted {
        shape: Vec<usize>,
        is_complex: bool,
    },
    Ramp {
        axis: usize,
    },
    Delay {
        axis: usize,
    },
    /// The identity, in many steps.
    Long,
}

impl Function {
    pub fn draw(random: &mut Random, shape: &[usize]) -> Self {
        let axis = random.below(shape.len());
        let broadcast = shape[axis..].iter().map(|&len| if random.one_in(3) { 1 } else { len });
        let table = broadcast.collect();
        match random.below(12) {
            0..3 => Self::Identity,
            3..5 => Self::Affine,
            5 => Self::Power,
            6..9 => Self::Weighted { shape: table, is_complex: random.one_in(2) },
            9 => Self::Ramp { axis },
            10 => Self::Delay { axis },
            _ => Self::Long,
        }
    }

    /// The function between any two types: a real argument has no imaginary part, and a real result
    /// is the real part.
    pub fn record<X: Either, Y: Either<Real = X::Real>>(&self, x: Expr<X>) -> Expr<Y> {
        Y::lowered(self.record_complex(X::lifted(x)))
    }

    fn record_complex<T: Real>(&self, z: Expr<Complex<T>>) -> Expr<Complex<T>> {
        let number = T::from_f64;
        let rounded = |weight: Complex64| Complex::new(number(weight.re), number(weight.im));
        match self {
            Self::Identity => z,
            Self::Affine => z * number(0.5) + number(1.0),
            Self::Power => z.norm_sqr().with_im(T::zero()),
            Self::Weighted { shape, is_complex } => {
                let weights =
                    (0..shape.iter().product()).map(|at| rounded(weight(at, *is_complex)));
                match is_complex {
                    true => z * table(shape, &weights.collect::<Vec<_>>()),
                    false => z * table(shape, &weights.map(|weight| weight.re).collect::<Vec<_>>()),
                }
            }
            Self::Ramp { axis } => z + z.index(*axis as isize) * number(SLOPE),
            Self::Delay { axis } => z * (z.frequency(*axis as isize) * number(SLOPE)).cis(),
            Self::Long => (0..REFLECTIONS).fold(z, |z, _| -z),
        }
    }

    pub fn exact(&self, z: Complex64, at: &[usize], shape: &[usize]) -> Complex64 {
        match self {
            Self::Identity | Self::Long => z,
            Self::Affine => z * 0.5 + 1.0,
            Self::Power => z.norm_sqr().into(),
            Self::Weighted { shape, is_complex } => {
                let own = shape.iter().zip(&at[at.len() - shape.len()..]);
                z * weight(
                    own.fold(0, |place, (len, index)| place * len + index % len),
                    *is_complex,
                )
            }
            Self::Ramp { axis } => z + at[*axis] as f64 * SLOPE,
            Self::Delay { axis } => {
                let (index, len) = (at[*axis] as f64, shape[*axis] as f64);
                z * Complex64::cis(SLOPE * if 2.0 * index < len { index } else { index - len })
            }
        }
    }

    /// The most that it magnifies an error in an element of at most this magnitude.
    pub fn gain(&self, magnitude: f64) -> f64 {
        if matches!(self, Self::Power) { 2.0 * magnitude } else { 1.0 }
    }
}

/// A table's entry, which is below 1 in magnitude and is exact in any precision.
fn weight(place: usize, is_complex: bool) -> Complex64 {
    let weight = Random::new(place as u64).coarse(8) / 2.0;
    if is_complex { weight } else { weight.re.into() }
}

/// A real or a complex element.
pub(super) trait Either: Element {
    fn lifted(x: Expr<Self>) -> Expr<Complex<Self::Real>>;
    fn lowered(z: Expr<Complex<Self::Real>>) -> Expr<Self>;
}

macro_rules! real {
    ($($type:ty),+) => {$(
        impl Either for $type {
            fn lifted(x: Expr<Self>) -> Expr<Complex<Self>> {
                x.with_im(Self::default())
            }

            fn lowered(z: Expr<Complex<Self>>) -> Expr<Self> {
                z.re()
            }
        }
    )+};
}
real!(f32, f64);

impl<T: Real> Either for Complex<T> {
    fn lifted(z: Expr<Self>) -> Expr<Self> {
        z
    }

    fn lowered(z: Expr<Self>) -> Expr<Self> {
        z
    }
}
