//! A built problem with all that running it needs.

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, ptr};

use crossfft_core::backend::{Operands, PlanInfo, RawView};
use crossfft_core::problem::{Domain, Kind, Placement, Pointwise, Problem};
use crossfft_core::{Engine, Result};
use crossfft_cpu_simd::CACHE_LINE;
use crossfft_cpu_simd::bounds::{self, Permit};

use crate::along::bare_line::BareLine;
use crate::build::{Built, build};
use crate::isa::InstructionSet;
use crate::memory::{CpuMemory, check_fits};
use crate::node::Node;
use crate::operands::{Arrays, Place, Slot};
use crate::pointwise;
use crate::recipe::Recipe;
use crate::recipe::algorithm::Algorithm;
use crate::threads::Threads;

/// A problem prepared for the [`Cpu`](crate::Cpu).
pub struct CpuPlan {
    /// The whole plan again, if it is one packed line.
    bare_line: Option<BareLine>,
    shared: Arc<Shared>,
}

struct Shared {
    root: Node,
    info: PlanInfo,
    /// The bytes of a real number.
    width: usize,
    takes_alpha: bool,
    /// `None` if the plan runs on one thread.
    threads: Option<Arc<Threads>>,
    /// Kept only where kernels check their bounds.
    problem: Option<Problem>,
}

impl CpuPlan {
    /// `note` is added to the explanation.
    pub(crate) fn of_recipe(
        problem: &Problem,
        recipe: &Recipe,
        threads: &Arc<Threads>,
        note: &str,
    ) -> Result<Self> {
        let is_vendor = recipe.algorithms.iter().all(|algorithm| *algorithm == Algorithm::Vendor);
        let engine = if is_vendor { Engine::Vendor } else { Engine::Generated };
        Self::new(problem, build(recipe, problem.precision())?, engine, threads, note)
    }

    /// Both engines have the same pointwise code.
    pub(crate) fn pointwise(
        problem: &Problem,
        formula: Pointwise,
        asked: Engine,
        set: InstructionSet,
        threads: &Arc<Threads>,
    ) -> Result<Self> {
        let built = Built {
            root: pointwise::build(problem, formula, set, threads.count()),
            bare_line: None,
            table_bytes: 0,
        };
        Self::new(
            problem,
            built,
            if asked == Engine::Vendor { asked } else { Engine::Generated },
            threads,
            "",
        )
    }

    pub(crate) fn new(
        problem: &Problem,
        built: Built,
        engine: Engine,
        threads: &Arc<Threads>,
        note: &str,
    ) -> Result<Self> {
        let Built { root, bare_line, table_bytes } = built;
        check_fits(root.scratch_bytes() as u128)?;
        let mut info = PlanInfo::new(engine, String::new());
        root.explain(0, &mut info.explanation);
        info.explanation.push_str(note);
        info.explanation.truncate(info.explanation.trim_end().len());
        (info.workspace_bytes, info.table_bytes) = (root.scratch_bytes(), table_bytes);
        let threads = (root.threads() > 1).then(|| threads.clone());
        // They start now, so that the first run allocates nothing.
        threads.as_deref().map(Threads::team);
        let shared = Shared {
            root,
            info,
            width: problem.precision().bytes(),
            takes_alpha: matches!(problem.kind(), Kind::Pointwise(_)),
            threads,
            problem: bounds::CHECKED.then(|| problem.clone()),
        };
        Ok(Self { bare_line, shared: Arc::new(shared) })
    }

    pub(crate) fn share(&self) -> Self {
        Self { bare_line: self.bare_line.clone(), shared: self.shared.clone() }
    }

    #[inline]
    pub(crate) fn info(&self) -> &PlanInfo {
        &self.shared.info
    }

    /// # Safety
    /// As for [`FftBackend::execute`](crossfft_core::FftBackend::execute).
    #[inline(always)]
    pub(crate) unsafe fn run(&self, operands: &Operands<'_, CpuMemory>) {
        let scratch = operands.workspace.map_or(ptr::without_provenance_mut(CACHE_LINE), address);
        bounds::permit(|| self.shared.permit(operands, scratch));
        // SAFETY: the operands cover the problem that was built, and the workspace what it asked for.
        unsafe {
            match &self.bare_line {
                Some(line) => line.run(address(operands.input), address(operands.output), scratch),
                None => self.shared.run(&self.shared.arrays(operands), scratch),
            }
        }
    }
}

impl Shared {
    /// It is inlined so that the operands, and the memory that they borrow, can stay in registers.
    #[inline(always)]
    fn arrays(&self, operands: &Operands<'_, CpuMemory>) -> Arrays {
        let place = |re, im: Option<_>| {
            let whole = Place::interleaved(address(re), self.width);
            Place { im: im.map_or(whole.im, address), ..whole }
        };
        let input = place(operands.input, operands.input_imag);
        let mut arrays = Arrays::new(input, place(operands.output, operands.output_imag));
        if let Some(factor) = operands.factor {
            arrays.places[Slot::Factor] = place(factor, None);
        }
        if self.takes_alpha {
            arrays.alpha = operands.alpha;
        }
        arrays
    }

    /// # Safety
    /// As for [`CpuPlan::run`].
    unsafe fn run(&self, arrays: &Arrays, scratch: *mut u8) {
        let team = self.threads.as_deref().map(Threads::team);
        // SAFETY: the arrays are the operands.
        unsafe { self.root.run(arrays, scratch, team.as_ref()) }
    }

    /// What the contract lets a run touch.
    fn permit(&self, operands: &Operands<'_, CpuMemory>, scratch: *mut u8) -> Permit {
        let Some(problem) = &self.problem else { return Permit::default() };
        let span = |view: Option<RawView<'_, CpuMemory>>, reach: Range<isize>, domain: Domain| {
            let element = (domain.parts() * self.width) as isize;
            let at = |index: isize| {
                view.map_or(0, |view| address(view).wrapping_offset(index * element).addr())
            };
            at(reach.start)..at(reach.end)
        };
        let planes = |re, im: Option<_>, reach: Range<isize>, domain| {
            let domain = if im.is_some() { Domain::Real } else { domain };
            [span(Some(re), reach.clone(), domain), span(im, reach, domain)]
        };
        let kind = problem.kind();
        let input =
            planes(operands.input, operands.input_imag, problem.input_reach(), kind.input_domain());
        let [re, im] = planes(
            operands.output,
            operands.output_imag,
            problem.output_reach(),
            kind.output_domain(),
        );
        let factor = span(
            operands.factor,
            problem.factor_reach(),
            problem.factor_domain().unwrap_or(Domain::Real),
        );
        let [spoilt_re, spoilt_im] = if problem.placement() == Placement::OutOfPlace {
            Default::default()
        } else {
            input.clone()
        };
        let [input_re, input_im] = input;
        Permit {
            readable: [input_re, input_im, factor],
            writable: [re, im, spoilt_re, spoilt_im],
            scratch: scratch.addr()..scratch.addr() + self.info.workspace_bytes,
        }
    }
}

impl fmt::Debug for CpuPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CpuPlan").field(self.info()).finish()
    }
}

#[inline]
pub(crate) fn address(view: RawView<'_, CpuMemory>) -> *mut u8 {
    view.memory.at(view.offset)
}
