//! Small kernels that are written by hand, and their launch.

use crossfft_core::backend::RawView;
use crossfft_core::{FftBackend, Precision, Result};
use crossfft_interpreter::Interpreter;
use crossfft_kernels::runtime::{Driver, Value};
use crossfft_kernels::tree::{
    Address, Array, Builder, Builtin, Expr, GroupShape, Parameter, ParameterKind, Program, Scope,
    SharedArray, Statement, Type,
};
use crossfft_kernels::{Dialect, Kernel, Limits};

pub const THREADS: usize = 8;
pub const GROUPS: usize = 4;
/// The reals in the source and in the sink: one for each thread of the grid.
pub const LEN: usize = THREADS * GROUPS;

/// The numbers from zero.
pub const SOURCE: Array = Array::Device(0);
pub const SINK: Array = Array::Device(1);
pub const COUNTERS: Array = Array::Device(2);
/// A real for each thread.
pub const TILE: Array = Array::Shared(0);
/// One `Int`.
pub const TICKET: Array = Array::Shared(1);

pub fn thread() -> Expr {
    Builtin::Thread.into()
}

pub fn group() -> Expr {
    Builtin::Group.into()
}

/// The thread's number in the grid.
pub fn global() -> Expr {
    group() * THREADS + thread()
}

/// A kernel in `f32` with the arrays above.
pub struct Sketch {
    pub code: Builder,
    pub cluster: usize,
    /// The bytes by which the source is off its allocation's start.
    pub source_offset: usize,
}

impl Sketch {
    pub fn new() -> Self {
        Self { code: Builder::default(), cluster: 1, source_offset: 0 }
    }

    pub fn load(&mut self, from: Address) -> Expr {
        self.code.load("x", Type::Real, from, &Expr::TRUE).into()
    }

    pub fn store(&mut self, to: Address, value: impl Into<Expr>) {
        self.code.store(to, value.into(), &Expr::TRUE);
    }

    pub fn copy(&mut self, from: Address, to: Address) {
        let value = self.load(from);
        self.store(to, value);
    }

    pub fn barrier(&mut self, scope: Scope) {
        self.code.push(Statement::Barrier(scope));
    }

    pub fn when(&mut self, condition: Expr, body: impl FnOnce(&mut Self)) {
        self.code.open_if(&condition);
        body(self);
        self.code.close();
    }

    /// Launches it, and returns the sink.
    pub fn run(self) -> Result<Vec<f32>> {
        let (offsets, device) =
            ([self.source_offset, 0, 0], Interpreter::new(Limits::h100(Dialect::Cuda)));
        let kernel = device.compile(&Kernel::new(self.into_program(), Dialect::Cuda, None))?;
        let arrays = [device.allocate(4 * LEN)?, device.allocate(4 * LEN)?, device.allocate(16)?];
        let mut numbers: Vec<_> = (0..LEN).map(|index| index as f32).collect();
        let args = arrays.iter().zip(offsets).map(|(m, at)| Value::Pointer(RawView::new(m, at)));
        // SAFETY: the arrays are new and as long as `numbers`, and the interpreter checks a kernel.
        unsafe {
            device.upload(bytemuck::cast_slice(&numbers), RawView::new(&arrays[0], 0))?;
            device.launch(&kernel, GROUPS, args)?;
            device.download(RawView::new(&arrays[1], 0), bytemuck::cast_slice_mut(&mut numbers))?;
        }
        Ok(numbers)
    }

    /// Asserts that the launch fails, with each of these phrases and the kernel's name.
    #[track_caller]
    pub fn assert_fault(self, phrases: &[&str]) {
        let message = self.run().expect_err("the fault went unseen").to_string();
        for phrase in phrases.iter().chain(&["in the kernel sketch"]) {
            assert!(message.contains(phrase), "`{phrase}` is not in: {message}");
        }
    }

    fn into_program(self) -> Program {
        Program {
            name: "sketch".into(),
            summary: "a test".into(),
            precision: Precision::Single,
            parameters: vec![
                Parameter::new("source", ParameterKind::Source),
                Parameter::new("sink", ParameterKind::Sink),
                Parameter::new("counters", ParameterKind::Counters),
            ],
            shared: vec![
                SharedArray { name: "tile", element: Type::Real, len: THREADS },
                SharedArray { name: "ticket", element: Type::Int, len: 1 },
            ],
            group: GroupShape { threads: THREADS, occupancy: 1, cluster: self.cluster },
            functions: Vec::new(),
            main: self.code.finish("main", Vec::new()),
        }
    }
}

/// `value(index)` for each index of the sink.
pub fn sink_of(value: impl Fn(usize) -> usize) -> Result<Vec<f32>> {
    Ok((0..LEN).map(|index| value(index) as f32).collect())
}
