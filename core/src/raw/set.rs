//! What every plan is made of: numbered programs that share one device and its scratch memory.

use std::fmt::{self, Write};
use std::sync::{Arc, OnceLock};

use super::family::Family;
use crate::array::{Part, Place};
use crate::backend::{Operands, PlanOptions, RawView};
use crate::memory::check_queue;
use crate::program::{Arguments, Program};
use crate::staging::Staging;
use crate::workspace::Scratch;
use crate::{FftBackend, Result, Workspace};

/// The variants of one plan, such as its two directions, each built when it is first needed.
pub(crate) struct PlanSet<B: FftBackend> {
    programs: Vec<Option<Program<B>>>,
    /// Empty until the set is first cloned.
    family: OnceLock<Arc<Family<B>>>,
    scratch: Scratch<B>,
    pub(crate) staging: Staging<B>,
    pub(crate) options: PlanOptions,
    pub(crate) device: B,
}

impl<B: FftBackend> PlanSet<B> {
    pub(crate) fn new(device: &B, options: &PlanOptions) -> Self {
        Self {
            programs: Vec::new(),
            family: OnceLock::new(),
            scratch: Scratch::default(),
            staging: Staging::default(),
            options: options.clone(),
            device: device.clone(),
        }
    }

    /// Builds the program numbered `slot`, unless it is there.
    #[inline(always)]
    pub(crate) fn prepare(
        &mut self,
        slot: usize,
        build: impl FnOnce(&B, &PlanOptions) -> Result<Program<B>>,
    ) -> Result<()> {
        if self.program(slot).is_some() { Ok(()) } else { self.share(slot, build) }
    }

    /// Takes the program numbered `slot` from a clone that has built it, or builds it for them all.
    #[cold]
    fn share(
        &mut self,
        slot: usize,
        build: impl FnOnce(&B, &PlanOptions) -> Result<Program<B>>,
    ) -> Result<()> {
        let family = self.family.get().cloned();
        self.replace(slot, |device, options| match family {
            Some(family) => family.program(device, slot, || build(device, options)),
            None => build(device, options),
        })
    }

    /// Builds the program numbered `slot`, for this set alone.
    #[cold]
    pub(crate) fn replace(
        &mut self,
        slot: usize,
        build: impl FnOnce(&B, &PlanOptions) -> Result<Program<B>>,
    ) -> Result<()> {
        let program = build(&self.device, &self.options)?;
        self.programs.resize_with(self.programs.len().max(slot + 1), || None);
        self.programs[slot] = Some(program);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn program(&self, slot: usize) -> Option<&Program<B>> {
        self.programs.get(slot)?.as_ref()
    }

    /// [`run`](Self::run) for callers whose runs can take nanoseconds. The usual call, from one
    /// array to another, is checked and made in line; any other, and any mistake, goes to `run`.
    #[inline(always)]
    pub(crate) fn run_inlined(&mut self, slot: usize, call: Arguments<'_, B>) -> Result<()> {
        let Self { programs, scratch, device, .. } = self;
        if let Some(Some(program)) = programs.get_mut(slot)
            && let Some([from, to]) = program.signature.plain_origins(device, &call)
            && let Some(workspace) = scratch.ready(program.info.workspace_bytes)
            && let Some(plan) = program.direct()
        {
            'staged: {
                // As `lend` does, but without moving the memory, which stalls the processor.
                macro_rules! lend {
                    ($part:expr, $keep:ident) => {
                        match $part.place {
                            Place::Device(_, start) => start,
                            Place::Host(start, _) => {
                                // SAFETY: the call borrows the elements, and outlives `$keep`.
                                $keep = unsafe { device.borrow_host(start, $part.bytes) };
                                let Some(memory) = &$keep else { break 'staged };
                                RawView::new(memory, 0)
                            }
                        }
                    };
                }
                let (a, b);
                let output = lend!(call.output.first, a);
                let input = match &call.input {
                    Some(input) => lend!(input.first, b),
                    None => output,
                };
                let operands = Operands::new(input.moved(from), output.moved(to));
                let operands = Operands { workspace, alpha: call.alpha, ..operands };
                // SAFETY: the arguments passed the check, and their borrows keep them apart.
                return unsafe { device.execute(plan, &operands) };
            }
        }
        // Only this copy has to be in memory.
        self.run(slot, &Arguments { ..call })
    }

    /// Checks the arguments and runs the program numbered `slot`, which must be prepared.
    #[inline(never)]
    pub(crate) fn run(&mut self, slot: usize, call: &Arguments<'_, B>) -> Result<()> {
        let Self { programs, scratch, staging, device, options, .. } = self;
        let program = programs[slot].as_mut().expect("a program is prepared before it runs");
        let signature = &program.signature;
        signature.check(device, call)?;
        if signature.output.reach.is_empty() {
            return Ok(());
        }

        let (mut a, mut b, mut c, mut d, mut e) = (None, None, None, None, None);
        let operands = 'lend: {
            macro_rules! lend {
                ($part:expr, $layout:expr, $keep:ident) => {
                    // SAFETY: the call borrows the elements, and `$keep` does not outlive it.
                    match unsafe { lend(device, $part, &mut $keep) } {
                        Some(start) => start.moved($layout.origin as isize),
                        None => break 'lend None,
                    }
                };
            }
            let output = lend!(&call.output.first, signature.output, a);
            let mut operands = Operands { alpha: call.alpha, ..Operands::new(output, output) };
            if let Some(imag) = &call.output.imag {
                operands.output_imag = Some(lend!(imag, signature.output, b));
                operands.input_imag = operands.output_imag;
            }
            if let (Some(layout), Some(input)) = (&signature.input, &call.input) {
                operands.input = lend!(&input.first, layout, c);
                operands.input_imag = match &input.imag {
                    Some(imag) => Some(lend!(imag, layout, d)),
                    None => None,
                };
            }
            if let (Some(layout), Some(factor)) = (&signature.factor, &call.factor) {
                operands.factor = Some(lend!(&factor.first, layout, e));
            }
            Some(operands)
        };
        match operands {
            // SAFETY: the arguments passed the check, and their borrows keep them apart.
            Some(operands) => unsafe { program.run(device, scratch, operands) },
            // SAFETY: the arguments passed the check.
            None => unsafe { staging.run(device, options, program, scratch, call) },
        }
    }

    /// Runs the program numbered `slot`, which must be prepared, with no check.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`], but that the workspace may be absent.
    pub(super) unsafe fn run_unchecked(
        &mut self,
        slot: usize,
        operands: &Operands<'_, B::Memory>,
    ) -> Result<()> {
        let program = self.programs[slot].as_mut().expect("a program is prepared before it runs");
        // SAFETY: the caller's promise.
        unsafe {
            match operands.workspace {
                Some(_) => program.run_in(&self.device, operands),
                None => program.run(&self.device, &mut self.scratch, *operands),
            }
        }
    }

    pub(crate) fn set_workspace(&mut self, workspace: &Workspace<B>) -> Result<()> {
        check_queue("workspace", &self.device, workspace.device())?;
        self.scratch = Scratch::Shared(workspace.clone());
        Ok(())
    }

    /// Frees the memory that the next run can allocate again.
    pub(crate) fn release_scratch(&mut self) {
        (self.scratch, self.staging) = (Scratch::default(), self.staging.emptied());
    }

    fn prepared(&self) -> impl Iterator<Item = &Program<B>> {
        self.programs.iter().flatten()
    }

    pub(crate) fn workspace_bytes(&self) -> usize {
        self.prepared().map(|program| program.info.workspace_bytes).max().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn memory_bytes(&self) -> usize {
        let tables: usize = self.prepared().map(|program| program.info.table_bytes).sum();
        tables + self.scratch.own_bytes() + self.staging.bytes()
    }

    pub(crate) fn explain(&self) -> String {
        let mut text = String::new();
        for Program { problem, info, .. } in self.prepared() {
            let name = problem.as_ref().map_or("composed".into(), ToString::to_string);
            let (id, bytes) = (&self.device.info().id, info.workspace_bytes);
            // Writing to a string cannot fail.
            let _ = writeln!(text, "{name} on {id}, with {bytes} bytes of workspace");
            for line in info.explanation.lines() {
                let _ = writeln!(text, "  {line}");
            }
            for line in problem.iter().flat_map(|problem| self.staging.explain(problem)) {
                let _ = writeln!(text, "  host data: {line}");
            }
        }
        text
    }

    /// Waits for the device's work and releases every program, with the first error of either.
    pub(crate) fn destroy(self) -> Result<()> {
        self.device.synchronize()?;
        self.programs.into_iter().flatten().try_for_each(|program| program.destroy(&self.device))
    }

    /// A copy that shares kernels and tables, those planned later too, and has scratch memory of its own.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let clone = |slot: &Option<Program<B>>| {
            slot.as_ref().map(|program| program.try_clone(&self.device)).transpose()
        };
        let programs = self.programs.iter().map(clone).collect::<Result<_>>()?;
        Ok(Self {
            programs,
            family: Arc::clone(self.family.get_or_init(Arc::default)).into(),
            staging: self.staging.emptied(),
            ..Self::new(&self.device, &self.options)
        })
    }
}

impl<B: FftBackend> fmt::Debug for PlanSet<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems = self.prepared().flat_map(|program| &program.problem);
        f.debug_struct("PlanSet")
            .field("device", &self.device.info().id)
            .field("problems", &problems.map(ToString::to_string).collect::<Vec<_>>())
            .finish()
    }
}

/// The start of a part in the device's terms, or `None` for host data that must be staged.
///
/// # Safety
/// `keep` is not used after the part's borrow ends.
#[inline(always)]
unsafe fn lend<'a, B: FftBackend>(
    device: &B,
    part: &Part<'a, B>,
    keep: &'a mut Option<B::Memory>,
) -> Option<RawView<'a, B::Memory>> {
    match part.place {
        Place::Device(_, start) => Some(start),
        Place::Host(start, _) => {
            // SAFETY: the caller's promise.
            let memory = unsafe { device.borrow_host(start, part.bytes) }?;
            Some(RawView::new(keep.insert(memory), 0))
        }
    }
}

/// The methods that every plan has. The plan keeps its [`PlanSet`] in a field named `set`.
macro_rules! plan_methods {
    () => {
        /// The device that the plan runs on.
        pub fn device(&self) -> &B {
            &self.set.device
        }

        /// The scratch memory that a run needs: the most of any call prepared so far. The plan
        /// allocates it on its first run, unless it has been given a workspace.
        pub fn workspace_bytes(&self) -> usize {
            self.set.workspace_bytes()
        }

        /// About how much memory the plan holds now, on the host and the device: its tables, its
        /// own workspace, and its copies of host data.
        pub fn memory_bytes(&self) -> usize {
            self.set.memory_bytes()
        }

        /// Takes scratch memory from `workspace` from now on, and frees the plan's own.
        pub fn set_workspace(&mut self, workspace: &$crate::Workspace<B>) -> $crate::Result<()> {
            self.set.set_workspace(workspace)
        }

        /// Limits the device memory that a call on host data takes for its copies and workspace.
        /// A transform that needs more goes through the device in pieces, and any other call that
        /// does is an error. By default the pieces start at three quarters of the device's memory.
        /// The CPU works on host data where it lies, so this does not apply there.
        pub fn set_memory_budget(&mut self, bytes: usize) {
            self.set.staging.set_budget(bytes);
        }

        /// Reports to `callback` as host data goes through the device, after every few MiB. The
        /// reports come one at a time, from any thread. Calls that copy nothing report nothing.
        pub fn on_progress(&mut self, callback: impl Fn($crate::Progress) + Send + Sync + 'static) {
            self.set.staging.set_callback(callback);
        }

        /// How each call prepared so far runs, for people to read. The wording may change.
        pub fn explain(&self) -> String {
            self.set.explain()
        }
    };
}
pub(crate) use plan_methods;

/// The methods that every builder has. It keeps its [`PlanOptions`] in a field named `options`.
macro_rules! option_methods {
    () => {
        /// Forces one of the device's implementations.
        pub fn engine(mut self, engine: $crate::Engine) -> Self {
            self.options.engine = engine;
            self
        }

        /// Sets how much time planning may take.
        pub fn effort(mut self, effort: $crate::Effort) -> Self {
            self.options.effort = effort;
            self
        }
    };
}
pub(crate) use option_methods;
