//! One operation ready to run: its plan on the device, and what it asks of its arguments.

mod arguments;
mod bounds;
mod mapped_copy;
mod node;
mod signature;

pub use arguments::Arguments;
use node::Node;
pub(crate) use node::check_precision;
pub(crate) use signature::{Layout, Signature, Span};

use crate::backend::{Operands, PlanInfo, PlanOptions};
use crate::compose::Composition;
use crate::problem::Problem;
use crate::workspace::Scratch;
use crate::{FftBackend, Result};

pub(crate) struct Program<B: FftBackend> {
    node: Node<B>,
    pub(crate) signature: Signature,
    pub(crate) info: PlanInfo,
    /// The whole operation, unless it takes more than one problem to describe.
    pub(crate) problem: Option<Problem>,
}

impl<B: FftBackend> Program<B> {
    pub(crate) fn new(device: &B, problem: &Problem, options: &PlanOptions) -> Result<Self> {
        let node = Node::new(device, problem, options)?;
        let (signature, info) = (Signature::of(problem), node.info(device));
        Ok(Self { node, signature, info, problem: Some(problem.clone()) })
    }

    /// An operation of several steps. They must stay within the signature's layouts, write all of
    /// its output, and write its input only if its placement allows.
    pub(crate) fn composed(
        device: &B,
        composition: Composition,
        signature: Signature,
        options: &PlanOptions,
    ) -> Result<Self> {
        bounds::check(&composition, &signature)?;
        let node = Node::composed(device, composition, options)?;
        Ok(Self { info: node.info(device), node, signature, problem: None })
    }

    /// See [`Signature::set_spans`].
    pub(crate) fn with_spans(mut self, input: Span, output: Span) -> Result<Self> {
        self.signature.set_spans(input, output)?;
        Ok(self)
    }

    /// A copy to run on `device`, which is the program's own or a fork of it.
    pub(crate) fn try_clone(&self, device: &B) -> Result<Self> {
        Ok(Self {
            node: self.node.try_clone(device)?,
            signature: self.signature.clone(),
            info: self.info.clone(),
            problem: self.problem.clone(),
        })
    }

    pub(crate) fn destroy(self, device: &B) -> Result<()> {
        self.node.destroy(device)
    }

    /// The backend's own plan, if that is all of the program.
    #[inline(always)]
    pub(crate) fn direct(&mut self) -> Option<&mut B::Plan> {
        if let Node::Direct(plan) = &mut self.node { Some(plan) } else { None }
    }

    /// Queues one run, with the workspace that the operands have.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`].
    pub(crate) unsafe fn run_in(&mut self, device: &B, on: &Operands<'_, B::Memory>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.node.run(device, on) }
    }

    /// Queues one run, with its workspace from `scratch`.
    ///
    /// # Safety
    /// As for [`FftBackend::execute`], but for the workspace.
    pub(crate) unsafe fn run(
        &mut self,
        device: &B,
        scratch: &mut Scratch<B>,
        operands: Operands<'_, B::Memory>,
    ) -> Result<()> {
        scratch.with(device, self.info.workspace_bytes, |workspace| {
            // SAFETY: the workspace is large enough and ours alone; the rest is the caller's promise.
            unsafe { self.node.run(device, &Operands { workspace, ..operands }) }
        })
    }
}
