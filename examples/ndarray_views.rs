//! Transforms of `ndarray` views where they lie: a transpose, and one channel of a picture.

use std::error::Error;

use crossfft::interop::ndarray_0_17::ArrayFft;
use crossfft::{Complex32, Device};
use ndarray::{Array3, ArrayRef2, s};

fn agree(a: &ArrayRef2<Complex32>, b: &ArrayRef2<Complex32>) -> bool {
    a.dim() == b.dim() && a.iter().zip(b).all(|(a, b)| (a - b).norm() < 1e-2)
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    let fft = ArrayFft::new(&device);
    let shade = |(y, x, channel): (usize, usize, usize)| ((x * x + 3 * y + channel) % 17) as f32;
    let mut picture = Array3::from_shape_fn((48, 64, 3), shade);
    let original = picture.clone();

    // The rows of a transpose are the columns of the array.
    let green = picture.slice(s![.., .., 1]);
    if !agree(&fft.rfft(&green.t(), [1])?.t(), &fft.rfft(&green, [0])?) {
        return Err("a transposed view gave another spectrum".into());
    }

    // Remove the green channel's mean, and write it back upside down between the other two.
    let mut spectrum = fft.rfft(&green, [0, 1])?;
    let mean = spectrum[[0, 0]].re / green.len() as f32;
    spectrum[[0, 0]] = Complex32::ZERO;
    fft.irfft_into(&spectrum, &mut picture.slice_mut(s![..;-1, .., 1]), [0, 1])?;

    let is_right = |((y, x, channel), &value): ((usize, usize, usize), &f32)| match channel {
        1 => (value + mean - original[[47 - y, x, 1]]).abs() < 1e-4,
        _ => value == original[[y, x, channel]],
    };
    if !picture.indexed_iter().all(is_right) {
        return Err("the picture is wrong".into());
    }
    println!("{device}: removed a mean of {mean:.3} from one channel, and left the others alone");
    Ok(())
}
