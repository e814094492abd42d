//! Arrays that are larger than a binding, and launches that are larger than a row of the grid.

use crossfft_conformance::{Outcome, Suite};
use crossfft_core::expr::shaped;
use crossfft_core::{Buffer, Complex32, Error, Fft, FilterBank, Ops};
use crossfft_wgpu::Wgpu;
use crossfft_wgpu::interop::wgpu_31::wgpu::Limits;

use crate::rig::{Rig, SMALL_BINDING, refused};
use crate::{Checked, Test};

pub const TESTS: &[Test] = &[
    ("cutting/transforms", || agree_with_the_oracle(TRANSFORMS)),
    ("cutting/pointwise", || agree_with_the_oracle(POINTWISE)),
    ("cutting/expressions-give-the-same-bits", expressions),
    ("cutting/operands-in-one-buffer", one_buffer),
    ("cutting/more-arrays-than-bindings", many_arrays),
    ("cutting/one-transform-that-is-too-large", too_large),
    ("cutting/within-the-default-limits", default_limits),
];

const TRANSFORMS: &[&str] = &[
    "fft:f32:1001x[64]",
    "rfft:f32:701x[60]:inplace",
    "conv:f32:301x[64]",
    // Backwards, split, and windowed frames that overlap.
    "fft:f32:1001/-64/64:64/1/1",
    "fft:f32:1001/64/-70:64/1/1:splitin:splitout",
    "rfft:f32:2001/16/33:64/1/1/1:windowed",
    // Each outer item is too large too.
    "fft:f32:3/20000/19200,300/64/64:64/1/1",
    // The arrays fit, and their workspace does not.
    "irfft:f32:5x[1031]",
];

const POINTWISE: &[&str] = &[
    "mul-ccc:f32:50001/1/1/1:",
    "mul-crc-add:f32:700/64/64,64/1/1/1:",
    // Shifted, padded and cropped along the dimension that is cut.
    "copy-ccc:f32:50001/1/1@o25000+50001:",
    "mul-ccc:f32:50001/1/1/1@i40000+20000@o7+45000:",
    "copy-rrr:f32:900/40/64@i0+300,64/1/1@i0+40:",
    "copy-rrr:f32:3/30000/30000@o1+1,30000/1/1:",
];

fn agree_with_the_oracle(problems: &[&str]) -> Checked {
    let suite = Suite::new(&Rig::with_small_bindings().backend);
    for problem in problems {
        let outcome = suite.replay(problem)?.run().outcome;
        assert!(matches!(outcome, Outcome::Passed), "{problem}: {outcome:?}");
    }
    Ok(())
}

fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|index| (index * 7919 % 10007) as f32 / 64.0).collect()
}

fn expressions() -> Checked {
    const ROWS: usize = 1003;
    const COLUMNS: usize = 50;
    const BANDS: usize = 30;
    let results = |device: &Wgpu| -> crossfft_core::Result<Vec<Vec<f32>>> {
        let (mut ops, data) =
            (Ops::new(device), Buffer::from_slice(device, &ramp(ROWS * COLUMNS + 1))?);
        let (data, row) = (data.slice(1..)?, ramp(COLUMNS));
        let matrix = || shaped(&data, [ROWS, COLUMNS]);
        let mut outputs = [ROWS * COLUMNS, ROWS, COLUMNS, BANDS * ROWS].map(|len| vec![0.0; len]);
        let [mapped, rows, columns, bands] = &mut outputs;
        ops.map_into((matrix(), &row), shaped(mapped, [ROWS, COLUMNS]), |(x, w)| {
            x * w + x.index(0)
        })?;
        ops.max_into(matrix(), shaped(rows, [ROWS, 1]), |x| x)?;
        ops.sum_into(matrix(), columns, |x| x)?;
        let bank = FilterBank::from_dense([BANDS, COLUMNS], &ramp(BANDS * COLUMNS))?;
        let rows = shaped(&data, [ROWS, COLUMNS]);
        ops.filter_bank_into(&bank, 1, rows, shaped(bands, [ROWS, BANDS]), |x| x)?;
        let wholes = vec![ops.sum(&data, |x| x)?, ops.argmax(&data, |x| x)? as f32];
        Ok(outputs.into_iter().chain([wholes]).collect())
    };
    let whole = results(&Rig::with_defaults().backend)?;
    assert!(whole.iter().all(|result| result.iter().any(|&x| x != 0.0)));
    assert!(results(&Rig::with_small_bindings().backend)? == whole);
    Ok(())
}

/// Rows of 64 whose only sample is their number, so that every bin is that too.
fn impulses(rows: usize) -> Vec<Complex32> {
    let mut signal = vec![Complex32::ZERO; rows * 64];
    signal.iter_mut().step_by(64).enumerate().for_each(|(row, x)| x.re = row as f32);
    signal
}

fn is_spectrum_of_impulses(spectra: &[Complex32]) -> bool {
    let is_near = |x: &Complex32, row: usize| (x - row as f32).l1_norm() <= 1e-6 * row as f32;
    spectra.iter().enumerate().all(|(index, x)| is_near(x, index / 64))
}

/// The halves of a buffer may share a binding, need one each, or be cut, at any offset.
fn one_buffer() -> Checked {
    let device = &Rig::with_small_bindings().backend;
    for (rows, skipped) in [(20, 0), (20, 1), (100, 2), (300, 3)] {
        let mut reals = Buffer::<f32, _>::zeros(device, skipped + 4 * rows * 64)?;
        let mut both = reals.slice_mut(skipped..)?.cast::<Complex32>()?;
        let (mut input, mut output) = both.split_at_mut(rows * 64)?;
        input.write(&impulses(rows))?;
        Fft::complex([rows, 64]).axes([1]).plan(device)?.forward_into(&input, &mut output)?;
        assert!(is_spectrum_of_impulses(&output.to_vec()?), "{rows} rows");
        assert!(input.to_vec()? == impulses(rows));
    }
    Ok(())
}

/// Fourteen arrays, where WebGPU's defaults allow eight. Those that share a binding outgrow it.
fn many_arrays() -> Checked {
    const LEN: usize = 20_001;
    let limits = Limits { max_storage_buffer_binding_size: 256 << 10, ..Limits::defaults() };
    let device = &Rig::new(limits).backend;
    let part =
        |k: usize| Buffer::from_slice(device, &Vec::from_iter((k..k + LEN).map(|x| x as f32)));
    let pairs = (0..6).map(|k| Ok((part(2 * k)?, part(2 * k + 1)?)));
    let z = pairs.collect::<crossfft_core::Result<Vec<_>>>()?;
    let mut sum = (Buffer::<f32, _>::zeros(device, LEN)?, Buffer::<f32, _>::zeros(device, LEN)?);
    let inputs = (&z[0], &z[1], &z[2], &z[3], &z[4], &z[5]);
    Ops::new(device).map_into(inputs, &mut sum, |(a, b, c, d, e, f)| a + b + c + d + e - f)?;
    for (parts, first) in [(sum.0, 10), (sum.1, 14)] {
        assert!(parts.to_vec()?.into_iter().eq((0..LEN).map(|x| (first + 4 * x) as f32)));
    }
    Ok(())
}

fn too_large() -> Checked {
    let (device, limit) = (&Rig::with_small_bindings().backend, SMALL_BINDING.to_string());
    for fft in [Fft::complex([8193]), Fft::complex([16, 1000]).axes([0])] {
        let error = refused(fft.plan::<f32, _>(device), &["one transform", "binding", &limit]);
        assert!(matches!(error, Error::Unsupported(_)));
    }
    // One that fills a binding fits only at an aligned offset, and elsewhere writes nothing.
    let mut plan = Fft::complex([128, 64]).plan(device)?;
    let mut data = Buffer::from_slice(device, &[Complex32::ONE; 8193])?;
    refused(plan.forward(&mut data.slice_mut(1..)?), &[&limit]);
    plan.forward(&mut data.slice_mut(..8192)?)?;
    assert_eq!(data.slice(..2)?.to_vec()?, [8192.0.into(), Complex32::ZERO]);
    Ok(())
}

/// 150 MiB, where a binding holds 128.
fn default_limits() -> Checked {
    const ROWS: usize = 300 << 10;
    let device = &Rig::with_defaults().backend;
    let mut data = Buffer::from_slice(device, &impulses(ROWS))?;
    let mut plan = Fft::complex([ROWS, 64]).axes([1]).plan(device)?;
    plan.forward(&mut data)?;
    assert!(plan.explain().contains("in 2 pieces"), "{}", plan.explain());
    assert!(is_spectrum_of_impulses(&data.to_vec()?));
    Ok(())
}
