//! Bytes at any offset, where wgpu moves only words.

use crossfft_core::FftBackend;
use crossfft_core::backend::RawView;

use crate::rig::{Rig, SMALL_BINDING};
use crate::{Checked, Test};

pub const TESTS: &[Test] = &[("transfers/any-offset-and-length", any_offset)];

fn any_offset() -> Checked {
    const HALF: usize = 3 * SMALL_BINDING;
    let device = &Rig::with_small_bindings().backend;
    let memories = [device.allocate(2 * HALF)?, device.allocate(2 * HALF)?];
    let mut expected = [vec![0u8; 2 * HALF], vec![0u8; 2 * HALF]];
    let lens = [1, 2, 3, 4, 7, 16, 37, HALF - 33];
    let cases =
        [0, 1, 2, 3, 4, 16].into_iter().flat_map(|from| [0, 1, 3, 4, 32].map(|to| (from, to)));
    for (serial, ((from, to), len)) in
        cases.flat_map(|case| lens.map(|len| (case, len))).enumerate()
    {
        // Every third copy stays within its buffer.
        let (sink, to) = (usize::from(serial % 3 != 0), HALF + to);
        let bytes = Vec::from_iter((serial..serial + len).map(|index| (index % 251) as u8));
        expected[0][from..][..len].copy_from_slice(&bytes);
        expected[sink][to..][..len].copy_from_slice(&bytes);
        let (source, mut read) = (RawView::new(&memories[0], from), vec![0; len + 1]);
        // SAFETY: each range lies within its half of a buffer of this device.
        unsafe {
            device.upload(&bytes, source)?;
            device.copy(source, RawView::new(&memories[sink], to), len)?;
            device.download(RawView::new(&memories[sink], to), &mut read)?;
        }
        assert!(read == expected[sink][to..][..=len], "{len} bytes from {from} to {to}");
    }
    for (memory, expected) in memories.iter().zip(expected) {
        let mut read = vec![0; 2 * HALF];
        // SAFETY: this is the whole buffer.
        unsafe { device.download(RawView::new(memory, 0), &mut read) }?;
        assert!(read == expected);
    }
    Ok(())
}
