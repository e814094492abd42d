//! What the types of the API let a caller write.

use crossfft::{Complex, Convolution, Device, Fft, Real, Result, along, fftshift};

use crate::assert_fails;

#[test]
fn real_is_the_only_bound_that_generic_code_needs() -> Result<()> {
    fn report<T: Real>() -> Result<String> {
        let turn = |k: u8| T::TAU() * T::from_f64(k.into()) / T::from_f64(8.0);
        let tone: Vec<_> = (0..8).map(|k| Complex::cis(turn(k))).collect();
        let sizes: Vec<T> = crossfft::fft(&tone)?.iter().map(|bin| bin.norm()).collect();
        Ok(format!("{:.3} {:.3}", sizes.iter().sum::<T>(), sizes.into_iter().skip(2).sum::<T>()))
    }
    assert_eq!([report::<f32>()?, report::<f64>()?], ["8.000 0.000"; 2]);
    Ok(())
}

#[test]
fn a_builder_takes_one_axis_and_still_infers_a_list() {
    fn generic(axes: impl AsRef<[isize]>) -> Fft<crossfft::mode::Real> {
        Fft::real([2, 3, 4]).axes(axes)
    }
    let (fft, last) = (Fft::real([2, 3, 4]), 2usize);
    assert_eq!(fft.clone().axes(last), generic([2]));
    assert_eq!(fft.clone().axes(-1), generic([-1]));
    assert_eq!(fft.clone().axes([last.try_into().unwrap()]), generic([2]));
    assert_eq!(fft.clone().axes(Vec::new()), fft.clone().axes([]));
    assert_eq!(Convolution::new([4], [2]).axes(last - 2), Convolution::new([4], [2]).axes([0]));
    #[cfg(feature = "ndarray")]
    assert_eq!(fft.axes(ndarray::Axis(1)), generic([1]));
}

#[test]
fn axes_may_be_unsigned() -> Result<()> {
    let (fft, first, last) = (Fft::real([2, 3, 4]), 0usize, 2usize);
    assert_eq!(fft.clone().axes(along(last)), fft.clone().axes([2]));
    assert_eq!(fft.clone().axes(along([last, first])), fft.clone().axes([last as _, 0]));
    assert_eq!(fft.clone().axes(along(-1)), fft.clone().axes([-1]));
    let plan = fft.clone().axes(along(vec![1, -1])).plan::<f32, _>(&Device::cpu())?;
    assert_eq!(fft.clone().axes(along(plan.axes())), fft.clone().axes([1, 2]));
    assert_eq!(Convolution::new([4], [2]).axes(along(first)), Convolution::new([4], [2]).axes([0]));
    assert_fails(
        fft.axes(along(usize::MAX)).plan::<f32, _>(&Device::cpu()),
        &format!("axis {} is out of range for an array of 3 dimensions", isize::MAX),
    );
    let mut rows = [1, 2, 3, 4];
    fftshift(&mut rows, [2, 2], along(first))?;
    assert_eq!(rows, [3, 4, 1, 2]);
    Ok(())
}
