//! cuSPARSE's products against a dense product on the host.

use std::ops::{Add, Mul};

use crossfft_core::{Buffer, Complex32, Complex64, Element, Error, FftBackend};
use crossfft_cuda::Cuda;
use crossfft_cuda::sparse::{CsrMatrix, Cusparse, OnDevice, OnHost, PointerMode};
use libtest_mimic::Trial;

use crate::{CUSPARSE, Outcome, assert_close, noise, on_gpu};

pub fn trials() -> Vec<Trial> {
    type Test = fn(&Cuda) -> Outcome;
    let tests: [(_, Test); 9] = [
        ("pointer-modes", pointer_modes),
        ("f32", |device| products::<f32>(device, 0)),
        ("f64", |device| products::<f64>(device, 0)),
        ("complex32", |device| products::<Complex32>(device, 0)),
        ("complex64", |device| products::<Complex64>(device, 0)),
        ("nan-is-not-read", nan_is_not_read),
        ("a-million-vectors", a_million_vectors),
        ("bad-operands", bad_operands),
        ("views-at-an-offset", |device| products::<f32>(device, 1)),
    ];
    tests.map(|(name, test)| on_gpu(&format!("sparse/{name}"), &[CUSPARSE], test)).into()
}

fn pointer_modes(device: &Cuda) -> Outcome {
    let handle = Cusparse::new(device)?;
    assert_eq!(handle.pointer_mode()?, PointerMode::Host);
    let handle = handle.with_pointer_mode::<OnDevice>()?;
    assert_eq!(handle.pointer_mode()?, PointerMode::Device);
    let handle = handle.with_pointer_mode::<OnHost>()?;
    assert_eq!(handle.pointer_mode()?, PointerMode::Host);
    Ok(handle.destroy()?)
}

fn products<E: Element + Add<Output = E> + Mul<Output = E>>(
    device: &Cuda,
    offset: usize,
) -> Outcome {
    let elements = |len: usize| bytemuck::cast_slice::<E::Real, E>(&noise(2 * len))[..len].to_vec();
    let (rows, columns) = (24, 52);
    let mut dense = elements(rows * columns);
    // Row 1 is left empty.
    for k in (0..dense.len()).filter(|k| k % 7 > 1 || k / columns == 1) {
        dense[k] = E::default();
    }
    let matrix = CsrMatrix::from_dense(device, [rows, columns], &dense)?;
    let scalars = elements(2);
    let (alpha, beta, on_device) = (scalars[0], scalars[1], Buffer::from_slice(device, &scalars)?);
    let mut by_value = Cusparse::new(device)?;
    let mut by_view = Cusparse::new(device)?.with_pointer_mode::<OnDevice>()?;
    for batch in [0, 1, 5, 64] {
        let (x, y) = (elements(offset + batch * columns), elements(offset + batch * rows));
        let mut expected = y.clone();
        for (k, y) in expected[offset..].iter_mut().enumerate() {
            let (row, x) =
                (&dense[k % rows * columns..][..columns], &x[offset + k / rows * columns..]);
            *y = alpha * row.iter().zip(x).fold(E::default(), |sum, (&a, &x)| sum + a * x)
                + beta * *y;
        }
        let (x, mut result) = (Buffer::from_slice(device, &x)?, Buffer::from_slice(device, &y)?);
        by_value.multiply(alpha, &matrix, x.slice(offset..)?, beta, result.slice_mut(offset..)?)?;
        assert_close(&result.to_vec()?, &expected);
        result.write(&y)?;
        let (alpha, beta) = (on_device.slice(..1)?, on_device.slice(1..)?);
        by_view.multiply(alpha, &matrix, x.slice(offset..)?, beta, result.slice_mut(offset..)?)?;
        assert_close(&result.to_vec()?, &expected);
    }
    Ok(())
}

fn nan_is_not_read(device: &Cuda) -> Outcome {
    let mut handle = Cusparse::new(device)?;
    let diagonal = CsrMatrix::new(device, [2, 2], &[0, 1, 2], &[0, 1], &[2.0f32, 3.0])?;
    let empty = CsrMatrix::<f32>::new(device, [2, 2], &[0, 0, 0], &[], &[])?;
    for batch in [1, 3] {
        let filled = |value| Buffer::from_slice(device, &vec![value; 2 * batch]);
        let mut y = filled(f32::NAN)?;
        handle.multiply(1.0, &diagonal, filled(1.0)?.view(), 0.0, y.view_mut())?;
        assert_eq!(y.to_vec()?, [2.0, 3.0].repeat(batch));
        handle.multiply(1.0, &empty, filled(f32::NAN)?.view(), 2.0, y.view_mut())?;
        assert_eq!(y.to_vec()?, [4.0, 6.0].repeat(batch));
    }
    Ok(())
}

fn a_million_vectors(device: &Cuda) -> Outcome {
    let swap = CsrMatrix::from_dense(device, [2, 2], &[0.0f32, 1.0, 1.0, 0.0])?;
    let data = noise::<f32>(2 * ((5 << 18) + 1));
    let (x, mut y) = (Buffer::from_slice(device, &data)?, Buffer::zeros(device, data.len())?);
    Cusparse::new(device)?.multiply(1.0, &swap, x.view(), 0.0, y.view_mut())?;
    assert!(y.to_vec()?.iter().enumerate().all(|(k, &y)| y == data[k ^ 1]));
    Ok(())
}

fn bad_operands(device: &Cuda) -> Outcome {
    assert!(matches!(
        CsrMatrix::new(device, [1, 2], &[0, 1], &[2], &[1.0f32]),
        Err(Error::Invalid(_))
    ));
    let matrix = CsrMatrix::from_dense(device, [2, 3], &[1.0f32; 6])?;
    let (x, mut y) = (Buffer::zeros(device, 6)?, Buffer::zeros(device, 4)?);
    let mut handle = Cusparse::new(device)?;
    for len in [3, 5] {
        let result = handle.multiply(1.0, &matrix, x.slice(..len)?, 0.0, y.view_mut());
        assert!(matches!(result, Err(Error::Invalid(_))));
    }
    let elsewhere = Buffer::zeros(&device.fork()?, 6)?;
    let result = handle.multiply(1.0, &matrix, elsewhere.view(), 0.0, y.view_mut());
    assert!(matches!(result, Err(Error::WrongDevice { .. })));
    let mut handle = handle.with_pointer_mode::<OnDevice>()?;
    let result = handle.multiply(x.slice(..0)?, &matrix, x.view(), x.slice(..1)?, y.view_mut());
    assert!(matches!(result, Err(Error::Length { .. })));
    Ok(())
}
