//! Host to host: streaming against a plain upload, transform and download, and against the bus.

use std::thread;
use std::time::Instant;

use crossfft::raw::{Arguments, RawPlan};
use crossfft::{Buffer, Device, Engine, FftBackend, PinnedBuffer, Precision, Real};
use rayon::prelude::*;

use crate::arrays::input_number;
use crate::rows::{self, Row};
use crate::{Result, Setup};

/// 1 GiB each way.
const USUAL: &str = "c2c,f32,1024,131072";

/// Prints the median time of each way to transform host data.
pub fn measure(setup: &Setup) -> Result<()> {
    let usual = setup.options.rows.is_empty();
    for row in if usual { rows::load(USUAL)? } else { setup.rows()? } {
        if !row.problem.is_basic() || row.problem.factor_domain().is_some() {
            return Err(format!("{row} is not a plain transform").into());
        }
        match row.precision {
            Precision::Single => measure_row::<f32>(setup, &row),
            _ => measure_row::<f64>(setup, &row),
        }?;
    }
    Ok(())
}

fn measure_row<T: Real>(setup: &Setup, row: &Row) -> Result<()> {
    let (device, problem, (inputs, outputs)) = (&setup.device, &row.problem, row.numbers());
    let input: Vec<T> = (0..inputs).into_par_iter().map(|k| T::from_f64(input_number(k))).collect();
    let (mut expected, mut output) = (vec![T::zero(); outputs], vec![T::zero(); outputs]);
    RawPlan::new(&Device::cpu(), problem, &Default::default())?
        .execute(Arguments::new(&input, &mut expected))?;
    let pinned_input = PinnedBuffer::from_slice(device, &input)?;
    let mut pinned_output = PinnedBuffer::<T>::zeros(device, outputs)?;

    let mut options = setup.plan_options.clone();
    options.engine = Engine::Vendor;
    let mut streamed = RawPlan::new(device, problem, &setup.plan_options)?;
    let mut plain = RawPlan::new(device, problem, &options).or_else(|_| streamed.try_clone())?;
    let mut limited = streamed.try_clone()?;
    limited.set_memory_budget(size_of_val(&input[..]) / 10);
    let (mut from, mut to) = (Buffer::zeros(device, inputs)?, Buffer::zeros(device, outputs)?);
    let mut up = Buffer::zeros(&device.fork()?, inputs)?;
    let down = Buffer::from_slice(&device.fork()?, &expected)?;

    let plain_name = format!("upload, {:?} engine, download", plain.info().engine).to_lowercase();
    let names = [&plain_name, "slices", "slices, budget of a tenth", "pinned", "copy both ways"];
    let mut seconds = names.map(|_| Vec::new());
    // The first round plans, allocates and is checked.
    for round in 0..=setup.options.rounds {
        for (way, times) in seconds.iter_mut().enumerate() {
            let result = if way < 3 { &mut output[..] } else { &mut pinned_output[..] };
            if round == 0 {
                result.par_iter_mut().for_each(|number| *number = T::nan());
            }
            let start = Instant::now();
            match way {
                0 => {
                    from.write(&input)?;
                    plain.execute(Arguments::new(&from, &mut to))?;
                    to.read(result)
                }
                1 => streamed.execute(Arguments::new(&input, result)),
                2 => limited.execute(Arguments::new(&input, result)),
                3 => streamed.execute(Arguments::new(&pinned_input, result)),
                _ => thread::scope(|scope| {
                    let upload = scope.spawn(|| up.write(&pinned_input));
                    down.read(result).and(upload.join().expect("an upload does not panic"))
                }),
            }?;
            if round == 0 {
                check(row, result, &expected)
                    .map_err(|error| format!("{}: {error}", names[way]))?;
            } else {
                times.push(start.elapsed().as_secs_f64());
            }
        }
    }

    let medians = seconds.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    let gigabytes = ((inputs + outputs) * size_of::<T>()) as f64 / 1e9;
    println!("{row}\n{:36}{:>9}{:>8}{:>10}{:>8}", "", "ms", "GB/s", "speed-up", "copies");
    for (name, time) in names.iter().zip(medians) {
        let (speed, gain, copies) = (gigabytes / time, medians[0] / time, time / medians[4]);
        println!("{name:36}{:9.1}{speed:8.1}{gain:10.2}{copies:8.2}", time * 1e3);
    }
    if setup.options.explain {
        print!("{}{}", streamed.explain(), limited.explain());
    }
    Ok(())
}

/// Holds each item to the CPU's result, both being within the bound.
fn check<T: Real>(row: &Row, actual: &[T], expected: &[T]) -> Result<()> {
    let (bound, len) = (2.0 * crossfft_conformance::bound(&row.problem), actual.len() / row.batch);
    let is_right = |(ours, theirs): (&[T], &[T])| {
        let (error, size) = ours.iter().zip(theirs).fold((0.0, 0.0), |(error, size), (a, b)| {
            let (a, b) = (a.into_f64(), b.into_f64());
            (error + (a - b) * (a - b), size + b * b)
        });
        error <= bound * bound * size
    };
    match actual.par_chunks(len).zip(expected.par_chunks(len)).position_any(|item| !is_right(item))
    {
        Some(item) => Err(format!("item {item} of {row} is wrong").into()),
        None => Ok(()),
    }
}
