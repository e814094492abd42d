//! The backend under test, with its memory and plans in a form whose precision is a value.

use std::sync::{Condvar, Mutex, PoisonError};

use crossfft_core::backend::PlanOptions;
use crossfft_core::problem::Problem;
use crossfft_core::raw::{Arguments, RawPlan};
use crossfft_core::{Buffer, Fft, FftBackend, Precision, Real, Result, mode};

use crate::checks::{Plane, Stop};

/// A device, and the options of every plan made on it.
#[derive(Clone)]
pub(crate) struct Target<B> {
    pub backend: B,
    pub options: PlanOptions,
}

impl<B: FftBackend> Target<B> {
    pub fn plan(&self, problem: &Problem) -> Result<RawPlan<B>> {
        RawPlan::new(&self.backend, problem, &self.options)
    }

    /// `Fft::complex` with this target's options, which plans each call on its first use.
    pub fn complex(&self, shape: &[usize]) -> Fft<mode::Complex> {
        Fft::complex(shape).engine(self.options.engine).effort(self.options.effort).prepare([])
    }

    /// `Fft::real`, in the same way.
    pub fn real(&self, shape: &[usize]) -> Fft<mode::Real> {
        Fft::real(shape).engine(self.options.engine).effort(self.options.effort).prepare([])
    }

    /// Whether the device is the host itself, which has no kernels to compile.
    pub fn computes_on_host(&self) -> bool {
        // SAFETY: the range is empty, and the result is not used.
        unsafe { self.backend.borrow_host(std::ptr::NonNull::<u64>::dangling().cast(), 0) }
            .is_some()
    }

    pub fn zeros(&self, precision: Precision, numbers: usize) -> Result<Memory<B>> {
        Ok(match precision {
            Precision::Single => Memory::Single(Buffer::zeros(&self.backend, numbers)?),
            _ => Memory::Double(Buffer::zeros(&self.backend, numbers)?),
        })
    }

    pub fn upload(&self, plane: &Plane) -> Result<Memory<B>> {
        let mut memory = self.zeros(plane.precision(), plane.numbers())?;
        memory.write(0, plane)?;
        Ok(memory)
    }

    /// Plans a large problem, and waits until the running cases leave room for arrays of these many
    /// real numbers and a workspace as large as either. Skips the case if that could never be.
    pub fn plan_large(
        &self,
        problem: &Problem,
        numbers: [usize; 2],
    ) -> Result<(Room, RawPlan<B>), Stop> {
        let precision = problem.precision();
        let [input, output] = numbers.map(|numbers| (numbers * precision.bytes()) as u64);
        let (info, largest) = (self.backend.info(), input.max(output));
        let (bytes, budget) = (input + output + largest, info.memory_bytes / 4 * 3);
        if bytes > info.memory_bytes / 8 * 7 || largest > info.max_allocation_bytes {
            let [needed, each] = [bytes, largest].map(|bytes| bytes.div_ceil(1 << 30));
            return Err(Stop::Skipped(format!(
                "it needs {needed} GiB, in allocations of {each} GiB"
            )));
        }
        let item = problem.to_builder().batch([]).build()?;
        let [item_input, item_output] = [
            item.input_reach().len() * item.kind().input_domain().parts(),
            item.output_reach().len() * item.kind().output_domain().parts(),
        ];
        let span = item_input.max(item_output) as u64 * precision.bytes() as u64;
        if span > info.max_transform_bytes {
            let limit = info.max_transform_bytes;
            return Err(Stop::Skipped(format!(
                "one transform spans {span} bytes, and the device's limit is {limit}"
            )));
        }
        let plan = self.plan(problem)?;
        let taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = FREED.wait_while(taken, |taken| *taken > 0 && *taken + bytes > budget);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Ok((Room(bytes), plan))
    }
}

/// The bytes that running cases have reserved, on any device: two may be the same hardware.
static TAKEN: Mutex<u64> = Mutex::new(0);
static FREED: Condvar = Condvar::new();

/// A reservation, which ends on drop.
pub(crate) struct Room(u64);

impl Drop for Room {
    fn drop(&mut self) {
        *TAKEN.lock().unwrap_or_else(PoisonError::into_inner) -= self.0;
        FREED.notify_all();
    }
}

/// Real numbers on the device.
pub(crate) enum Memory<B: FftBackend> {
    Single(Buffer<f32, B>),
    Double(Buffer<f64, B>),
}

impl<B: FftBackend> Memory<B> {
    pub fn write(&mut self, start: usize, plane: &Plane) -> Result<()> {
        let range = start..start + plane.numbers();
        match self {
            Self::Single(buffer) => buffer.slice_mut(range)?.write(&plane.to_vec()),
            Self::Double(buffer) => buffer.slice_mut(range)?.write(&plane.to_vec()),
        }
    }

    pub fn read(&self, start: usize, numbers: usize) -> Result<Plane> {
        let range = start..start + numbers;
        Ok(match self {
            Self::Single(buffer) => Plane::of(&buffer.slice(range)?.to_vec()?),
            Self::Double(buffer) => Plane::of(&buffer.slice(range)?.to_vec()?),
        })
    }

    /// Runs a plan whose output is this memory. In place it has no other input.
    pub fn compute(
        &mut self,
        plan: &mut RawPlan<B>,
        input: Option<&Self>,
        factor: Option<&Self>,
    ) -> Result<()> {
        fn typed<T: Real, B: FftBackend>(
            plan: &mut RawPlan<B>,
            output: &mut Buffer<T, B>,
            [input, factor]: [Option<&Buffer<T, B>>; 2],
        ) -> Result<()> {
            let arguments = match input {
                Some(input) => Arguments::new(input, output),
                None => Arguments::in_place(output),
            };
            plan.execute(factor.into_iter().fold(arguments, Arguments::factor))
        }
        match self {
            Self::Single(output) => typed(plan, output, [input, factor].map(|m| m?.single())),
            Self::Double(output) => typed(plan, output, [input, factor].map(|m| m?.double())),
        }
    }

    fn single(&self) -> Option<&Buffer<f32, B>> {
        if let Self::Single(buffer) = self { Some(buffer) } else { None }
    }

    fn double(&self) -> Option<&Buffer<f64, B>> {
        if let Self::Double(buffer) = self { Some(buffer) } else { None }
    }
}
