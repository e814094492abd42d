//! Host data on a device that has memory of its own: copy in, run, copy out.
//!
//! Each host operand has a mirror on the device with the same strides, so the plan is the one that
//! device buffers use. Only the operand's own elements are touched on the host: the gaps between
//! them may be someone else's.

use std::ops::Range;
use std::slice;

use crate::array::{Part, Place};
use crate::backend::{Operands, PlanOptions, RawView};
use crate::memory::{Growing, zeroed_vec};
use crate::raw::{Arguments, Layout, Program};
use crate::workspace::Scratch;
use crate::{FftBackend, Result};

/// Runs this long are worth a transfer each; shorter ones are gathered into one.
const LONG_RUN_BYTES: usize = 1 << 16;

/// The mirrors of one plan, kept between its calls.
pub(crate) struct Staging<B: FftBackend> {
    /// For the output, the input (each with its imaginary parts) and the factor.
    mirrors: [Growing<B>; 5],
}

impl<B: FftBackend> Default for Staging<B> {
    fn default() -> Self {
        Self { mirrors: Default::default() }
    }
}

impl<B: FftBackend> Staging<B> {
    /// The memory held.
    pub(crate) fn bytes(&self) -> usize {
        self.mirrors.iter().map(Growing::bytes).sum()
    }

    /// Runs a program on arguments of which some are on the host. This is the one way that host
    /// data reaches a device which cannot borrow it.
    ///
    /// # Safety
    /// The arguments have passed the program's check.
    #[inline(never)]
    pub(crate) unsafe fn run(
        &mut self,
        device: &B,
        _options: &PlanOptions,
        program: &mut Program<B>,
        scratch: &mut Scratch<B>,
        call: &Arguments<'_, B>,
    ) -> Result<()> {
        let signature = &program.signature;
        let [output_re, output_im, input_re, input_im, factor] = &mut self.mirrors;
        let in_place = signature.input.as_ref().filter(|_| call.input.is_none());
        let held = in_place.or(signature.reads_output.then_some(&signature.output));
        let mirror = |memory, part, layout, contents| {
            // SAFETY: the check showed that the part covers both layouts.
            unsafe { mirror(device, memory, part, layout, contents) }
        };

        let output = mirror(output_re, &call.output.first, &signature.output, held)?;
        let mut operands = Operands { alpha: call.alpha, ..Operands::new(output, output) };
        if let Some(imag) = &call.output.imag {
            operands.output_imag = Some(mirror(output_im, imag, &signature.output, held)?);
            operands.input_imag = operands.output_imag;
        }
        if let (Some(layout), Some(input)) = (&signature.input, &call.input) {
            operands.input = mirror(input_re, &input.first, layout, Some(layout))?;
            let imag = input.imag.as_ref().map(|imag| mirror(input_im, imag, layout, Some(layout)));
            operands.input_imag = imag.transpose()?;
        }
        if let (Some(layout), Some(array)) = (&signature.factor, &call.factor) {
            operands.factor = Some(mirror(factor, &array.first, layout, Some(layout))?);
        }

        // SAFETY: each operand is the caller's checked view, or a mirror that covers its layout.
        unsafe { program.run(device, scratch, operands)? };

        let layout = &program.signature.output;
        let imag = call.output.imag.as_ref().zip(operands.output_imag);
        for (part, view) in [(&call.output.first, output)].into_iter().chain(imag) {
            if let Place::Host(start, _) = part.place {
                // SAFETY: the call borrows the output's elements exclusively, and the view is
                // their mirror.
                unsafe { download(device, view, start.as_ptr().add(layout.origin), layout)? };
            }
        }
        Ok(())
    }
}

/// The origin of a part on the device: its own, or that of a mirror with room for `layout` which
/// holds the elements of `contents`.
unsafe fn mirror<'a, B: FftBackend>(
    device: &B,
    memory: &'a mut Growing<B>,
    part: &Part<'a, B>,
    layout: &Layout,
    contents: Option<&Layout>,
) -> Result<RawView<'a, B::Memory>> {
    let start = match part.place {
        Place::Device(_, start) => return Ok(start.moved(layout.origin as isize)),
        Place::Host(start, _) => start,
    };
    let other = &contents.unwrap_or(layout).reach;
    let reach = layout.reach.start.min(other.start)..layout.reach.end.max(other.end);
    let view = RawView::new(memory.reserve(device, reach.len())?, reach.start.unsigned_abs());
    if let Some(contents) = contents {
        // SAFETY: the part covers `contents`, and so does the mirror.
        unsafe { upload(device, start.as_ptr().add(layout.origin), view, contents)? };
    }
    Ok(view)
}

/// Copies the elements of `layout` between two origins that both cover them.
unsafe fn upload<B: FftBackend>(
    device: &B,
    from: *const u8,
    to: RawView<'_, B::Memory>,
    layout: &Layout,
) -> Result<()> {
    let runs = Runs::of(layout);
    // SAFETY: a run consists of the operand's own elements.
    let run = |offset| unsafe { slice::from_raw_parts(from.offset(offset), runs.bytes) };
    if runs.are_long() {
        // SAFETY: the mirror covers every run.
        return runs.visit(&mut |offset| unsafe { device.upload(run(offset), to.moved(offset)) });
    }
    let mut image = zeroed_vec(layout.reach.len())?;
    runs.visit(&mut |offset| {
        image[runs.within(offset)].copy_from_slice(run(offset));
        Ok(())
    })?;
    // SAFETY: the mirror covers the layout's reach, and its gaps are ours.
    unsafe { device.upload(&image, to.moved(runs.lowest)) }
}

/// The reverse of [`upload`].
unsafe fn download<B: FftBackend>(
    device: &B,
    from: RawView<'_, B::Memory>,
    to: *mut u8,
    layout: &Layout,
) -> Result<()> {
    let runs = Runs::of(layout);
    // SAFETY: a run consists of the operand's own elements, and only one is borrowed at a time.
    let run = |offset| unsafe { slice::from_raw_parts_mut(to.offset(offset), runs.bytes) };
    if runs.are_long() {
        // SAFETY: the mirror covers every run.
        return runs.visit(&mut |at| unsafe { device.download(from.moved(at), run(at)) });
    }
    let mut image = zeroed_vec(layout.reach.len())?;
    // SAFETY: the mirror covers the layout's reach.
    unsafe { device.download(from.moved(runs.lowest), &mut image)? };
    runs.visit(&mut |offset| {
        run(offset).copy_from_slice(&image[runs.within(offset)]);
        Ok(())
    })
}

/// A layout as equal runs of bytes with no gap inside them.
#[derive(Debug, PartialEq, Eq)]
struct Runs {
    /// The offset of the first run from the origin.
    lowest: isize,
    bytes: usize,
    /// The count and the distance in bytes of the runs along each dimension, innermost first.
    dims: Vec<(usize, usize)>,
}

impl Runs {
    fn of(layout: &Layout) -> Self {
        let stepped = layout.dims.iter().filter(|dim| dim.0 > 1);
        let mut dims: Vec<_> =
            stepped.map(|dim| (dim.0, dim.1.unsigned_abs() * layout.element_bytes)).collect();
        dims.sort_by_key(|dim| dim.1);
        let mut bytes = layout.element_bytes;
        // Runs that touch or overlap, as the frames of a signal do, join up.
        while let Some(&(count, distance)) = dims.first().filter(|dim| dim.1 <= bytes) {
            bytes += (count - 1) * distance;
            dims.remove(0);
        }
        Self { lowest: layout.reach.start, bytes, dims }
    }

    fn are_long(&self) -> bool {
        self.dims.is_empty() || self.bytes >= LONG_RUN_BYTES
    }

    /// The place of a run in an image of the whole reach.
    fn within(&self, offset: isize) -> Range<usize> {
        let start = offset.abs_diff(self.lowest);
        start..start + self.bytes
    }

    /// Calls `each` with the offset of every run from the origin.
    fn visit(&self, each: &mut impl FnMut(isize) -> Result<()>) -> Result<()> {
        fn walk(
            dims: &[(usize, usize)],
            offset: isize,
            each: &mut impl FnMut(isize) -> Result<()>,
        ) -> Result<()> {
            let Some((&(count, distance), inner)) = dims.split_last() else {
                return each(offset);
            };
            (0..count).try_for_each(|index| walk(inner, offset + (index * distance) as isize, each))
        }
        walk(&self.dims, self.lowest, each)
    }
}
