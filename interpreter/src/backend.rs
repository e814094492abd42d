//! [`Interpreter`] as a backend, and as the driver under the plans that the GPU backends share.

use std::convert::Infallible;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crossfft_core::backend::{DeviceKind, Operands, PlanInfo, PlanOptions, RawView};
use crossfft_core::formula::{Format, Formula, FormulaPlan, Operand};
use crossfft_core::problem::{Domain, Kind, Placement, Problem};
use crossfft_core::{DeviceInfo, Effort, Error, FftBackend, Result};
use crossfft_kernels::runtime::{self, Driver, GpuPlan, LoadedKernels, Value};
use crossfft_kernels::tree::Program;
use crossfft_kernels::vendor::{Call, Library};
use crossfft_kernels::{Kernel, Limits, Recipe};

use crate::machine;
use crate::memory::{Grant, Memory};

const NAME: &str = "interpreter";
const MEMORY_BYTES: u64 = 2 << 30;

type Choose = dyn Fn(&Problem, &Limits) -> Result<Recipe> + Send + Sync;
type Rewrite = dyn Fn(&mut Program) + Send + Sync;

/// A GPU that is acted out on the host. A kernel's fault is an [`Error::Driver`].
#[derive(Clone)]
pub struct Interpreter {
    device: Arc<Device>,
    choose: Option<Arc<Choose>>,
    misaligns: bool,
    rewrite: Option<Arc<Rewrite>>,
    /// The number of the run of a plan that this handle launches the kernels of, or zero.
    run: u64,
}

struct Device {
    info: DeviceInfo,
    limits: Limits,
    kernels: LoadedKernels<Arc<Program>>,
    explanations: Mutex<Vec<String>>,
    runs: AtomicU64,
    launches: AtomicU64,
}

impl Interpreter {
    /// A device with these limits, and no vendor's library.
    pub fn new(limits: Limits) -> Self {
        let mut info = DeviceInfo::new(NAME, NAME, DeviceKind::Other, MEMORY_BYTES);
        info.supports_f64 = limits.has_f64;
        let device = Device {
            info,
            limits,
            kernels: LoadedKernels::default(),
            explanations: Mutex::default(),
            runs: AtomicU64::new(0),
            launches: AtomicU64::new(0),
        };
        Self { device: Arc::new(device), choose: None, misaligns: false, rewrite: None, run: 0 }
    }

    /// Runs each transform with the recipe that `choose` gives, as a tuning file may ask.
    #[must_use]
    pub fn choosing(
        self,
        choose: impl Fn(&Problem, &Limits) -> Result<Recipe> + Send + Sync + 'static,
    ) -> Self {
        Self { choose: Some(Arc::new(choose)), ..self }
    }

    /// Takes the address of every operand to be one real number further on than it is, so that
    /// complex arrays lose their alignment.
    #[must_use]
    pub fn misaligning(self) -> Self {
        Self { misaligns: true, ..self }
    }

    /// Gives each kernel to `rewrite` as it is loaded, to look at it or to plant a fault.
    #[must_use]
    pub fn rewriting(self, rewrite: impl Fn(&mut Program) + Send + Sync + 'static) -> Self {
        Self { rewrite: Some(Arc::new(rewrite)), ..self }
    }

    /// The explanation of every plan made so far.
    pub fn explanations(&self) -> Vec<String> {
        self.device.explanations.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl fmt::Debug for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interpreter").field("limits", self.limits()).finish_non_exhaustive()
    }
}

/// A plan on an [`Interpreter`].
#[derive(Debug)]
pub struct Plan {
    inner: GpuPlan<Interpreter>,
    problem: Problem,
}

impl FftBackend for Interpreter {
    type Memory = Memory;
    type Plan = Plan;

    fn info(&self) -> &DeviceInfo {
        &self.device.info
    }

    fn same_queue(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.device, &other.device)
    }

    fn allocate(&self, bytes: usize) -> Result<Memory> {
        let memory = (bytes as u64 <= MEMORY_BYTES).then(|| Memory::zeroed(bytes)).flatten();
        memory.ok_or_else(|| Error::OutOfMemory { bytes: bytes as u128, device: NAME.into() })
    }

    unsafe fn upload(&self, from: &[u8], to: RawView<'_, Memory>) -> Result<()> {
        to.memory.lock().write(to.offset, from);
        Ok(())
    }

    unsafe fn download(&self, from: RawView<'_, Memory>, to: &mut [u8]) -> Result<()> {
        to.copy_from_slice(&from.memory.lock().bytes[from.offset..][..to.len()]);
        Ok(())
    }

    unsafe fn copy(
        &self,
        from: RawView<'_, Memory>,
        to: RawView<'_, Memory>,
        bytes: usize,
    ) -> Result<()> {
        let copied = from.memory.lock().bytes[from.offset..][..bytes].to_vec();
        to.memory.lock().write(to.offset, &copied);
        Ok(())
    }

    fn plan(&self, problem: &Problem, options: &PlanOptions) -> Result<Plan> {
        // The interpreter's times would mean nothing, and would be stored among the user's.
        let mut options = options.clone();
        options.effort = Effort::Estimate;
        let inner = match &self.choose {
            Some(choose) if !matches!(problem.kind(), Kind::Pointwise(_)) => {
                GpuPlan::with_recipe(self, problem, choose(problem, self.limits())?)?
            }
            _ => GpuPlan::new(self, problem, &options)?,
        };
        let explanation = inner.info().explanation.clone();
        self.device.explanations.lock().unwrap_or_else(PoisonError::into_inner).push(explanation);
        Ok(Plan { inner, problem: problem.clone() })
    }

    fn clone_plan(&self, plan: &Plan) -> Result<Plan> {
        Ok(Plan { inner: plan.inner.clone_for(self)?, problem: plan.problem.clone() })
    }

    fn plan_info<'p>(&self, plan: &'p Plan) -> &'p PlanInfo {
        plan.inner.info()
    }

    unsafe fn execute(&self, plan: &mut Plan, operands: &Operands<'_, Memory>) -> Result<()> {
        let problem = &plan.problem;
        let skew_of =
            |format: Format| if self.misaligns { format.bytes(problem.precision()) } else { 0 };
        let [input_skew, output_skew] = problem.stored_types().map(|(format, _)| skew_of(format));
        let skew = skew_of(Format::Native);
        let [input, output, factor] = Extent::of_operands(problem);
        let workspace = Extent::of_workspace(plan.inner.info().workspace_bytes);
        if let Some(view) = operands.workspace {
            view.memory.lock().forget(workspace.at(view.offset).bytes);
        }

        // Each operand is passed as memory of its own, which ends where the operand does.
        let confine = |view: RawView<'_, Memory>, extent: &Extent, skew| {
            (view.memory.granted(extent.at(view.offset), skew), view.offset)
        };
        let held = [
            confine(operands.input, &input, input_skew),
            confine(operands.output, &output, output_skew),
        ];
        let optional = [
            operands.input_imag.map(|view| confine(view, &input, skew)),
            operands.output_imag.map(|view| confine(view, &output, skew)),
            operands.factor.map(|view| confine(view, &factor, skew)),
            operands.workspace.map(|view| confine(view, &workspace, 0)),
        ];
        fn view((memory, offset): &(Memory, usize)) -> RawView<'_, Memory> {
            RawView::new(memory, *offset)
        }
        let mut confined = Operands::new(view(&held[0]), view(&held[1]));
        [confined.input_imag, confined.output_imag, confined.factor, confined.workspace] =
            optional.each_ref().map(|operand| operand.as_ref().map(view));
        confined.alpha = operands.alpha;

        let run = self.device.runs.fetch_add(1, Ordering::Relaxed) + 1;
        // SAFETY: the caller's promise, about the same allocations.
        unsafe { plan.inner.execute(&Self { run, ..self.clone() }, &confined) }
    }

    fn fuses_maps(&self) -> bool {
        true
    }

    fn plan_formula(&self, formula: &Formula) -> Result<FormulaPlan> {
        let plan = runtime::plan_formula(self, formula)?;
        let (mut extents, workspace_bytes) = (Extent::of_formula(formula), plan.workspace_bytes);
        extents.push(Extent::of_workspace(workspace_bytes));
        Ok(FormulaPlan::new((plan, extents), workspace_bytes))
    }

    unsafe fn execute_formula(
        &self,
        plan: &FormulaPlan,
        arrays: &[RawView<'_, Memory>],
        scalars: &[f64],
    ) -> Result<()> {
        let (inner, extents): &(FormulaPlan, Vec<Extent>) = plan.own()?;
        if let Some(workspace) = arrays.get(extents.len() - 1) {
            workspace
                .memory
                .lock()
                .forget(workspace.offset..workspace.offset + plan.workspace_bytes);
        }
        let confine = |(view, extent): (&RawView<'_, Memory>, &Extent)| {
            view.memory.granted(extent.at(view.offset), 0)
        };
        let held: Vec<_> = arrays.iter().zip(extents).map(confine).collect();
        let confined: Vec<_> = held
            .iter()
            .zip(arrays)
            .map(|(memory, view)| RawView::new(memory, view.offset))
            .collect();
        let run = self.device.runs.fetch_add(1, Ordering::Relaxed) + 1;
        // SAFETY: the caller's promise, about the same allocations.
        unsafe {
            runtime::execute_formula(&Self { run, ..self.clone() }, inner, &confined, scalars)
        }
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

/// What a problem may do with an operand: the bytes round its origin, and whether to write them.
#[derive(Clone)]
struct Extent {
    bytes: Range<isize>,
    is_writable: bool,
}

impl Extent {
    fn new(reach: Range<isize>, element_bytes: usize, is_writable: bool) -> Self {
        let size = element_bytes as isize;
        Self { bytes: reach.start * size..reach.end * size, is_writable }
    }

    /// Those of the input, the output and the factor.
    fn of_operands(problem: &Problem) -> [Self; 3] {
        let (placement, [input_bytes, output_bytes]) =
            (problem.placement(), problem.stride_bytes());
        let mut input =
            Self::new(problem.input_reach(), input_bytes, placement != Placement::OutOfPlace);
        let mut output = Self::new(problem.output_reach(), output_bytes, true);
        if placement == Placement::InPlace {
            let (reads, writes) = (&input.bytes, &output.bytes);
            input.bytes = reads.start.min(writes.start)..reads.end.max(writes.end);
            output = input.clone();
        }
        let factor_bytes =
            problem.factor_domain().map_or(1, Domain::parts) * problem.precision().bytes();
        [input, output, Self::new(problem.factor_reach(), factor_bytes, false)]
    }

    /// Those of a formula's arrays.
    fn of_formula(formula: &Formula) -> Vec<Self> {
        let extent = |(place, array): (usize, &Operand)| {
            Self::new(
                array.layout.reach(),
                array.element_bytes(formula.precision),
                place < formula.written,
            )
        };
        formula.arrays.iter().enumerate().map(extent).collect()
    }

    fn of_workspace(bytes: usize) -> Self {
        Self { bytes: 0..bytes as isize, is_writable: true }
    }

    fn at(&self, origin: usize) -> Grant {
        let place = |bytes| origin.saturating_add_signed(bytes);
        Grant {
            bytes: place(self.bytes.start)..place(self.bytes.end),
            is_writable: self.is_writable,
        }
    }
}

impl Driver for Interpreter {
    type Kernel = Arc<Program>;
    type VendorPlan = Infallible;

    const CACHES_CHOICES: bool = false;

    fn limits(&self) -> &Limits {
        &self.device.limits
    }

    fn loaded_kernels(&self) -> &LoadedKernels<Arc<Program>> {
        &self.device.kernels
    }

    fn compile(&self, kernel: &Kernel) -> Result<Arc<Program>> {
        let refuse = |log: String| Error::Build { compiler: "the interpreter", log };
        let mut program = Arc::clone(&kernel.program);
        let limits = self.limits();
        for (what, needed, most) in [
            ("threads in a group", program.group.threads, limits.max_threads),
            ("bytes of shared memory", program.shared_offsets().1, limits.shared_bytes),
            ("groups in a cluster", program.group.cluster, limits.max_cluster),
        ] {
            if needed > most {
                return Err(refuse(format!("{} has {needed} {what}, of {most}", program.name)));
            }
        }
        if let Some(rewrite) = &self.rewrite {
            rewrite(Arc::make_mut(&mut program));
        }
        Ok(program)
    }

    unsafe fn launch<'a>(
        &self,
        program: &Arc<Program>,
        groups: usize,
        args: impl Iterator<Item = Value<'a, Memory>>,
    ) -> Result<()> {
        let seed = self.device.launches.fetch_add(1, Ordering::Relaxed);
        let launch = machine::Launch { program, groups, args: args.collect(), run: self.run, seed };
        launch.run().map_err(|fault| Error::Driver {
            call: "an interpreted launch",
            status: format!("{fault}, in the kernel {} ({})", program.name, program.summary),
        })
    }

    fn vendor(&self) -> Result<Library> {
        Err(no_vendor())
    }

    fn plan_vendor(&self, _: &Call) -> Result<(Infallible, usize)> {
        Err(no_vendor())
    }

    unsafe fn run_vendor(
        &self,
        plan: &mut Infallible,
        _: RawView<'_, Memory>,
        _: RawView<'_, Memory>,
        _: Option<RawView<'_, Memory>>,
    ) -> Result<()> {
        match *plan {}
    }

    fn is_aligned(view: RawView<'_, Memory>, bytes: usize) -> bool {
        view.offset.wrapping_add(view.memory.skew).is_multiple_of(bytes)
    }
}

fn no_vendor() -> Error {
    Error::Unsupported("the interpreter has no vendor's library".into())
}
