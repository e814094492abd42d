//! Expressions drawn from a seed: their steps, shapes, storage and reduction.
//!
//! The data is small integers, so each term is exact. The oracle is a plain loop over the indices.

use crossfft_core::expr::{Destination, Expr, shaped};
use crossfft_core::{Buffer, Complex, Complex64, FftBackend, Ops, Real, Result};

use crate::cases::widen;
use crate::checks::{Checked, close};
use crate::random::Random;
use crate::target::Target;

const LENGTHS: [usize; 14] = [1, 1, 2, 3, 4, 5, 8, 17, 33, 64, 100, 257, 1025, 9001];
const MOST_ELEMENTS: usize = 40_000;
/// Each part of each input is an integer of at most this magnitude.
const LARGEST_INPUT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    Map,
    MapInPlace,
    Sum,
    Norm,
    Min,
    Max,
    ArgMax,
}

/// One change to a running complex value, with the help of two real inputs.
#[derive(Clone, Copy, Debug)]
enum Change {
    Add,
    Subtract,
    Multiply,
    Turn,
    Conjugate,
    Clip,
    Select,
    AddIndex(usize),
    AddFrequency(usize),
}

/// How the complex input, and a complex output, are stored.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    Aligned,
    Misaligned,
    Split,
    Host,
}

#[derive(Debug)]
pub(super) struct Drawn {
    seed: u64,
    pub is_double: bool,
    job: Job,
    storage: Storage,
    changes: Vec<Change>,
    shape: Vec<usize>,
    /// Those of the complex input and the two real ones.
    input_shapes: [Vec<usize>; 3],
    output_shape: Vec<usize>,
}

impl Drawn {
    pub fn new(seed: u64) -> Self {
        use Change::*;
        use Job::*;
        let mut random = Random::new(seed);
        let rank = 1 + random.below(4);
        let shape = std::iter::repeat_with(|| (0..rank).map(|_| random.pick(&LENGTHS)).collect())
            .find(|shape: &Vec<usize>| count(shape) <= MOST_ELEMENTS)
            .expect("the shapes never end");
        let job = random.pick(&[Map, MapInPlace, Sum, Sum, Norm, Min, Max, ArgMax]);
        let mut input_shapes = [(); 3].map(|()| narrowed(&shape, &mut random));
        input_shapes[if job == MapInPlace { 0 } else { random.below(3) }] = shape.clone();
        let is_map = matches!(job, Map | MapInPlace);
        let output_shape = if is_map { shape.clone() } else { narrowed(&shape, &mut random) };
        let changes = (0..1 + random.below(4)).map(|_| {
            let axis = random.below(rank);
            let (index, frequency) = (AddIndex(axis), AddFrequency(axis));
            random.pick(&[Add, Subtract, Multiply, Turn, Conjugate, Clip, Select, index, frequency])
        });
        let changes = changes.collect();
        let storage =
            random.pick(&[Storage::Aligned, Storage::Misaligned, Storage::Split, Storage::Host]);
        let is_double = random.one_in(3);
        Self { seed, is_double, job, storage, changes, shape, input_shapes, output_shape }
    }

    pub fn check<B: FftBackend>(&self, target: &Target<B>) -> Checked {
        if self.is_double {
            self.check_as::<f64, B>(target)
        } else {
            self.check_as::<f32, B>(target)
        }
    }

    fn check_as<T: Real, B: FftBackend>(&self, target: &Target<B>) -> Checked {
        let mut random = Random::new(!self.seed);
        let mut integers = |shape: &[usize]| -> Vec<f64> {
            let draw = |_| random.below(2 * LARGEST_INPUT + 1) as f64 - LARGEST_INPUT as f64;
            (0..count(shape)).map(draw).collect()
        };
        let inputs = [0, 0, 1, 2].map(|input| integers(&self.input_shapes[input]));
        let narrow = |values: &Vec<f64>| values.iter().map(|&x| T::from_f64(x)).collect();
        let actual = self.run::<T, B>(&target.backend, inputs.each_ref().map(narrow))?;

        let terms = self.terms_of_each_output(&inputs);
        let expected: Vec<_> = terms.iter().map(|terms| self.reduced(terms)).collect();
        if !matches!(self.job, Job::Sum | Job::Norm) {
            return close("the result", &actual, &expected, 0.0);
        }
        // The error of a pairwise sum is bounded by the sum of its terms' magnitudes.
        let depth = f64::from(terms[0].len().ilog2() + 4);
        let mut worst = 0.0f64;
        for ((actual, expected), terms) in actual.iter().zip(&expected).zip(&terms) {
            let scale = terms.iter().map(|term| term.norm()).sum::<f64>() + 1.0;
            let share = (actual - expected).norm() / (depth * T::PRECISION.epsilon() * scale);
            crate::checks::ensure!(share <= 1.0, "an element is {actual}, not {expected}");
            worst = worst.max(share);
        }
        Ok(worst)
    }

    fn record<T: Real>(&self, mut z: Expr<Complex<T>>, a: Expr<T>, b: Expr<T>) -> Expr<Complex<T>> {
        for change in &self.changes {
            z = match *change {
                Change::Add => z + a,
                Change::Subtract => b - z,
                Change::Multiply => z * a.with_im(b),
                Change::Turn => z * Complex::<T>::i(),
                Change::Conjugate => z.conj(),
                Change::Clip => z.re().min(a).with_im(z.im().max(b)),
                Change::Select => (a.lt(b) | z.re().equals(a)).select(-z, b.abs()),
                Change::AddIndex(axis) => z + z.index(axis as isize),
                Change::AddFrequency(axis) => {
                    z + z.frequency(axis as isize - self.shape.len() as isize)
                }
            };
        }
        z
    }

    fn term(&self, mut z: Complex64, a: f64, b: f64, index: &[usize]) -> Complex64 {
        for change in &self.changes {
            z = match *change {
                Change::Add => z + a,
                Change::Subtract => b - z,
                Change::Multiply => z * Complex64::new(a, b),
                Change::Turn => z * Complex64::I,
                Change::Conjugate => z.conj(),
                Change::Clip => Complex64::new(z.re.min(a), z.im.max(b)),
                Change::Select if a < b || z.re == a => -z,
                Change::Select => b.abs().into(),
                Change::AddIndex(axis) => z + index[axis] as f64,
                Change::AddFrequency(axis) => {
                    let len = self.shape[axis];
                    z + ((index[axis] + len / 2) % len) as f64 - (len / 2) as f64
                }
            };
        }
        z
    }

    fn terms_of_each_output(&self, [re, im, a, b]: &[Vec<f64>; 4]) -> Vec<Vec<Complex64>> {
        let mut terms = vec![Vec::new(); count(&self.output_shape)];
        let mut index = vec![0; self.shape.len()];
        for mut place in 0..count(&self.shape) {
            for (index, len) in index.iter_mut().zip(&self.shape).rev() {
                (*index, place) = (place % len, place / len);
            }
            let [of_z, of_a, of_b] = self.input_shapes.each_ref().map(|s| place_in(s, &index));
            let term = self.term(Complex64::new(re[of_z], im[of_z]), a[of_a], b[of_b], &index);
            terms[place_in(&self.output_shape, &index)].push(term);
        }
        terms
    }

    fn reduced(&self, terms: &[Complex64]) -> Complex64 {
        let reals = || terms.iter().map(|term| term.re);
        let greatest = || reals().fold(f64::MIN, f64::max);
        match self.job {
            Job::Map | Job::MapInPlace | Job::Sum => terms.iter().sum(),
            Job::Norm => crate::checks::norm(terms).into(),
            Job::Min => reals().fold(f64::MAX, f64::min).into(),
            Job::Max => greatest().into(),
            Job::ArgMax => {
                let greatest = greatest();
                (reals().take_while(|&term| term != greatest).count() as f64).into()
            }
        }
    }

    fn run<T: Real, B: FftBackend>(
        &self,
        device: &B,
        inputs: [Vec<T>; 4],
    ) -> Result<Vec<Complex64>> {
        let [re, im, a, b] = inputs;
        let z: Vec<_> = re.iter().zip(&im).map(|(&re, &im)| Complex::new(re, im)).collect();
        let outputs = count(&self.output_shape);
        let unwritten = vec![Complex::new(T::nan(), T::nan()); outputs];
        let mut output = if self.job == Job::MapInPlace { z.clone() } else { unwritten };
        let mut real_output = Buffer::from_slice(device, &vec![T::nan(); outputs])?;
        let (a, b) = (Buffer::from_slice(device, &a)?, Buffer::from_slice(device, &b)?);
        let mut call =
            Call { drawn: self, ops: Ops::new(device), a, b, real_output: &mut real_output };

        let parts = |z: &[Complex<T>]| -> Result<_> {
            let (re, im): (Vec<_>, Vec<_>) = z.iter().map(|z| (z.re, z.im)).unzip();
            Ok((Buffer::from_slice(device, &re)?, Buffer::from_slice(device, &im)?))
        };
        let skipped = usize::from(self.storage == Storage::Misaligned);
        let numbers = |z: &[Complex<T>]| {
            Buffer::from_slice(device, &[&[T::nan()][..skipped], bytemuck::cast_slice(z)].concat())
        };
        match self.storage {
            Storage::Host => call.make(&z, shaped(&mut output, &self.output_shape))?,
            Storage::Split => {
                let mut split = parts(&output)?;
                call.make(&parts(&z)?, shaped(&mut split, &self.output_shape))?;
                let pairs = split.0.to_vec()?.into_iter().zip(split.1.to_vec()?);
                output = pairs.map(|(re, im)| Complex::new(re, im)).collect();
            }
            Storage::Aligned | Storage::Misaligned => {
                let (input, mut whole) = (numbers(&z)?, numbers(&output)?);
                let input = input.slice(skipped..)?.cast::<Complex<T>>()?;
                let mut view = whole.slice_mut(skipped..)?.cast::<Complex<T>>()?;
                call.make(&input, shaped(&mut view, &self.output_shape))?;
                output = view.to_vec()?;
            }
        }
        let is_complex = matches!(self.job, Job::Map | Job::MapInPlace | Job::Sum);
        Ok(if is_complex { widen(&output) } else { widen(&real_output.to_vec()?) })
    }
}

/// All of a call but its complex arrays, whose type depends on their storage.
struct Call<'a, T, B: FftBackend> {
    drawn: &'a Drawn,
    ops: Ops<B>,
    a: Buffer<T, B>,
    b: Buffer<T, B>,
    real_output: &'a mut Buffer<T, B>,
}

impl<T: Real, B: FftBackend> Call<'_, T, B> {
    fn make(
        &mut self,
        z: &dyn crossfft_core::Input<Complex<T>, B>,
        output: impl Destination<Complex<T>, B>,
    ) -> Result<()> {
        let Self { drawn, ops, a, b, real_output } = self;
        let [of_z, of_a, of_b] = &drawn.input_shapes;
        let inputs = (shaped(z, of_z), shaped(&*a, of_a), shaped(&*b, of_b));
        let real_output = shaped(&mut **real_output, &drawn.output_shape);
        let term = |(z, a, b)| drawn.record::<T>(z, a, b);
        match drawn.job {
            Job::Map => ops.map_into(inputs, output, term),
            Job::MapInPlace => ops.zip(output, (inputs.1, inputs.2), |z, (a, b)| term((z, a, b))),
            Job::Sum => ops.sum_into(inputs, output, term),
            Job::Norm => ops.norm_into(inputs, real_output, term),
            Job::Min => ops.min_into(inputs, real_output, |values| term(values).re()),
            Job::Max => ops.max_into(inputs, real_output, |values| term(values).re()),
            Job::ArgMax => ops.argmax_into(inputs, real_output, |values| term(values).re()),
        }
    }
}

fn count(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// A shape that broadcasts to this one.
fn narrowed(shape: &[usize], random: &mut Random) -> Vec<usize> {
    let missing = if random.one_in(4) { random.below(shape.len() + 1) } else { 0 };
    shape[missing..].iter().map(|&len| if random.one_in(2) { 1 } else { len }).collect()
}

/// The element of an array that broadcasts to this index.
fn place_in(shape: &[usize], index: &[usize]) -> usize {
    let own = shape.iter().zip(&index[index.len() - shape.len()..]);
    own.fold(0, |place, (len, index)| place * len + index % len)
}
