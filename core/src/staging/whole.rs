//! Host data that fits on the device: copy in, run, copy out.
//!
//! Each host operand has a mirror on the device with the same strides, so the plan is the one that
//! device buffers use.

use std::ops::Range;

use super::progress::{Callback, Meter};
use super::runs::Runs;
use super::transfer::{self, Bounce, Direction, Host, LARGE_BYTES, Transfer};
use crate::array::{Part, Place};
use crate::backend::{Operands, RawView};
use crate::memory::Growing;
use crate::program::{Arguments, Layout, Program, Signature};
use crate::workspace::Scratch;
use crate::{FftBackend, Result};

/// One part of one operand of a call.
struct Operand<'a, 'l, B: FftBackend> {
    part: &'a Part<'a, B>,
    layout: &'l Layout,
    /// What must be on the device before the run.
    contents: Option<&'l Layout>,
}

/// The output, the input (each followed by its imaginary parts) and the factor.
fn operands<'a, 'l, B: FftBackend>(
    signature: &'l Signature,
    call: &'a Arguments<'a, B>,
) -> [Option<Operand<'a, 'l, B>>; 5] {
    let Signature { input, output, factor, .. } = signature;
    let in_place = input.as_ref().filter(|_| call.input.is_none());
    let contents = in_place.or(signature.reads_output.then_some(output));
    let written = |part| Operand { part, layout: output, contents };
    let read = |part: Option<_>, layout: &'l Option<Layout>| {
        Some(Operand { part: part?, layout: layout.as_ref()?, contents: layout.as_ref() })
    };
    [
        Some(written(&call.output.first)),
        call.output.imag.as_ref().map(written),
        read(call.input.as_ref().map(|array| &array.first), input),
        read(call.input.as_ref().and_then(|array| array.imag.as_ref()), input),
        read(call.factor.as_ref().map(|array| &array.first), factor),
    ]
}

impl<B: FftBackend> Operand<'_, '_, B> {
    fn host(&self) -> Option<Host> {
        let Place::Host(start, _) = self.part.place else { return None };
        Some(Host(start.as_ptr().wrapping_add(self.layout.origin)))
    }

    /// The bytes around the origin that its mirror covers.
    fn reach(&self) -> Range<isize> {
        let (own, other) = (&self.layout.reach, &self.contents.unwrap_or(self.layout).reach);
        own.start.min(other.start)..own.end.max(other.end)
    }
}

/// The size of each mirror that a call needs.
pub(super) fn mirror_bytes<B: FftBackend>(
    signature: &Signature,
    call: &Arguments<'_, B>,
) -> [usize; 5] {
    let on_host = |operand: &Operand<'_, '_, B>| operand.host().is_some();
    operands(signature, call).map(|operand| operand.filter(on_host).map_or(0, |o| o.reach().len()))
}

/// The mirrors of one plan, kept between its calls.
pub(super) struct Mirrors<B: FftBackend>([Growing<B>; 5]);

impl<B: FftBackend> Default for Mirrors<B> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<B: FftBackend> Mirrors<B> {
    pub(super) fn sizes(&self) -> [usize; 5] {
        self.0.each_ref().map(Growing::bytes)
    }

    /// # Safety
    /// The arguments have passed the program's check.
    pub(super) unsafe fn run(
        &mut self,
        device: &B,
        program: &mut Program<B>,
        scratch: &mut Scratch<B>,
        call: &Arguments<'_, B>,
        bounces: &mut Vec<Bounce>,
        callback: Option<&Callback>,
    ) -> Result<()> {
        let (mut views, mut copies) = ([None; 5], Vec::new());
        let operands = operands(&program.signature, call);
        for (index, (operand, mirror)) in operands.iter().zip(&mut self.0).enumerate() {
            let Some(operand) = operand else { continue };
            if let Place::Device(_, start) = operand.part.place {
                views[index] = Some(start.moved(operand.layout.origin as isize));
            }
            let Some(host) = operand.host() else { continue };
            let reach = operand.reach();
            let view =
                RawView::new(mirror.reserve(device, reach.len())?, reach.start.unsigned_abs());
            views[index] = Some(view);
            let up = operand.contents.map(|layout| (Direction::Up, layout));
            let down = (index < 2).then_some((Direction::Down, operand.layout));
            for (direction, layout) in up.into_iter().chain(down).filter(|c| !c.1.reach.is_empty())
            {
                let dims = layout.dims.iter().map(|&(extent, stride)| (extent, stride, stride));
                copies.push((direction, host, view, Runs::new(layout.element_bytes, dims)));
            }
        }
        let [output, output_imag, input, input_imag, factor] = views;
        let output = output.expect("every call has an output");
        let input_imag = if input.is_some() { input_imag } else { output_imag };
        let plain = Operands::new(input.unwrap_or(output), output);
        let operands = Operands { input_imag, output_imag, factor, alpha: call.alpha, ..plain };

        let meter = Meter::new(callback, copies.iter().map(|copy| copy.3.span).sum());
        let mut copy_all = |wanted| {
            for &(direction, host, view, ref runs) in copies.iter().filter(|copy| copy.0 == wanted)
            {
                let large = runs.span >= LARGE_BYTES;
                let transfer = Transfer { direction, host, view, runs, large };
                let threads = if large { transfer::threads() } else { 1 };
                bounces.resize_with(bounces.len().max(threads), Bounce::default);
                transfer::share(&mut bounces[..threads], transfer.windows(), &|bounce, index| {
                    // SAFETY: the call borrows the elements, exclusively if they are the output's,
                    // and the mirror covers their reach.
                    meter.advance(unsafe { transfer.copy(device, bounce, index) }?);
                    Ok(())
                })?;
            }
            Ok(())
        };
        copy_all(Direction::Up)?;
        // SAFETY: each operand is the caller's checked view, or a mirror that covers its layout.
        unsafe { program.run(device, scratch, operands)? };
        copy_all(Direction::Down)
    }
}
