//! A transform, its two expressions, its storage types and its layouts, all drawn from a seed.
//!
//! Each number of the result must be a rounding, to its type, of one that is within the error of
//! the arithmetic. So a narrow result that was rounded twice fails, as does a write to a gap.

use crossfft_core::interop::half_2::{bf16, f16};
use crossfft_core::{Buffer, Complex, Complex64, Element, FftBackend, Real};

use super::function::{Either, Function};
use super::operation::{Operation, Strides};
use super::stored::{Number, Stored};
use crate::checks::{Checked, ensure};
use crate::random::Random;
use crate::target::Target;

/// The error of any element, in `ε` of the largest: that of two transforms and their expressions.
const TOLERANCE: f64 = 32.0;
/// What the output holds before the call.
const UNTOUCHED: Complex64 = Complex64::new(77.0, -77.0);

/// The real types of the input and the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Types {
    Single,
    Double,
    F16,
    Bf16,
    I8ToSingle,
    U8ToF16,
    I16ToBf16,
    U16ToSingle,
}

#[derive(Clone, Debug)]
pub(super) struct Drawn {
    operation: Operation,
    functions: [Function; 2],
    types: Types,
    /// Whether the stored input is complex, and whether the stored output is.
    is_complex: [bool; 2],
    strides: Strides,
    /// The elements of a buffer before each array, or `None` if they are on the host.
    offset: Option<usize>,
    seed: u64,
}

impl Drawn {
    pub fn new(seed: u64) -> Self {
        Self::round(Operation::draw(&mut Random::new(!seed)), seed)
    }

    /// Draws all but the transform.
    pub fn round(operation: Operation, seed: u64) -> Self {
        use Types::*;
        let (mut random, shapes) = (Random::new(seed), operation.shapes());
        let mut strides = |side: usize| {
            let is_strided = operation.takes_strides() && random.one_in(4);
            is_strided.then(|| draw_strides(&mut random, &shapes[side], side == 0))
        };
        Self {
            strides: [strides(0), strides(1)],
            functions: shapes.each_ref().map(|shape| Function::draw(&mut random, shape)),
            types: random.pick(&[
                Single,
                Single,
                Double,
                F16,
                F16,
                Bf16,
                I8ToSingle,
                U8ToF16,
                I16ToBf16,
                U16ToSingle,
            ]),
            is_complex: operation.complex_sides().map(|is_complex| is_complex != random.one_in(4)),
            offset: (!random.one_in(4)).then(|| random.below(4)),
            operation,
            seed,
        }
    }

    pub fn is_double(&self) -> bool {
        self.types == Types::Double
    }

    pub fn check<B: FftBackend>(&self, target: &Target<B>) -> Checked {
        macro_rules! check {
            ($real:ty: $input:ty => $output:ty) => {
                match self.is_complex {
                    [false, false] => self.typed::<$real, $input, $output, B>(target),
                    [false, true] => self.typed::<$real, $input, Complex<$output>, B>(target),
                    [true, false] => self.typed::<$real, Complex<$input>, $output, B>(target),
                    [true, true] => {
                        self.typed::<$real, Complex<$input>, Complex<$output>, B>(target)
                    }
                }
            };
        }
        match self.types {
            Types::Single => check!(f32: f32 => f32),
            Types::Double => check!(f64: f64 => f64),
            Types::F16 => check!(f32: f16 => f16),
            Types::Bf16 => check!(f32: bf16 => bf16),
            Types::I8ToSingle => check!(f32: i8 => f32),
            Types::U8ToF16 => check!(f32: u8 => f16),
            Types::I16ToBf16 => check!(f32: i16 => bf16),
            Types::U16ToSingle => check!(f32: u16 => f32),
        }
    }

    fn typed<T: Real + Either, I, O, B: FftBackend>(&self, target: &Target<B>) -> Checked
    where
        I: Stored<Computed: Either + Element<Real = T>>,
        O: Stored<Computed: Either + Element<Real = T>>,
    {
        let (device, shapes) = (&target.backend, self.operation.shapes());
        let mapped =
            self.operation.mapped::<T, _, _>(&target.options, &self.strides, &self.functions);
        let mut plan = mapped.plan::<I, O, B>(device)?;
        ensure!(
            plan.output_shape() == shapes[1],
            "the output's shape is {:?}",
            plan.output_shape()
        );
        match self.operation.filter::<T>() {
            Some(taps) if self.operation.is_real() => plan.set_filter::<T>(&taps)?,
            Some(taps) => plan.set_filter(bytemuck::cast_slice::<T, Complex<T>>(&taps))?,
            None => {}
        }

        let (mut random, (spread, middle)) = (Random::new(self.seed), I::Part::SPREAD);
        let draw = |_| I::rounded(random.complex() * spread + Complex64::new(middle, middle));
        let (start, places) = (self.offset.unwrap_or(0), [0, 1].map(|side| self.places(side)));
        let ends =
            places.each_ref().map(|places| start + places.iter().max().map_or(0, |last| last + 1));
        let input: Vec<I> = (0..ends[0]).map(draw).collect();
        let mut output = vec![O::rounded(UNTOUCHED); ends[1] + 1];
        if self.offset.is_some() {
            let (from, mut to) =
                (Buffer::from_slice(device, &input)?, Buffer::from_slice(device, &output)?);
            plan.try_clone()?
                .apply_into(&from.slice(start..)?, &mut to.slice_mut(start..ends[1])?)?;
            to.read(&mut output)?;
        } else {
            plan.apply_into(&input, &mut output[..ends[1]])?;
        }

        let input: Vec<_> = places[0].iter().map(|place| input[start + place].widened()).collect();
        let (exact, tolerance) = self.expected::<T, B>(target, &input)?;
        let mut expected = vec![(UNTOUCHED, 0.0); output.len()];
        places[1]
            .iter()
            .zip(exact)
            .for_each(|(place, exact)| expected[start + place] = (exact, tolerance));
        let actual: Vec<_> = output.into_iter().map(O::widened).collect();
        compare(&actual, &expected, |value| O::rounded(value).widened())
    }

    /// The result before it is rounded, and how far each part of an element may be from that.
    fn expected<T: Real, B: FftBackend>(
        &self,
        target: &Target<B>,
        input: &[Complex64],
    ) -> crossfft_core::Result<(Vec<Complex64>, f64)> {
        let (shapes, [before, after]) = (self.operation.shapes(), &self.functions);
        let applied = |function: &Function, values: &[Complex64], shape: &[usize]| -> Vec<_> {
            values
                .iter()
                .zip(indices(shape))
                .map(|(&z, at)| function.exact(z, &at, shape))
                .collect()
        };
        let peak = |values: &[Complex64]| values.iter().map(|z| z.norm()).fold(0.0, f64::max);
        let signal = applied(before, input, &shapes[0]);
        let transformed = self.operation.plain::<T, B>(target, &signal)?;
        let result = applied(after, &transformed, &shapes[1]);
        let size = peak(input).max(peak(&signal)).max(peak(&transformed));
        let size = (size * after.gain(size)).max(peak(&result));
        Ok((result, TOLERANCE * T::PRECISION.epsilon() * size))
    }

    /// Where each element of the input or the output lies in its array, in row-major order.
    fn places(&self, side: usize) -> Vec<usize> {
        let shape = &self.operation.shapes()[side];
        let Some(strides) = &self.strides[side] else {
            return (0..shape.iter().product()).collect();
        };
        let step = |((&index, &len), &stride): ((&usize, &usize), &isize)| {
            stride.unsigned_abs() * if stride < 0 { len - 1 - index } else { index }
        };
        indices(shape).map(|at| at.iter().zip(shape).zip(strides).map(step).sum()).collect()
    }
}

/// Axes in any order, with gaps, some reversed, and in an input some repeated.
fn draw_strides(random: &mut Random, shape: &[usize], may_repeat: bool) -> Vec<isize> {
    let (mut order, mut strides): (Vec<_>, _) = ((0..shape.len()).collect(), vec![0; shape.len()]);
    random.shuffle(&mut order);
    let mut span = 1;
    for axis in order {
        let stride = span + random.below(2);
        span = stride * shape[axis];
        strides[axis] = stride as isize * random.pick(&[1, 1, -1, isize::from(!may_repeat)]);
    }
    strides
}

/// The indices of each element, in row-major order.
fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let digit =
        |place, axis: usize| place / shape[axis + 1..].iter().product::<usize>() % shape[axis];
    (0..shape.iter().product())
        .map(move |place: usize| (0..shape.len()).map(|axis| digit(place, axis)).collect())
}

fn compare(
    actual: &[Complex64],
    expected: &[(Complex64, f64)],
    round: fn(Complex64) -> Complex64,
) -> Checked {
    for (place, (actual, &(exact, tolerance))) in actual.iter().zip(expected).enumerate() {
        let [low, high] = [-tolerance, tolerance].map(|by| round(exact + Complex64::new(by, by)));
        let is_within =
            (low.re..=high.re).contains(&actual.re) && (low.im..=high.im).contains(&actual.im);
        ensure!(
            is_within,
            "element {place} of the output is {actual:e}, not from {low:e} to {high:e}"
        );
    }
    Ok(0.0)
}
