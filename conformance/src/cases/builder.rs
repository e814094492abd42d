//! The builder's options in seeded combinations: axes, lengths, centring, strides, placement and
//! split pairs, on host slices and on views of device buffers.
//!
//! What to expect is worked out from the builder's documentation, one element at a time.

use crossfft_core::problem::{Dim, Kind, Problem};
use crossfft_core::{
    Buffer, Complex32, Complex64, Fft, FftBackend, Norm, Output, Precision, Result,
};

use super::Cases;
use crate::Tier;
use crate::checks::{Checked, close, ensure};
use crate::oracle::{bound, reference};
use crate::random::Random;
use crate::target::Target;

/// What every number holds that no element of an array does.
const SENTINEL: f32 = -77.0;

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    let sweep = cases.sweep_tier();
    for (seeds, tier) in [(0..3, Tier::Smoke), (3..20, Tier::Standard), (20..3000, sweep)] {
        let name = format!("builder/seeds-{}-{}", seeds.start, seeds.end - 1);
        cases.check(name, tier, move |target| {
            seeds.clone().try_fold(0.0, |worst: f64, seed| {
                let drawn = Drawn::new(seed);
                let share =
                    check(target, &drawn).map_err(|stop| stop.during(&format!("{drawn:?}")));
                Ok(worst.max(share?))
            })
        });
    }
}

#[derive(Debug)]
struct Drawn {
    seed: u64,
    real: bool,
    inverse: bool,
    in_place: bool,
    centered: bool,
    split: bool,
    on_host: bool,
    norm: Norm,
    axes: Vec<usize>,
    /// The signal's shape with the transform's lengths in place.
    logical: Vec<usize>,
    /// The signal's, then the spectrum's.
    shapes: [Vec<usize>; 2],
    strides: [Option<Vec<isize>>; 2],
}

impl Drawn {
    fn new(seed: u64) -> Self {
        let random = &mut Random::new(seed ^ 0xb01d);
        let [real, inverse, on_host] = [2; 3].map(|count| random.one_in(count));
        let [in_place, centered, split] = [3; 3].map(|count| random.one_in(count));
        let logical: Vec<_> = (0..=random.below(3)).map(|_| 1 + random.below(9)).collect();
        let last = logical.len() - 1;
        let mut axes: Vec<_> = (0..=last).collect();
        random.shuffle(&mut axes);
        axes.truncate(1 + random.below(last + 1));
        if real && in_place {
            axes.retain(|&axis| axis != last);
            axes.push(last);
        }
        let mut drawn = Self {
            split: split && !(real && in_place),
            norm: random.pick(&[Norm::Backward, Norm::Ortho, Norm::Forward, Norm::None]),
            shapes: Default::default(),
            strides: Default::default(),
            seed,
            real,
            inverse,
            in_place,
            centered,
            on_host,
            axes,
            logical,
        };
        for side in 0..2 {
            let mut shape = drawn.periods(side);
            for &axis in drawn.axes.iter().filter(|_| !in_place) {
                shape[axis] = if random.one_in(3) { 1 + random.below(12) } else { shape[axis] };
            }
            if random.one_in(2) && !(in_place && (real || side == 1)) {
                drawn.strides[side] = Some(scattered(&shape, random));
            }
            drawn.shapes[side] = shape;
        }
        drawn
    }

    fn is_halved(&self, side: usize, axis: usize) -> bool {
        self.real && side == 1 && self.axes.last() == Some(&axis)
    }

    fn periods(&self, side: usize) -> Vec<usize> {
        let period = |(axis, &len)| if self.is_halved(side, axis) { len / 2 + 1 } else { len };
        self.logical.iter().enumerate().map(period).collect()
    }

    fn describe<M>(&self, fft: Fft<M>) -> Fft<M> {
        let rank = self.logical.len() as isize;
        let written = |&axis| axis as isize - if axis % 2 == 0 { rank } else { 0 };
        let mut fft = fft
            .axes(self.axes.iter().map(written).collect::<Vec<_>>())
            .lengths(self.axes.iter().map(|&axis| self.logical[axis]).collect::<Vec<_>>())
            .spectrum_shape(&self.shapes[1])
            .centered(self.centered)
            .norm(self.norm);
        fft = self.strides[0].iter().fold(fft, Fft::signal_strides);
        self.strides[1].iter().fold(fft, Fft::spectrum_strides)
    }

    /// The real numbers in one side's array, and for each element that the transform uses, the
    /// place of its real part and its place in the packed logical array.
    fn elements(&self, side: usize) -> (usize, Vec<(usize, usize)>) {
        let (shape, periods) = (&self.shapes[side], self.periods(side));
        let parts = if self.real && side == 0 { 1 } else { 2 };
        let mut padded = shape.clone();
        if self.in_place && parts == 1 {
            padded[shape.len() - 1] = 2 * self.periods(1)[shape.len() - 1];
        }
        let given = &self.strides[if self.in_place { 0 } else { side }];
        let strides = given.clone().unwrap_or_else(|| packed(&padded));

        let (mut elements, mut len) = (vec![(0, 0)], 1);
        for axis in 0..shape.len() {
            let (stored, period) = (shape[axis] as isize, periods[axis] as isize);
            let centered =
                self.centered && self.axes.contains(&axis) && !self.is_halved(side, axis);
            let (zero, lowest) = if centered { (stored / 2, -(period / 2)) } else { (0, 0) };
            let first = if strides[axis] < 0 { stored - 1 } else { 0 };
            let used = (0..stored).filter(|p| (lowest..lowest + period).contains(&(p - zero)));
            let step = |&(place, index): &(isize, isize), p: isize| {
                (
                    place + (p - first) * strides[axis],
                    index * period + (p - zero).rem_euclid(period),
                )
            };
            elements =
                elements.iter().flat_map(|e| used.clone().map(move |p| step(e, p))).collect();
            len += (padded[axis] - 1) * strides[axis].unsigned_abs();
        }
        let places =
            elements.iter().map(|&(place, index)| (place as usize * parts, index as usize));
        (len * parts, places.collect())
    }

    /// The transform of the packed logical array.
    fn problem(&self) -> Result<Problem> {
        let (from, to) = (usize::from(self.inverse), usize::from(!self.inverse));
        let (from, to) = (packed(&self.periods(from)), packed(&self.periods(to)));
        let dim = |axis: usize| Dim::new(self.logical[axis], from[axis], to[axis]);
        let (kind, scaling) = match (self.real, self.inverse) {
            (false, false) => (Kind::Forward, self.norm.scalings().0),
            (false, true) => (Kind::Inverse, self.norm.scalings().1),
            (true, false) => (Kind::RealForward, self.norm.scalings().0),
            (true, true) => (Kind::RealInverse, self.norm.scalings().1),
        };
        Problem::builder(kind, Precision::Single)
            .batch((0..self.logical.len()).filter(|axis| !self.axes.contains(axis)).map(dim))
            .axes(self.axes.iter().copied().map(dim))
            .scaling(scaling)
            .build()
    }
}

fn packed(shape: &[usize]) -> Vec<isize> {
    (1..=shape.len()).map(|from| shape[from..].iter().product::<usize>() as isize).collect()
}

/// The strides of a transposed array with gaps, some of whose axes are reversed.
fn scattered(shape: &[usize], random: &mut Random) -> Vec<isize> {
    let mut order: Vec<_> = (0..shape.len()).collect();
    random.shuffle(&mut order);
    let (mut strides, mut span) = (vec![0; shape.len()], 1);
    for axis in order {
        span += random.below(2) as isize;
        strides[axis] = random.pick(&[span, -span]);
        span *= shape[axis] as isize;
    }
    strides
}

fn check<B: FftBackend>(target: &Target<B>, drawn: &Drawn) -> Checked {
    let (from, to) = (usize::from(drawn.inverse), usize::from(!drawn.inverse));
    let is_complex = |side| !drawn.real || side == 1;
    let [(input_len, read), (output_len, written)] = [from, to].map(|side| drawn.elements(side));
    let mut random = Random::new(drawn.seed);
    let mut input = vec![SENTINEL; input_len];
    let mut logical = vec![Complex64::ZERO; drawn.periods(from).iter().product()];
    for (place, index) in read {
        logical[index] = random.coarse(8);
        input[place] = logical[index].re as f32;
        match is_complex(from) {
            true => input[place + 1] = logical[index].im as f32,
            false => logical[index].im = 0.0,
        }
    }

    let mut arrays = [input.clone(), input.clone()];
    if !drawn.in_place {
        arrays[to] = vec![SENTINEL; output_len];
    }
    run(target, drawn, &mut arrays)?;
    ensure!(drawn.in_place || arrays[from] == input, "the input was written");

    let problem = drawn.problem()?;
    let expected = reference(&problem, &logical, &[]);
    let (mut actual, output) = (expected.clone(), &mut arrays[if drawn.in_place { 1 } else { to }]);
    for (place, index) in written {
        let mut take = |place: usize| f64::from(std::mem::replace(&mut output[place], SENTINEL));
        actual[index] =
            Complex64::new(take(place), if is_complex(to) { take(place + 1) } else { 0.0 });
    }
    let is_padded = drawn.in_place && drawn.real;
    ensure!(is_padded || output.iter().all(|&x| x == SENTINEL), "a gap in the output was written");
    close("the result", &actual, &expected, bound(&problem))
}

/// Runs the transform on the signal's and the spectrum's numbers. In place it uses the second.
fn run<B: FftBackend>(target: &Target<B>, drawn: &Drawn, arrays: &mut [Vec<f32>; 2]) -> Result<()> {
    let [signal, spectrum] = arrays;
    let half = |part| spectrum.iter().skip(part).step_by(2).copied().collect::<Vec<_>>();
    let (mut re, mut im) = (half(0), half(1));
    if drawn.on_host {
        let (signal, bins) = (&mut signal[..], &mut spectrum[..]);
        match (drawn.real, drawn.split) {
            (true, _) if drawn.in_place => real_in_place(target, drawn, bins),
            (true, true) => real(target, drawn, signal, &mut (&mut re, &mut im)),
            (true, false) => real(target, drawn, signal, pairs(bins)),
            (false, true) => complex(target, drawn, pairs(signal), &mut (&mut re, &mut im)),
            (false, false) => complex(target, drawn, pairs(signal), pairs(bins)),
        }?;
    } else {
        // One buffer holds them all, from an offset that leaves complex data half aligned.
        let all = [&[SENTINEL], &signal[..], spectrum, &re, &im].concat();
        let mut buffer = Buffer::from_slice(&target.backend, &all)?;
        let mut rest = buffer.slice_mut(1..)?;
        let (mut samples, mut rest) = rest.split_at_mut(signal.len())?;
        let (mut bins, mut rest) = rest.split_at_mut(spectrum.len())?;
        let mut halves = rest.split_at_mut(re.len())?;
        let (mut x, mut y) = (samples.view_mut(), bins.view_mut());
        match (drawn.real, drawn.split) {
            (true, _) if drawn.in_place => real_in_place(target, drawn, &mut y),
            (true, true) => real(target, drawn, &mut x, &mut halves),
            (true, false) => real(target, drawn, &mut x, &mut y.cast()?),
            (false, true) => complex(target, drawn, &mut x.cast()?, &mut halves),
            (false, false) => complex(target, drawn, &mut x.cast()?, &mut y.cast()?),
        }?;
        samples.read(signal)?;
        bins.read(spectrum)?;
        (re, im) = (halves.0.to_vec()?, halves.1.to_vec()?);
    }
    if drawn.split {
        crossfft_core::interleave(&re, &im, spectrum)?;
    }
    Ok(())
}

fn pairs(numbers: &mut [f32]) -> &mut [Complex32] {
    bytemuck::cast_slice_mut(numbers)
}

fn complex<B: FftBackend>(
    target: &Target<B>,
    drawn: &Drawn,
    signal: &mut (impl Output<Complex32, B> + ?Sized),
    spectrum: &mut (impl Output<Complex32, B> + ?Sized),
) -> Result<()> {
    let mut plan = drawn.describe(target.complex(&drawn.shapes[0])).plan(&target.backend)?;
    match (drawn.inverse, drawn.in_place) {
        (false, false) => plan.forward_into(signal, spectrum),
        (true, false) => plan.inverse_into(spectrum, signal),
        (false, true) => plan.forward(spectrum),
        (true, true) => plan.inverse(spectrum),
    }
}

fn real<B: FftBackend>(
    target: &Target<B>,
    drawn: &Drawn,
    signal: &mut (impl Output<f32, B> + ?Sized),
    spectrum: &mut (impl Output<Complex32, B> + ?Sized),
) -> Result<()> {
    let mut plan = drawn.describe(target.real(&drawn.shapes[0])).plan(&target.backend)?;
    if drawn.inverse {
        plan.inverse_into(spectrum, signal)
    } else {
        plan.forward_into(signal, spectrum)
    }
}

fn real_in_place<B: FftBackend>(
    target: &Target<B>,
    drawn: &Drawn,
    data: &mut (impl Output<f32, B> + ?Sized),
) -> Result<()> {
    let mut plan = drawn.describe(target.real(&drawn.shapes[0])).plan(&target.backend)?;
    if drawn.inverse { plan.inverse(data) } else { plan.forward(data) }
}
