//! Calls that are shorter than a block, or that start within one.
//!
//! Such a call is cut into *segments* at the ends of the stream's own blocks. A plan has fixed lengths,
//! so a segment is moved by plain copies between the caller's array and a whole block.

use std::slice;

use crate::array::{Array, Place};
use crate::convolution::shapes::Packed;
use crate::memory::check_queue;
use crate::{Buffer, Element, Error, FftBackend, Result};

/// Some samples of every channel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    /// The samples in the call.
    pub call: usize,
    /// Where the segment starts in the call, and in the block.
    pub in_call: usize,
    pub in_block: usize,
    pub len: usize,
}

/// Checks that an array of `len` elements is one that `device` can use.
pub(super) fn check<B: FftBackend>(
    operand: &'static str,
    device: &B,
    array: &Array<'_, B>,
    len: usize,
) -> Result<()> {
    if array.imag.is_some() {
        let message = format!("the {operand} is split, but the plan needs it as one array");
        return Err(Error::Invalid(message));
    } else if array.len() != len {
        return Err(Error::Length { operand, needed: len, actual: array.len() });
    }
    match array.first.place {
        Place::Host(..) => Ok(()),
        Place::Device(actual, _) => check_queue(operand, device, actual),
    }
}

impl Segment {
    /// Each run of memory, as its start in the call's array, its start in the `block`, and its
    /// length; all in bytes. It asserts that they lie within both arrays.
    fn runs<E: Element, B: FftBackend>(
        self,
        array: &Array<'_, B>,
        block: &Buffer<E, B>,
        shape: &Packed,
        axis: usize,
    ) -> impl Iterator<Item = [usize; 3]> + use<E, B> {
        let (samples, sample) = (shape.shape[axis], shape.strides[axis] as usize * size_of::<E>());
        let rows = if sample == 0 { 0 } else { shape.shape[..axis].iter().product() };
        assert!(self.in_call + self.len <= self.call && self.in_block + self.len <= samples);
        assert!(array.first.bytes == rows * self.call * sample && block.len() == shape.len);
        (0..rows).map(move |row| {
            [row * self.call + self.in_call, row * samples + self.in_block, self.len]
                .map(|count| count * sample)
        })
    }

    /// Copies the segment from an array that has passed [`check`] to a block of this shape.
    pub(super) fn copy_in<E: Element, B: FftBackend>(
        self,
        array: &Array<'_, B>,
        block: &mut Buffer<E, B>,
        shape: &Packed,
        axis: usize,
    ) -> Result<()> {
        let device = block.device();
        for [from, to, bytes] in self.runs(array, block, shape, axis) {
            let to = block.as_raw().moved(to as isize);
            // SAFETY: the run lies within both arrays, which are the host's or this queue's. The
            // block is borrowed exclusively, so they are apart.
            unsafe {
                match array.first.place {
                    Place::Host(start, _) => {
                        device.upload(slice::from_raw_parts(start.as_ptr().add(from), bytes), to)
                    }
                    Place::Device(_, start) => device.copy(start.moved(from as isize), to, bytes),
                }
            }?;
        }
        Ok(())
    }

    /// Copies the segment from a block of this shape to an array that has passed [`check`].
    ///
    /// # Safety
    /// The array was borrowed to be written.
    pub(super) unsafe fn copy_out<E: Element, B: FftBackend>(
        self,
        block: &Buffer<E, B>,
        array: &Array<'_, B>,
        shape: &Packed,
        axis: usize,
    ) -> Result<()> {
        let device = block.device();
        for [to, from, bytes] in self.runs(array, block, shape, axis) {
            let from = block.as_raw().moved(from as isize);
            // SAFETY: the run lies within both arrays, which are the host's or this queue's. The
            // caller's is borrowed exclusively, so they are apart.
            unsafe {
                match array.first.place {
                    Place::Host(start, _) => device
                        .download(from, slice::from_raw_parts_mut(start.as_ptr().add(to), bytes)),
                    Place::Device(_, start) => device.copy(from, start.moved(to as isize), bytes),
                }
            }?;
        }
        Ok(())
    }
}
