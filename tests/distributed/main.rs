//! Distributed transforms on 1 to 4 ranks of this machine, against the result of one process.
//!
//! Each test starts this program again under `mpirun`. The ranks use the device that
//! `CROSSFFT_DEVICE` names, or else one thread of the CPU.

mod intercepted;

use std::env;
use std::ops::Range;
use std::process::{Command, ExitCode};

use crossfft::cpu::Cpu;
use crossfft::distributed::{Decomposition, DistributedFft, DistributedPlan, Ranks};
use crossfft::interop::mpi_0_8::{self, mpi};
use crossfft::problem::{Dim, Kind, Problem};
use crossfft::{Complex, Complex32, Complex64, Device, Element, Fft, Norm, Real, Result, fftfreq};
use libtest_mimic::{Arguments, Failed, Trial};
use mpi::collective::SystemOperation;
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{Communicator, CommunicatorCollectives};

/// Names the test that a process runs as a rank.
const ROLE: &str = "CROSSFFT_TEST_AS_RANK";

/// The one test that needs more than `Funneled`.
const THREADS: &str = "threads-take-turns";

type Test = fn(&Job) -> Result<()>;

const TESTS: [(&str, Test); 6] = [
    ("results", results),
    ("errors-reach-every-rank", errors),
    ("memory", memory),
    ("two-communicators-at-once", halves),
    ("failed-messages", intercepted::failed_messages),
    (THREADS, intercepted::threads_take_turns),
];

fn main() -> ExitCode {
    if let Some(test) =
        env::var(ROLE).ok().and_then(|role| TESTS.iter().find(|test| test.0 == role))
    {
        // Unwinding would finalise MPI, which waits for the other ranks.
        std::panic::set_hook(Box::new(|panic| {
            eprintln!("{panic}");
            std::process::exit(1);
        }));
        let level =
            if test.0 == THREADS { mpi::Threading::Serialized } else { mpi::Threading::Funneled };
        let (universe, _) = mpi::initialize_with_threading(level).expect("MPI starts");
        Job::new(universe.world()).and_then(|job| test.1(&job)).expect("the test passes");
        return ExitCode::SUCCESS;
    }
    let trial =
        |(ranks, name)| Trial::test(format!("{ranks}-ranks/{name}"), move || launch(ranks, name));
    let trials = (1..=4).flat_map(|ranks| TESTS.map(|test| (ranks, test.0))).map(trial).collect();
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn launch(ranks: usize, name: &str) -> std::result::Result<(), Failed> {
    let output = Command::new("mpirun")
        .args(["-np", &ranks.to_string()])
        .arg(env::current_exe()?)
        .env(ROLE, name)
        .env("MPIEXEC_TIMEOUT", "600")
        // The ranks may outnumber the cores. These are for Open MPI 4 and 5.
        .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
        .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
        .env("OMPI_MCA_mpi_yield_when_idle", "1")
        .output()
        .map_err(|error| format!("cannot start mpirun: {error}"))?;
    match output.status.success() {
        true => Ok(()),
        false => {
            Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into())
        }
    }
}

struct Job {
    world: SimpleCommunicator,
    ranks: Ranks,
    device: Device,
}

#[derive(Clone, Copy, Debug)]
struct Case<'a> {
    shape: &'a [usize],
    decomposition: Decomposition,
    transposed: bool,
    norm: Norm,
}

impl Job {
    fn new(world: SimpleCommunicator) -> Result<Self> {
        let named = env::var_os("CROSSFFT_DEVICE").is_some();
        let device = if named { Device::best()? } else { Cpu::with_threads(1)?.into() };
        Ok(Self { ranks: mpi_0_8::ranks(&world)?, world, device })
    }

    fn sum(&self, value: f64) -> f64 {
        let mut sum = 0.0;
        self.world.all_reduce_into(&value, &mut sum, SystemOperation::sum());
        sum
    }

    /// Checks a case as a complex transform in one precision and a real one in the other.
    fn check<C: Real, R: Real>(&self, case: Case<'_>) -> Result<()> {
        fn described<M>(fft: DistributedFft<M>, case: Case<'_>) -> DistributedFft<M> {
            fft.decomposition(case.decomposition).transposed(case.transposed).norm(case.norm)
        }
        let (complex, real) =
            (DistributedFft::complex(case.shape), DistributedFft::real(case.shape));
        self.compare(case, described(complex, case).plan::<C, _>(&self.ranks, &self.device)?)?;
        self.compare(case, described(real, case).plan::<R, _>(&self.ranks, &self.device)?)
    }

    fn compare<E: Element>(&self, case: Case<'_>, mut plan: DistributedPlan<E>) -> Result<()> {
        let (shape, cpu) = (case.shape, Device::from(Cpu::with_threads(1)?));
        let (parts, last) = (if E::IS_COMPLEX { 2 } else { 1 }, shape.len() - 1);
        let mut bins = shape.to_vec();
        bins[last] = if E::IS_COMPLEX { shape[last] } else { shape[last] / 2 + 1 };

        // The inverse gets numbers of its own, so a real one's spectrum is not Hermitian.
        let mut random = fastrand::Rng::with_seed(7);
        let mut draw = |count: usize| (0..count).map(|_| random.f32().into()).collect::<Vec<f64>>();
        let signal = draw(parts * shape.iter().product::<usize>());
        let spectrum = draw(2 * bins.iter().product::<usize>());
        let (mut forward, mut inverse) = (spectrum.clone(), signal.clone());
        let from: &[Complex64] = bytemuck::cast_slice(&spectrum);
        let to: &mut [Complex64] = bytemuck::cast_slice_mut(&mut forward);
        if E::IS_COMPLEX {
            let mut whole = Fft::complex(shape).norm(case.norm).plan(&cpu)?;
            whole.forward_into(bytemuck::cast_slice::<_, Complex64>(&signal), to)?;
            whole.inverse_into(from, bytemuck::cast_slice_mut::<_, Complex64>(&mut inverse))?;
        } else {
            let mut whole = Fft::real(shape).norm(case.norm).plan(&cpu)?;
            whole.forward_into(&signal, to)?;
            whole.inverse_into(from, &mut inverse)?;
        }

        let signal_part = |whole: &[f64]| cut(whole, shape, plan.signal_box(), parts);
        let spectrum_part = |whole: &[f64]| cut(whole, &bins, plan.spectrum_box(), 2);
        let (own_signal, own_inverse) = (signal_part(&signal), signal_part(&inverse));
        let (own_spectrum, own_forward) = (spectrum_part(&spectrum), spectrum_part(&forward));
        assert_eq!(self.sum(own_signal.len() as f64), signal.len() as f64, "{case:?}");
        assert_eq!(self.sum(own_spectrum.len() as f64), spectrum.len() as f64, "{case:?}");

        let step = |axis: usize| shape[axis + 1..].iter().product::<usize>() as isize;
        let axes = shape.iter().enumerate().map(|(axis, &len)| Dim::new(len, 0, step(axis)));
        let problem = Problem::builder(Kind::Forward, E::Real::PRECISION).axes(axes).build()?;
        let bound = crossfft_conformance::bound(&problem);
        let narrow =
            |numbers: &[f64]| numbers.iter().map(|&x| E::Real::from_f64(x)).collect::<Vec<_>>();
        let assert_close = |what: &str, actual: &[E::Real], expected: &[f64]| {
            let gap = actual.iter().zip(expected).map(|(a, b)| (a.into_f64() - b).powi(2)).sum();
            let error = (self.sum(gap) / self.sum(expected.iter().map(|x| x * x).sum())).sqrt();
            assert!(error <= bound, "{what} of {} {case:?}: {error:e}", std::any::type_name::<E>());
        };
        for _ in 0..2 {
            let mut output = narrow(&vec![f64::NAN; own_forward.len()]);
            let bins: &mut [Complex<E::Real>] = bytemuck::cast_slice_mut(&mut output);
            plan.forward_into(bytemuck::cast_slice(&narrow(&own_signal)), bins)?;
            assert_close("forward", &output, &own_forward);
            let mut output = narrow(&vec![f64::NAN; own_inverse.len()]);
            let samples = bytemuck::cast_slice_mut(&mut output);
            plan.inverse_into(bytemuck::cast_slice(&narrow(&own_spectrum)), samples)?;
            assert_close("inverse", &output, &own_inverse);
        }

        for (axis, (numbers, range)) in
            plan.wavenumbers().iter().zip(plan.spectrum_box()).enumerate()
        {
            let all = fftfreq::<f64>(shape[axis], 1.0 / shape[axis] as f64)?;
            let signed = |k: f64| if axis == last && !E::IS_COMPLEX { k.abs() } else { k };
            let expected: Vec<_> =
                all[range.clone()].iter().map(|&k| signed(k).round() as isize).collect();
            assert_eq!(*numbers, expected, "{case:?}");
        }
        Ok(())
    }
}

/// A box of a packed array whose elements have this many `parts`.
fn cut(whole: &[f64], shape: &[usize], ranges: &[Range<usize>], parts: usize) -> Vec<f64> {
    let indices = shape.iter().zip(ranges).fold(vec![0], |outer, (len, range)| {
        outer.iter().flat_map(|outer| range.clone().map(move |index| outer * len + index)).collect()
    });
    indices.into_iter().flat_map(|index| &whole[index * parts..][..parts]).copied().collect()
}

fn results(job: &Job) -> Result<()> {
    // Lengths that the ranks divide and do not, ranks left with nothing, and several slices.
    let shapes: [&[usize]; 9] = [
        &[67, 70, 90],
        &[301, 602],
        &[1, 3, 2],
        &[12, 12, 12],
        &[7, 5, 9],
        &[2, 1, 17],
        &[9, 14],
        &[2, 3],
        &[5, 1],
    ];
    // Each case is several kernels to compile anywhere but on the CPU.
    let shapes = if job.device.backend::<Cpu>().is_some() { &shapes[..] } else { &shapes[..1] };
    let count = job.ranks.count();
    let mut norms =
        [Norm::Backward, Norm::Ortho, Norm::Forward, Norm::None, Norm::Ortho].into_iter().cycle();
    for (index, shape) in shapes.iter().enumerate() {
        let mut decompositions = vec![Decomposition::Slab, Decomposition::Pencil];
        decompositions
            .extend((shape.len() == 3 && index > 0).then_some(Decomposition::Grid([1, count])));
        for decomposition in decompositions {
            let case = |transposed, norm: Option<Norm>| Case {
                shape,
                decomposition,
                transposed,
                norm: norm.unwrap_or_default(),
            };
            job.check::<f32, f64>(case(index % 2 == 0, norms.next()))?;
            job.check::<f64, f32>(case(index % 2 == 1, norms.next()))?;
        }
    }
    Ok(())
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, words: &str) {
    let message = result.err().map(|error| error.to_string());
    assert!(
        message.as_ref().is_some_and(|text| text.contains(words)),
        "{message:?} lacks `{words}`"
    );
}

fn errors(job: &Job) -> Result<()> {
    let Job { ranks, device, .. } = job;
    let (count, is_last) = (ranks.count(), ranks.rank() + 1 == ranks.count());
    let plan =
        |fft: DistributedFft<crossfft::mode::Complex>| -> Result<DistributedPlan<Complex32>> {
            fft.plan(ranks, device)
        };
    let cube = DistributedFft::complex([4, 4, 4]);
    assert_fails(plan(DistributedFft::complex([8])), "[8] is not 2-D or 3-D");
    assert_fails(plan(DistributedFft::complex([8, 0])), "length of 0");
    assert_fails(plan(DistributedFft::complex([usize::MAX, 2])), "overflows");
    assert_fails(plan(cube.clone().decomposition(Decomposition::Grid([5, 1]))), "5 by 1");
    if count > 1 {
        let flat = DistributedFft::complex([4, 4]).decomposition(Decomposition::Grid([1, count]));
        assert_fails(plan(flat), "2-D");
        assert_fails(plan(DistributedFft::complex([4, 4 + usize::from(is_last)])), "[4, 5]");
        assert_fails(plan(cube.clone().transposed(is_last)), "disagree");
        let mixed = if is_last {
            cube.plan::<f64, _>(ranks, device).map(drop)
        } else {
            plan(cube.clone()).map(drop)
        };
        assert_fails(mixed, "f64");
        // Only the first rank has a box of the spectrum, and cannot hold it.
        assert_fails(plan(DistributedFft::complex([1 << 50, 1])), "cannot allocate");
    }

    let (mut other, mut plan) = (plan(cube.clone().norm(Norm::Ortho))?, plan(cube)?);
    let mut signal = vec![Complex32::ONE; plan.signal_len()];
    let mut spectrum = vec![Complex32::I; plan.spectrum_len()];
    assert_fails(
        plan.forward_into(&signal[usize::from(is_last)..], &mut spectrum),
        "the signal has",
    );
    if count > 1 {
        let mixed = match is_last {
            true => plan.inverse_into(&spectrum, &mut signal),
            false => plan.forward_into(&signal, &mut spectrum),
        };
        assert_fails(mixed, "some the inverse");
        let either = if is_last { &mut other } else { &mut plan };
        assert_fails(either.forward_into(&signal, &mut spectrum), "different plans");
    }
    assert!(spectrum.iter().all(|&bin| bin == Complex32::I), "a call that failed wrote its output");
    plan.forward_into(&signal, &mut spectrum)?;
    assert_eq!(job.sum(spectrum.iter().map(|bin| f64::from(bin.norm())).sum()), 64.0);
    Ok(())
}

/// The caller's two arrays and the plan's memory come to about three shares.
fn memory(job: &Job) -> Result<()> {
    let (shape, cpu) = ([192, 192, 192], Device::from(Cpu::with_threads(1)?));
    let share = shape.iter().product::<usize>() * size_of::<f64>() / job.ranks.count();
    for decomposition in [Decomposition::Slab, Decomposition::Pencil] {
        for transposed in [false, true] {
            let fft =
                DistributedFft::real(shape).decomposition(decomposition).transposed(transposed);
            let plan = fft.plan::<f64, _>(&job.ranks, &cpu)?;
            let held = 8 * plan.signal_len() + 16 * plan.spectrum_len() + plan.memory_bytes();
            let shares = held as f64 / share as f64;
            assert!(shares <= 3.4, "{fft:?} holds {shares:.2} shares");
        }
    }
    Ok(())
}

/// The even ranks and the odd ones transform different arrays.
fn halves(job: &Job) -> Result<()> {
    let parity = job.ranks.rank() % 2;
    let half = job.world.split_by_color(Color::with_value(parity as i32)).expect("it has a colour");
    let shape = &[6 + parity, 10];
    let case =
        Case { shape, decomposition: Decomposition::Slab, transposed: false, norm: Norm::Ortho };
    Job::new(half)?.check::<f32, f64>(case)
}
