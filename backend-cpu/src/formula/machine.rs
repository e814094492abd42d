//! Runs a formula's steps on one block of terms.

use std::slice;

use crossfft_core::Real;
use crossfft_core::backend::RawView;
use crossfft_core::formula::{Counter, Format, Layout, Step, Walk};
use crossfft_core::problem::Domain;

use super::block::{self, vectorised};
use super::program::Program;
use super::storage;
use crate::plan::address;
use crate::{CpuMemory, InstructionSet};

/// Registers start on a cache line, so that no vector straddles two.
const LINE_BYTES: usize = 64;

/// One run of a program, with arrays that cover its layouts.
pub(super) struct Call<'a> {
    program: &'a Program,
    pub set: InstructionSet,
    arrays: &'a [RawView<'a, CpuMemory>],
    scalars: &'a [f64],
}

impl<'a> Call<'a> {
    /// # Safety
    /// As for `FftBackend::execute_formula`, for as long as the call lives.
    pub unsafe fn new(
        program: &'a Program,
        set: InstructionSet,
        arrays: &'a [RawView<'a, CpuMemory>],
        scalars: &'a [f64],
    ) -> Self {
        Self { program, set, arrays, scalars }
    }

    /// The real numbers from the start of a cache line to the output's first.
    pub fn output_misalignment<T>(&self) -> usize {
        address(self.arrays[0]).addr() % LINE_BYTES / size_of::<T>()
    }

    /// Writes the elements from `output` on, given their real parts and any imaginary parts.
    ///
    /// # Safety
    /// `T` is the formula's type, the elements exist, and no other thread is using them.
    pub unsafe fn store<T: Real>(&self, output: usize, [re, im]: [&[T]; 2]) {
        let formula = &self.program.formula;
        if !self.program.has_plain_output {
            // SAFETY: the caller's promise.
            return unsafe { self.store_by_stretches(output, [re, im]) };
        }
        // SAFETY: the caller's promise. No value is borrowed from an array that is written.
        let elements = |array: usize, parts: usize| unsafe {
            let start = address(self.arrays[array]).cast::<T>().add(output * parts);
            slice::from_raw_parts_mut(start, re.len() * parts)
        };
        match formula.arrays[0].domain {
            Domain::Complex => block::interleave(self.set, elements(0, 2), re, im),
            Domain::Real => {
                let planes = [re, im].into_iter().enumerate().take(formula.written);
                planes.for_each(|(plane, values)| elements(plane, 1).copy_from_slice(values));
            }
        }
    }

    /// [`store`](Self::store), to an output that is strided or narrow, and so is not split.
    unsafe fn store_by_stretches<T: Real>(&self, output: usize, [re, im]: [&[T]; 2]) {
        let (operand, array) = (&self.program.formula.arrays[0], address(self.arrays[0]));
        let (set, format, run) = (self.set, operand.format, Run::Outputs { output, term: 0 });
        for Stretch { start, len, offset, stride } in run.stretches(&operand.layout, re.len()) {
            let (at, own) = ((offset, stride), start..start + len);
            // SAFETY: the caller's promise.
            unsafe {
                match operand.domain {
                    Domain::Real => storage::write(set, format, array, at, [&re[own]]),
                    Domain::Complex => {
                        storage::write(set, format, array, at, [&re[own.clone()], &im[own]])
                    }
                }
            }
        }
    }

    /// `len` numbers of an array from `first` on, which the caller is to read.
    ///
    /// # Safety
    /// They are within the array's layout, and nothing writes them while they are borrowed.
    unsafe fn numbers<T>(&self, array: usize, first: isize, len: usize) -> &'a [T] {
        let start = address(self.arrays[array]).cast::<T>();
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(start.offset(first), len) }
    }
}

/// The first term of a block, and the way that the others follow it.
#[derive(Clone, Copy)]
pub(super) enum Run {
    /// The same term of the next outputs.
    Outputs { output: usize, term: usize },
    /// The next terms of the same output.
    Terms { output: usize, term: usize },
}

/// A part of a block in which a layout has one stride.
struct Stretch {
    /// Its first place in the block.
    start: usize,
    len: usize,
    offset: isize,
    stride: isize,
}

impl Run {
    fn stretches(self, layout: &Layout, len: usize) -> impl Iterator<Item = Stretch> {
        let (walk, first, base): (&Walk, _, _) = match self {
            Self::Outputs { output, term } => (&layout.kept, output, layout.reduced.offset(term)),
            Self::Terms { output, term } => (&layout.reduced, term, layout.kept.offset(output)),
        };
        let (row, stride) = walk.0.last().copied().unwrap_or((usize::MAX, 0));
        let mut done = 0;
        std::iter::from_fn(move || {
            let (start, place) = (done, first + done);
            (start < len).then(|| {
                done += (len - start).min(row - place % row);
                Stretch { start, len: done - start, offset: base + walk.offset(place), stride }
            })
        })
    }
}

/// One thread's registers.
pub(super) struct Machine<'a, T> {
    call: &'a Call<'a>,
    _memory: Vec<T>,
    first_register: *mut T,
    /// The numbers from one register to the next.
    register_len: usize,
    /// Where each step's values are: in its register, or in an input that holds them as they are.
    values: Vec<*const T>,
}

impl<'a, T: Real> Machine<'a, T> {
    /// A machine for blocks of up to `block` terms.
    pub fn new(call: &'a Call<'a>, block: usize) -> Self {
        let program = call.program;
        assert_eq!(T::PRECISION, program.formula.precision);
        let line = LINE_BYTES / size_of::<T>();
        let register_len = block.next_multiple_of(line);
        let mut memory = vec![T::zero(); program.register_count * register_len + line];
        let skipped = memory.as_ptr().align_offset(LINE_BYTES).min(line);
        let first_register = memory[skipped..].as_mut_ptr();
        let values = vec![std::ptr::null(); program.registers.len()];
        let mut machine = Self { call, _memory: memory, first_register, register_len, values };
        let origin = Run::Outputs { output: 0, term: 0 };
        program.prologue.iter().for_each(|&place| machine.step(place, origin, register_len));
        machine
    }

    /// The real and imaginary parts of `len` terms, which must exist. Real terms have none of the
    /// second.
    pub fn compute(&mut self, run: Run, len: usize) -> [&[T]; 2] {
        assert!(len <= self.register_len);
        let program = self.call.program;
        program.body.iter().for_each(|&place| self.step(place, run, len));
        // SAFETY: a result keeps its register to the end of the block.
        let part = |&result: &usize| unsafe { slice::from_raw_parts(self.values[result], len) };
        [0, 1].map(|place| program.formula.results.get(place).map_or(&[][..], part))
    }

    /// Computes and writes `len` elements of a map, from `output` on.
    ///
    /// # Safety
    /// The elements exist, and no other thread is using them.
    pub unsafe fn map(&mut self, output: usize, len: usize) {
        let (call, run) = (self.call, Run::Outputs { output, term: 0 });
        let Some((&last, others)) =
            call.program.body.split_last().filter(|_| call.program.writes_output)
        else {
            // SAFETY: the caller's promise.
            return unsafe { call.store(output, self.compute(run, len)) };
        };
        assert!(len <= self.register_len);
        others.iter().for_each(|&place| self.step(place, run, len));
        let elements = address(call.arrays[0]).cast::<T>().wrapping_add(output);
        // SAFETY: the caller's promise, and the program has checked this step.
        unsafe { self.step_into(elements, last, run, len) };
    }

    fn step(&mut self, place: usize, run: Run, len: usize) {
        let offset = self.call.program.registers[place] * self.register_len;
        // SAFETY: the register has room for a block, and none of the operands is in it.
        unsafe { self.step_into(self.first_register.wrapping_add(offset), place, run, len) };
    }

    /// # Safety
    /// `register` has room for `len` numbers. It is apart from the step's operands, but for those of
    /// a binary step, which may be the very same numbers.
    unsafe fn step_into(&mut self, register: *mut T, place: usize, run: Run, len: usize) {
        let Call { program, set, scalars, .. } = *self.call;
        if let Some(pair) = program.pairs[place] {
            // SAFETY: the caller's promise. The operands keep their registers until the pair has run.
            unsafe { pair.run(set, register, pair.operands.map(|step| self.values[step]), len) };
            self.values[place] = register;
            return;
        }
        // SAFETY: the caller's promise.
        let to = unsafe { slice::from_raw_parts_mut(register, len) };
        // SAFETY: an operand has been computed, and keeps its register until its last use.
        let value = |operand: usize| unsafe { slice::from_raw_parts(self.values[operand], len) };
        let other = |operand: usize| (self.values[operand] != register).then(|| value(operand));
        match program.formula.steps[place] {
            Step::Constant(bits) => to.fill(T::from_f64(f64::from_bits(bits))),
            Step::Scalar(scalar) => to.fill(T::from_f64(scalars[scalar])),
            Step::Load { array, part } => {
                if let Some(in_place) = self.load(to, array, part, run) {
                    self.values[place] = in_place.as_ptr();
                    return;
                }
            }
            Step::Index(counter) => count(set, to, &program.formula.counters[counter], run),
            Step::Unary(function, [a]) => block::unary(set, function, to, value(a)),
            Step::Binary(operation, [a, b]) => {
                block::binary(set, operation, to, [other(a), other(b)])
            }
            Step::Select(operands) => block::select(set, to, operands.map(value)),
        }
        self.values[place] = register;
    }

    /// Copies one part of an array's elements, or returns them if they can be used where they lie.
    fn load(&self, to: &mut [T], array: usize, part: usize, run: Run) -> Option<&'a [T]> {
        let formula = &self.call.program.formula;
        let (operand, block) = (&formula.arrays[array], to.len());
        let (set, parts) = (self.call.set, operand.domain.parts());
        let read = |to: &mut [T], offset: isize, stride: isize| {
            let at = (offset * parts as isize + part as isize, stride * parts as isize);
            // SAFETY: the terms exist, and those of the output are this thread's own.
            unsafe { storage::read(set, operand.format, address(self.call.arrays[array]), at, to) };
        };
        if operand.layout.is_uniform() {
            read(to, 0, 0);
            return None;
        }
        for Stretch { start, len, offset, stride } in run.stretches(&operand.layout, block) {
            let to = &mut to[start..][..len];
            if stride != 1 || operand.format != Format::Native {
                read(to, offset, stride);
                continue;
            }
            // SAFETY: as for `read`, and these elements have no gaps between them.
            let numbers = unsafe { self.call.numbers(array, offset * parts as isize, len * parts) };
            let may_stay = array >= formula.written || self.call.program.writes_output;
            if len == block && parts == 1 && may_stay {
                return Some(numbers);
            }
            block::gather(set, to, numbers, part);
        }
        None
    }
}

fn count<T: Real>(set: InstructionSet, to: &mut [T], counter: &Counter, run: Run) {
    let period = counter.period.map_or(f64::INFINITY, |period| period as f64);
    for Stretch { start, len, offset, stride } in run.stretches(&counter.layout, to.len()) {
        let (to, first, stride) = (&mut to[start..][..len], offset as f64, stride as f64);
        vectorised!(set, {
            for (value, place) in to.iter_mut().zip(0..len as i32) {
                let index = first + f64::from(place) * stride;
                *value = T::from_f64(if 2.0 * index < period { index } else { index - period });
            }
        });
    }
}
