//! What the lowering takes on trust about cuFFT, and measuring between the engines.

use crossfft_core::{Buffer, Complex, Complex32, Effort, Engine, Fft, FftBackend, Real};
use crossfft_cuda::Cuda;
use crossfft_kernels::runtime::Driver;
use crossfft_kernels::{Limits, recipe};
use libtest_mimic::Trial;

use crate::{CUFFT, NVRTC, Outcome, assert_close, complex_noise, dft, noise, on_gpu};

pub fn trials() -> Vec<Trial> {
    vec![
        on_gpu("cufft-keeps-real-items-apart/f32", &[CUFFT], real_items_stay_apart::<f32>),
        on_gpu("cufft-keeps-real-items-apart/f64", &[CUFFT], real_items_stay_apart::<f64>),
        on_gpu("cufft-takes-unaligned-operands", &[CUFFT], unaligned_operands),
        on_gpu("clusters-that-fit-are-used", &[NVRTC], clusters_are_used),
        on_gpu("measuring", &[CUFFT, NVRTC], measuring),
    ]
}

/// Even lengths go to cuFFT's real transforms: smooth ones, and twice a prime of each size.
fn real_items_stay_apart<T: Real>(device: &Cuda) -> Outcome {
    let mut mixed = Vec::new();
    let shapes: [&[usize]; 12] = [
        &[6],
        &[34],
        &[39],
        &[78],
        &[254],
        &[400],
        &[512],
        &[2002],
        &[2018],
        &[8198],
        &[3, 10],
        &[5, 262],
    ];
    for shape in shapes {
        let axes: Vec<_> = (1..=shape.len() as isize).collect();
        let fft = Fft::real([&[64], shape].concat()).axes(axes).engine(Engine::Vendor);
        let mut plan = fft.plan::<T, _>(device)?;
        let (points, bins) = (plan.signal_len() / 64, plan.spectrum_len() / 64);
        let (mut signal, mut spectrum) =
            (noise::<T>(64 * points), vec![Complex::default(); 64 * bins]);
        signal[1] = T::nan();
        plan.forward_into(&signal, &mut spectrum)?;
        if spectrum[bins..].iter().any(|bin| bin.re.is_nan() || bin.im.is_nan()) {
            mixed.push(format!("forward {shape:?}"));
            spectrum[bins..].fill(Complex::default());
        }
        plan.inverse_into(&spectrum, &mut signal)?;
        assert!(signal[0].is_nan());
        if signal[points..].iter().any(|sample| sample.is_nan()) {
            mixed.push(format!("inverse {shape:?}"));
        }
    }
    assert!(mixed.is_empty(), "a NaN spread to other items in {mixed:?}");
    Ok(())
}

fn unaligned_operands(device: &Cuda) -> Outcome {
    let mut plan = Fft::complex([8, 60]).axes([1]).engine(Engine::Vendor).plan::<f32, _>(device)?;
    let signal = complex_noise::<f32>(480);
    let mut memory = Buffer::<f32, _>::zeros(device, 961)?;
    for start in [1, 0, 1] {
        let mut view = memory.slice_mut(start..start + 960)?.cast::<Complex32>()?;
        view.write(&signal)?;
        plan.forward(&mut view)?;
        assert_close(&view.to_vec()?, &dft(&signal, 60));
    }
    Ok(())
}

/// On a whole GPU every portable cluster fits, so the plan is the cost model's first choice.
fn clusters_are_used(device: &Cuda) -> Outcome {
    for text in ["fft:f32:512/32768/32768:32768/1/1", "fft:f64:512/65536/65536:65536/1/1"] {
        let (problem, limits) = (text.parse()?, device.limits());
        let plan = device.plan(&problem, &Default::default())?;
        let steps = &device.plan_info(&plan).explanation;
        let is_expected =
            |limits: &Limits| recipe(&problem, limits).is_ok_and(|r| r.explanation == *steps);
        let fell_back = device.info().name.contains("MIG")
            && is_expected(&Limits { max_cluster: 1, ..limits.clone() });
        assert!(is_expected(limits) || fell_back, "{steps}");
    }
    Ok(())
}

fn measuring(device: &Cuda) -> Outcome {
    let fft = Fft::complex([16, 48]).axes([1]);
    let mut measured = fft.clone().effort(Effort::Measure).plan::<f32, _>(device)?;
    let (signal, mut spectrum) = (complex_noise::<f32>(768), vec![Complex32::ZERO; 768]);
    measured.forward_into(&signal, &mut spectrum)?;
    assert_close(&spectrum, &dft(&signal, 48));
    let mut later = fft.plan::<f32, _>(device)?;
    later.forward_into(&signal, &mut spectrum)?;
    assert!(later.explain().contains("measured"), "{}", later.explain());
    Ok(())
}
