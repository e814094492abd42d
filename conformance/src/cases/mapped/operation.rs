//! The transforms that are drawn: with expressions, and plain, to compare with.

use crossfft_core::backend::PlanOptions;
use crossfft_core::{
    Complex, Complex64, Convolution, ConvolutionMode, Element, Fft, FftBackend, Mapped, Norm, Real,
    Result, Stft, TrigType,
};

use super::function::{Either, Function};
use crate::cases::widen;
use crate::random::Random;
use crate::target::Target;

const MOST_ELEMENTS: usize = 6000;

/// One direction of a transform of a signal of `shape`.
#[derive(Clone, Debug)]
pub(super) struct Operation {
    kind: Kind,
    shape: Vec<usize>,
    is_real: bool,
    is_inverse: bool,
}

#[derive(Clone, Debug)]
enum Kind {
    /// The signal must be real if it is a cosine transform.
    Fourier {
        axes: Vec<isize>,
        lengths: Vec<usize>,
        is_centered: bool,
        cosine: Option<TrigType>,
    },
    ShortTime {
        axis: usize,
        frame: usize,
        hop: usize,
    },
    /// Along the last axis.
    Convolution {
        taps: usize,
        mode: ConvolutionMode,
    },
}

/// The strides of the input and of the output, where they are not packed.
pub(super) type Strides = [Option<Vec<isize>>; 2];

impl Operation {
    pub fn draw(random: &mut Random) -> Self {
        let lengths = [1, 2, 3, 5, 8, 12, 16, 31, 37, 60, 64, 100, 128, 257, 400, 1024, 4500];
        let rank = 1 + random.below(3);
        let mut shape: Vec<usize> =
            std::iter::repeat_with(|| (0..rank).map(|_| random.pick(&lengths)).collect())
                .find(|shape: &Vec<_>| shape.iter().product::<usize>() <= MOST_ELEMENTS)
                .expect("the shapes never end");
        let (is_real, mut is_inverse) = (random.one_in(2), random.one_in(3));
        let kind = match random.below(6) {
            0 => {
                let (axis, frame) = (random.below(rank), random.pick(&[4, 15, 32]));
                shape[axis] = shape[axis].max(frame);
                Kind::ShortTime { axis, frame, hop: frame / random.pick(&[2, 3]) }
            }
            1 => {
                use ConvolutionMode::{Circular, Full, Same, Valid};
                is_inverse = false;
                let taps = 1 + random.below(shape[rank - 1].min(20));
                Kind::Convolution { taps, mode: random.pick(&[Full, Same, Valid, Circular]) }
            }
            _ => Self::draw_fourier(random, &shape, is_real, is_inverse),
        };
        Self { kind, shape, is_real, is_inverse }
    }

    fn draw_fourier(random: &mut Random, shape: &[usize], is_real: bool, is_inverse: bool) -> Kind {
        let mut axes: Vec<_> = (0..shape.len() as isize).collect();
        random.shuffle(&mut axes);
        axes.truncate(1 + random.below(shape.len()));
        // An inverse must write all of its signal, so that is not cropped.
        let length = |&axis: &isize| match (shape[axis as usize], random.below(6)) {
            (len, 0) => len + 1 + random.below(len),
            (len, 1) if !is_inverse => 1 + random.below(len),
            (len, _) => len,
        };
        let lengths = axes.iter().map(length).collect();
        let cosine = random.pick(&[TrigType::II, TrigType::III, TrigType::IV]);
        let cosine = (is_real && random.one_in(3)).then_some(cosine);
        Kind::Fourier { axes, lengths, is_centered: cosine.is_none() && random.one_in(4), cosine }
    }

    /// Transforms that take several passes on a real GPU, some of them in chunks of their batch.
    pub fn large() -> Vec<Self> {
        let last_axes = |shape: &[usize], rank: usize, is_real, is_inverse| {
            let (axes, lengths) =
                ((-(rank as isize)..0).collect(), shape[shape.len() - rank..].to_vec());
            let kind = Kind::Fourier { axes, lengths, is_centered: false, cosine: None };
            Self { kind, shape: shape.to_vec(), is_real, is_inverse }
        };
        let signal = |kind| Self { kind, shape: vec![2, 20_000], is_real: true, is_inverse: false };
        vec![
            last_axes(&[5, 256, 256], 2, false, false),
            last_axes(&[300, 512], 2, true, true),
            last_axes(&[1 << 18], 1, false, true),
            last_axes(&[6, 30_011], 1, true, false),
            signal(Kind::ShortTime { axis: 1, frame: 400, hop: 160 }),
            signal(Kind::Convolution { taps: 25, mode: ConvolutionMode::Full }),
        ]
    }

    pub fn takes_strides(&self) -> bool {
        matches!(self.kind, Kind::Fourier { .. })
    }

    /// The shapes of the input and of the output.
    pub fn shapes(&self) -> [Vec<usize>; 2] {
        let (mut other, rank) = (self.shape.clone(), self.shape.len());
        let bins = |len: usize| if self.is_real { len / 2 + 1 } else { len };
        match &self.kind {
            Kind::Fourier { axes, lengths, cosine, .. } => {
                for (place, (axis, &len)) in axes.iter().zip(lengths).enumerate() {
                    let is_last = place + 1 == axes.len() && cosine.is_none();
                    other[axis.rem_euclid(rank as isize) as usize] =
                        if is_last { bins(len) } else { len };
                }
            }
            &Kind::ShortTime { axis, frame, hop } => {
                let samples = other.remove(axis);
                other.extend([(samples - frame % 2) / hop + 1, bins(frame)]);
            }
            Kind::Convolution { taps, mode: ConvolutionMode::Full } => other[rank - 1] += taps - 1,
            Kind::Convolution { taps, mode: ConvolutionMode::Valid } => other[rank - 1] -= taps - 1,
            Kind::Convolution { .. } => {}
        }
        let signal = self.shape.clone();
        if self.is_inverse { [other, signal] } else { [signal, other] }
    }

    /// Whether the transform's own input is complex, and whether its output is.
    pub fn complex_sides(&self) -> [bool; 2] {
        let keeps_type =
            matches!(self.kind, Kind::Convolution { .. } | Kind::Fourier { cosine: Some(_), .. });
        let (signal, other) = (!self.is_real, !(self.is_real && keeps_type));
        if self.is_inverse { [other, signal] } else { [signal, other] }
    }

    /// The taps of a convolution, whose magnitudes add up to less than one.
    pub fn filter<T: Real>(&self) -> Option<Vec<T>> {
        let Kind::Convolution { taps, .. } = self.kind else { return None };
        let mut random = Random::new(taps as u64);
        let numbers = if self.is_real { taps } else { 2 * taps };
        Some((0..numbers).map(|_| T::from_f64(random.real() / numbers as f64)).collect())
    }

    pub fn is_real(&self) -> bool {
        self.is_real
    }

    fn fourier<M>(&self, fft: Fft<M>, options: &PlanOptions, strides: &Strides) -> Fft<M> {
        let Kind::Fourier { axes, lengths, is_centered, .. } = &self.kind else { unreachable!() };
        let fft = fft.axes(axes).lengths(lengths).centered(*is_centered).norm(Norm::Ortho);
        let mut fft = fft.engine(options.engine).effort(options.effort).prepare([]);
        if let Some(strides) = &strides[usize::from(self.is_inverse)] {
            fft = fft.signal_strides(strides);
        }
        match &strides[usize::from(!self.is_inverse)] {
            Some(strides) => fft.spectrum_strides(strides),
            None => fft,
        }
    }

    fn short_time(&self, options: &PlanOptions) -> Stft {
        let Kind::ShortTime { axis, frame, hop } = self.kind else { unreachable!() };
        Stft::new(&self.shape, frame, hop).axis(axis as isize).engine(options.engine).prepare([])
    }

    fn convolution(&self, options: &PlanOptions) -> Convolution {
        let Kind::Convolution { taps, mode } = self.kind else { unreachable!() };
        Convolution::new(&self.shape, [taps]).mode(mode).engine(options.engine)
    }

    pub fn mapped<T: Real + Either, X: Either<Real = T>, Z: Either<Real = T>>(
        &self,
        options: &PlanOptions,
        strides: &Strides,
        [before, after]: &[Function; 2],
    ) -> Mapped<X, Z> {
        macro_rules! mapped {
            ($builder:expr, $signal:ty) => {
                match self.is_inverse {
                    false => mapped!($builder.forward::<$signal>()),
                    true => mapped!($builder.inverse::<$signal>()),
                }
            };
            ($direction:expr) => {
                $direction.before(|x| before.record(x)).after(|z| after.record(z))
            };
        }
        let shape = &self.shape;
        match (&self.kind, self.is_real) {
            (&Kind::Fourier { cosine: Some(kind), .. }, _) => {
                mapped!(self.fourier(Fft::dct(shape, kind), options, strides), T)
            }
            (Kind::Fourier { .. }, true) => {
                mapped!(self.fourier(Fft::real(shape), options, strides), T)
            }
            (Kind::Fourier { .. }, false) => {
                mapped!(self.fourier(Fft::complex(shape), options, strides), T)
            }
            (Kind::ShortTime { .. }, true) => mapped!(self.short_time(options), T),
            (Kind::ShortTime { .. }, false) => mapped!(self.short_time(options), Complex<T>),
            (Kind::Convolution { .. }, true) => {
                mapped!(self.convolution(options).after::<T, _>(|x| x))
            }
            (Kind::Convolution { .. }, false) => {
                mapped!(self.convolution(options).after::<Complex<T>, _>(|z| z))
            }
        }
    }

    /// The transform of a packed array by the backend's plain plan, which other cases hold to the oracle.
    pub fn plain<T: Real, B: FftBackend>(
        &self,
        target: &Target<B>,
        input: &[Complex64],
    ) -> Result<Vec<Complex64>> {
        let parts = if self.complex_sides()[0] { 2 } else { 1 };
        let input: Vec<_> = input
            .iter()
            .flat_map(|z| [z.re, z.im].into_iter().take(parts))
            .map(T::from_f64)
            .collect();
        let (device, options, shape) = (&target.backend, &target.options, &self.shape);
        let len = self.shapes()[1].iter().product();
        macro_rules! run {
            ($plan:expr, $signal:ty, $other:ty) => {{
                let mut plan = $plan.plan(device)?;
                match self.is_inverse {
                    false => {
                        through::<$signal, $other>(&input, len, |x, y| plan.forward_into(x, y))
                    }
                    true => through::<$other, $signal>(&input, len, |x, y| plan.inverse_into(x, y)),
                }
            }};
        }
        macro_rules! convolve {
            ($signal:ty) => {{
                let mut plan = self.convolution(options).plan::<$signal, B>(device)?;
                let filter = self.filter::<T>().unwrap_or_default();
                plan.set_filter(bytemuck::cast_slice::<T, $signal>(&filter))?;
                through::<$signal, $signal>(&input, len, |x, y| plan.apply_into(x, y))
            }};
        }
        let packed = &[None, None];
        match (&self.kind, self.is_real) {
            (&Kind::Fourier { cosine: Some(kind), .. }, _) => {
                run!(self.fourier(Fft::dct(shape, kind), options, packed), T, T)
            }
            (Kind::Fourier { .. }, true) => {
                run!(self.fourier(Fft::real(shape), options, packed), T, Complex<T>)
            }
            (Kind::Fourier { .. }, false) => {
                run!(self.fourier(Fft::complex(shape), options, packed), Complex<T>, Complex<T>)
            }
            (Kind::ShortTime { .. }, true) => run!(self.short_time(options), T, Complex<T>),
            (Kind::ShortTime { .. }, false) => {
                run!(self.short_time(options), Complex<T>, Complex<T>)
            }
            (Kind::Convolution { .. }, true) => convolve!(T),
            (Kind::Convolution { .. }, false) => convolve!(Complex<T>),
        }
    }
}

/// The `len` elements that a call writes, given the real numbers of its input.
fn through<I: Element, O: Element>(
    input: &[I::Real],
    len: usize,
    call: impl FnOnce(&[I], &mut [O]) -> Result<()>,
) -> Result<Vec<Complex64>> {
    let mut output = vec![O::default(); len];
    call(bytemuck::cast_slice(input), &mut output)?;
    Ok(widen(&output))
}
