//! The formula of a pointwise problem on one run of elements. Common packed cases have loops of
//! their own; the rest go through tiles of separate real and imaginary parts, which vectorise.

use std::mem::MaybeUninit;
use std::slice;

use crossfft_core::Real;
use crossfft_core::problem::{Domain, Op, Pointwise};
use num_complex::{Complex, Complex64};

use super::products;
use crate::InstructionSet;
use crate::operands::Place;

/// The elements in a tile.
pub(super) const TILE: usize = 256;

/// One operand of a run, with strides in bytes.
#[derive(Clone, Copy)]
pub(super) struct Strided {
    pub start: Place,
    pub stride: isize,
    /// The stride along the summed axis.
    pub term: isize,
}

pub(super) struct Run {
    /// `None` where the input is zero.
    pub input: Option<Strided>,
    pub output: Strided,
    pub factor: Strided,
    pub len: usize,
}

pub(super) struct Formula {
    pub pointwise: Pointwise,
    /// The length of the summed axis.
    pub terms: usize,
    pub set: InstructionSet,
}

impl Strided {
    fn at(mut self, element: usize, term: usize) -> Self {
        self.start = self.start.moved(element as isize * self.stride + term as isize * self.term);
        self
    }

    /// The start of the run, if it is one run of memory.
    fn packed<T>(&self, domain: Domain) -> Option<*mut T> {
        let width = size_of::<T>();
        let together = domain == Domain::Real || self.start.im == self.start.re.wrapping_add(width);
        (together && self.stride == (width * domain.parts()) as isize).then(|| self.start.re.cast())
    }

    /// Calls `f(index, re, im)` for `len` elements, with constant strides where they are usual.
    #[inline(always)]
    fn each<T>(&self, domain: Domain, len: usize, mut f: impl FnMut(usize, *mut T, *mut T)) {
        let (re, im) = (self.start.re.cast::<T>(), self.start.im.cast::<T>());
        let step = self.stride / size_of::<T>() as isize;
        if step == 1 {
            (0..len).for_each(|i| f(i, re.wrapping_add(i), im.wrapping_add(i)));
        } else if self.packed::<T>(domain).is_some() {
            (0..len).for_each(|i| f(i, re.wrapping_add(2 * i), re.wrapping_add(2 * i + 1)));
        } else {
            let at = |part: *mut T, i: usize| part.wrapping_offset(i as isize * step);
            (0..len).for_each(|i| f(i, at(re, i), at(im, i)));
        }
    }
}

/// Some elements. A real tile has no imaginary part, rather than a zero one that an infinity would
/// turn into NaN; its `im` holds zeros all the same.
struct Tile<'a, T> {
    re: &'a mut [T],
    im: &'a mut [T],
    complex: bool,
}

type Room<T> = MaybeUninit<[[T; TILE]; 2]>;

impl<'a, T: Real> Tile<'a, T> {
    fn zeros(room: &'a mut Room<T>, len: usize) -> Self {
        let [re, im] = [0, TILE].map(|offset| {
            // SAFETY: each half of the room holds `TILE` numbers, and zero bits are a number.
            unsafe {
                let part = room.as_mut_ptr().cast::<T>().add(offset);
                part.write_bytes(0, len.min(TILE));
                slice::from_raw_parts_mut(part, len.min(TILE))
            }
        });
        Self { re, im, complex: false }
    }

    #[inline(always)]
    fn update(&mut self, f: impl Fn(usize, T, T) -> (T, T)) {
        for (i, (re, im)) in self.re.iter_mut().zip(&mut *self.im).enumerate() {
            (*re, *im) = f(i, *re, *im);
        }
    }

    /// # Safety
    /// `from` has as many elements as the tile.
    unsafe fn load(&mut self, from: Strided, domain: Domain) {
        let len = self.re.len();
        let (re, im) = (&mut self.re[..len], &mut self.im[..len]);
        self.complex = domain == Domain::Complex;
        if self.complex {
            // SAFETY: `each` visits only the tile's elements.
            from.each(domain, len, |i, x: *mut T, y| (re[i], im[i]) = unsafe { (*x, *y) });
        } else {
            // SAFETY: `each` visits only the tile's elements.
            from.each(domain, len, |i, x: *mut T, _| (re[i], im[i]) = (unsafe { *x }, T::zero()));
        }
    }

    /// # Safety
    /// `to` has as many elements as the tile.
    unsafe fn store(&self, to: Strided, domain: Domain) {
        let len = self.re.len();
        let (re, im) = (&self.re[..len], &self.im[..len]);
        if domain == Domain::Complex {
            // SAFETY: `each` visits only the tile's elements.
            to.each(domain, len, |i, x: *mut T, y| unsafe { (*x, *y) = (re[i], im[i]) });
        } else {
            // SAFETY: `each` visits only the tile's elements.
            to.each(domain, len, |i, x: *mut T, _| unsafe { *x = re[i] });
        }
    }

    #[inline(always)]
    fn multiply(&mut self, complex: bool, by: impl Fn(usize) -> (T, T)) {
        match (self.complex, complex) {
            (false, false) => self.update(|i, x, y| (x * by(i).0, y)),
            (true, false) => self.update(|i, x, y| (x * by(i).0, y * by(i).0)),
            (false, true) => self.update(|i, x, _| (x * by(i).0, x * by(i).1)),
            (true, true) => self.update(|i, x, y| {
                let (u, v) = by(i);
                (x * u - y * v, x * v + y * u)
            }),
        }
        self.complex |= complex;
    }

    fn add(&mut self, other: &Tile<T>) {
        let len = self.re.len();
        let (re, im) = (&other.re[..len], &other.im[..len]);
        self.update(|i, x, y| (x + re[i], y + im[i]));
        self.complex |= other.complex;
    }

    fn conjugate(&mut self) {
        if self.complex {
            self.update(|_, x, y| (x, -y));
        }
    }
}

/// `|x + iy|`, by the plain formula where its squares neither overflow nor underflow.
#[inline(always)]
fn magnitude<T: Real>(x: T, y: T) -> T {
    let (x, y) = (x.into_f64(), y.into_f64());
    let square = x * x + y * y;
    let safe = size_of::<T>() == 4 || (1e-280..1e280).contains(&square);
    T::from_f64(if safe { square.sqrt() } else { x.hypot(y) })
}

/// `x + iy` over its magnitude, unless that is zero.
#[inline(always)]
fn sign<T: Real>(x: T, y: T) -> (T, T) {
    let size = magnitude(x, y);
    if size == T::zero() { (x, y) } else { (x / size, y / size) }
}

/// Sets `to[i] = f(from[i], i)`, a chunk at a time so that it vectorises in place too.
///
/// # Safety
/// Both have `len` elements.
#[inline(always)]
unsafe fn map<E: Copy>(from: *const E, to: *mut E, len: usize, f: impl Fn(E, usize) -> E) {
    const CHUNK: usize = 8;
    let whole = len - len % CHUNK;
    // SAFETY: every index is below `len`.
    unsafe {
        for start in (0..whole).step_by(CHUNK) {
            let chunk: [E; CHUNK] = std::array::from_fn(|i| f(*from.add(start + i), start + i));
            *to.add(start).cast() = chunk;
        }
        (whole..len).for_each(|i| *to.add(i) = f(*from.add(i), i));
    }
}

impl Formula {
    /// # Safety
    /// Each operand that the formula uses has the run's elements, for each term.
    pub unsafe fn apply<T: Real>(&self, run: &Run, alpha: Complex64) {
        let alpha = Complex::new(T::from_f64(alpha.re), T::from_f64(alpha.im));
        // SAFETY: each tile is a part of the run.
        unsafe {
            if self.packed::<T>(run, alpha).or_else(|| self.reshape::<T>(run)).is_none() {
                (0..run.len).step_by(TILE).for_each(|at| self.tile::<T>(run, at, alpha));
            }
        }
    }

    /// Does the run and returns `Some`, if it is one of the common packed cases.
    unsafe fn packed<T: Real>(&self, run: &Run, alpha: Complex<T>) -> Option<()> {
        let Pointwise { op, input, factor, output, accumulate, .. } = self.pointwise;
        if input != output || alpha.im != T::zero() {
            return None;
        } else if self.terms > 1 {
            // SAFETY: the caller's promise.
            return unsafe { self.packed_sums(run, alpha.re) };
        }
        let (to, numbers) = (run.output.packed::<T>(output)?, run.len * output.parts());
        let from = run.input.map(|from| from.packed::<T>(input));
        let scale = alpha.re;
        // SAFETY: packed operands have `numbers` numbers in a row.
        unsafe {
            match (op, from, accumulate) {
                (Op::Copy, None, false) => to.write_bytes(0, numbers),
                (Op::Copy, Some(from), false) => to.copy_from(from?, numbers),
                (Op::Scale, Some(from), false) => map(from?, to, numbers, |x, _| x * scale),
                (Op::Scale, Some(from), true) => {
                    map(from?, to, numbers, |x, i| *to.add(i) + x * scale)
                }
                (Op::Multiply, Some(from), false) if factor == input => {
                    let (from, by) = (from?, run.factor.packed::<T>(factor)?);
                    if input == Domain::Real {
                        map(from, to, numbers, |x, i| x * *by.add(i) * scale);
                    } else {
                        let by = by.cast::<Complex<T>>();
                        let product = |x: Complex<T>, i| (x * *by.add(i)).scale(scale);
                        map(from.cast(), to.cast(), run.len, product);
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// Does the run and returns `Some`, if it is a sum of products of packed complex numbers.
    unsafe fn packed_sums<T: Real>(&self, run: &Run, scale: T) -> Option<()> {
        if self.pointwise != Pointwise::new(Op::Multiply, Domain::Complex, Domain::Complex) {
            return None;
        }
        let terms =
            |side: Strided| Some((side.packed::<T>(Domain::Complex)?.cast_const(), side.term));
        let operands = [terms(run.input?)?, terms(run.factor)?];
        let to = run.output.packed::<T>(Domain::Complex)?;
        // SAFETY: each packed operand has the run's elements in a row, for each term.
        unsafe { products::sum(self.set, operands, self.terms, scale, to, run.len) };
        Some(())
    }

    /// Does the run and returns `Some`, if it is a copy between packed split and interleaved data.
    unsafe fn reshape<T: Real>(&self, run: &Run) -> Option<()> {
        if self.pointwise != Pointwise::new(Op::Copy, Domain::Complex, Domain::Complex) {
            return None;
        }
        let (from, to) = (run.input?, run.output);
        let planes =
            |side: Strided| Some((side.packed::<T>(Domain::Real)?, side.start.im.cast::<T>()));
        let pairs = |side: Strided| Some(side.packed::<T>(Domain::Complex)?.cast::<[T; 2]>());
        // SAFETY: each plane has a number, and each packed side a pair, for every element.
        unsafe {
            if let Some(((re, im), to)) = planes(from).zip(pairs(to)) {
                (0..run.len).for_each(|i| *to.add(i) = [*re.add(i), *im.add(i)]);
            } else {
                let (from, (re, im)) = pairs(from).zip(planes(to))?;
                (0..run.len).for_each(|i| [*re.add(i), *im.add(i)] = *from.add(i));
            }
        }
        Some(())
    }

    /// Does the elements of the run from `at`, as many as a tile holds.
    unsafe fn tile<T: Real>(&self, run: &Run, at: usize, alpha: Complex<T>) {
        let Pointwise { op, input, factor, output, accumulate, .. } = self.pointwise;
        let (len, mut rooms) = (TILE.min(run.len - at), [Room::uninit(); 3]);
        let [first, second, third] = &mut rooms;
        let load = |x: &mut Tile<T>, term| match run.input {
            // SAFETY: the tile is a part of the run.
            Some(from) => unsafe { x.load(from.at(at, term), input) },
            None => x.update(|_, _, _| (T::zero(), T::zero())),
        };
        let mut x = Tile::zeros(first, len);
        load(&mut x, 0);
        match op {
            Op::Fill => x.update(|_, _, _| (alpha.re, alpha.im)),
            Op::Conjugate => x.conjugate(),
            Op::Magnitude if !x.complex => x.update(|_, x, y| (x.abs(), y)),
            Op::Magnitude => x.update(|_, x, y| (magnitude(x, y), T::zero())),
            Op::Power => x.update(|_, x, y| (x * x + y * y, T::zero())),
            Op::Sign if !x.complex => x.update(|_, x, y| (sign(x, T::zero()).0, y)),
            Op::Sign => x.update(|_, x, y| sign(x, y)),
            Op::Multiply | Op::MultiplyConjugate => {
                let mut w = Tile::zeros(second, len);
                let mut multiply = |x: &mut Tile<T>, term| {
                    // SAFETY: the tile is a part of the run.
                    unsafe { w.load(run.factor.at(at, term), factor) };
                    if op == Op::MultiplyConjugate {
                        w.conjugate();
                    }
                    let (re, im) = (&w.re[..x.re.len()], &w.im[..x.re.len()]);
                    x.multiply(w.complex, |i| (re[i], im[i]));
                };
                multiply(&mut x, 0);
                let mut next = Tile::zeros(third, if self.terms > 1 { len } else { 0 });
                for term in 1..self.terms {
                    load(&mut next, term);
                    multiply(&mut next, term);
                    x.add(&next);
                }
            }
            _ => {}
        }
        x.complex &= !matches!(op, Op::Magnitude | Op::Power);
        if !matches!(op, Op::Fill | Op::Copy) && alpha != Complex::from(T::one()) {
            x.multiply(alpha.im != T::zero(), |_| (alpha.re, alpha.im));
        }
        let to = run.output.at(at, 0);
        if accumulate {
            let mut old = Tile::zeros(second, len);
            // SAFETY: the tile is a part of the run.
            unsafe { old.load(to, output) };
            x.add(&old);
        }
        // SAFETY: the tile is a part of the run.
        unsafe { x.store(to, output) };
    }
}
