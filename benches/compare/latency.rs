//! The costs that do not grow with the data: of one call, and of planning.

use std::env;
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::ValueEnum;
use crossfft::Precision;

use crate::arrays::{Arrays, factor_numbers};
use crate::contenders::{self, COPY, OURS};
use crate::results::geometric_mean;
use crate::rows::{self, Row};
use crate::samples::Samples;
use crate::timing::run_checked;
use crate::{Result, Setup};

/// Prints the host's time in each call. There are too few calls in a turn to fill a GPU's queue,
/// and the wait for them is not timed.
pub fn per_call(setup: &Setup) -> Result<()> {
    const CALLS: u32 = 200;
    let usual = setup.options.rows.is_empty();
    for row in if usual { rows::load("c2c,f32,1024,1")? } else { setup.rows()? } {
        let mut arrays = Arrays::new(&setup.device, row.precision, std::slice::from_ref(&row))?;
        arrays.factor.write(0, &factor_numbers(&row))?;
        let (samples, mut plans) = (Samples::of(&row)?, Vec::new());
        for contender in setup.contenders()?.into_iter().filter(|contender| contender.name != COPY)
        {
            match (contender.plan)(setup, &row) {
                Ok(plan) => plans.extend(plan.map(|plan| (contender.name, plan, f64::INFINITY))),
                Err(error) if contender.name == OURS => return Err(error),
                Err(error) => println!("{} is left out: {error}", contender.name),
            }
        }
        for (_, plan, _) in &mut plans {
            run_checked(&mut **plan, &mut arrays, &samples)?;
        }
        for _ in 0..20 * u32::from(setup.options.rounds) {
            for (_, plan, least) in &mut plans {
                let start = Instant::now();
                (0..CALLS).try_for_each(|_| plan.run(&mut arrays))?;
                *least = least.min(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
                setup.device.synchronize()?;
            }
        }
        let ours = plans.iter().find(|plan| plan.0 == OURS).map(|plan| plan.2);
        for (name, _, nanoseconds) in &plans {
            let beside = ours.filter(|_| *name != OURS).map_or(String::new(), |ours| {
                let (ratio, more) = (ours / nanoseconds, ours - nanoseconds);
                format!("; crossfft takes {ratio:.2} of that, or {more:+.0} ns")
            });
            println!("{row}: {name:<9}{nanoseconds:>9.0} ns a call{beside}");
        }
    }
    Ok(())
}

/// Prints the time of planning, alone and to the end of the first run, in a process with an empty
/// cache of kernels and then in another with the cache that the first left.
pub fn planning(setup: &Setup) -> Result<()> {
    let whole_set = setup.options.rows.is_empty() && setup.options.filter.is_empty();
    let rows: Vec<Row> =
        setup.rows()?.into_iter().step_by(if whole_set { 11 } else { 1 }).collect();
    let cache = env::temp_dir().join(format!("crossfft-planning-{}", std::process::id()));
    let engine = setup.options.engine.to_possible_value().ok_or("the engine has no name")?;
    // NVIDIA's Vulkan driver keeps nothing in a folder that is not there.
    std::fs::create_dir_all(cache.join("__GL_SHADER_DISK_CACHE_PATH"))?;
    let process = || -> Result<Vec<f64>> {
        let output = Command::new(env::current_exe()?)
            .args(["--measure", "first-runs", "--engine", engine.get_name()])
            .args([
                "--device",
                setup.options.device.as_ref().unwrap_or(&setup.device.info().id),
                "--threads",
                &setup.options.threads.to_string(),
            ])
            .args(rows.iter().map(|row| format!("--rows={row}")))
            .envs(
                [
                    "CROSSFFT_CACHE_DIR",
                    "CUDA_CACHE_PATH",
                    "POCL_CACHE_DIR",
                    "MESA_SHADER_CACHE_DIR",
                    "__GL_SHADER_DISK_CACHE_PATH",
                ]
                .map(|name| (name, cache.join(name))),
            )
            .stderr(Stdio::inherit())
            .output()?;
        if !output.status.success() {
            return Err(format!("the process that plans ended with {}", output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?)
    };
    let both = process().and_then(|cold| Ok((cold, process()?)));
    if cache.exists() {
        std::fs::remove_dir_all(&cache)?;
    }
    let (cold, warm) = both?;
    let columns = [(&cold, 0), (&cold, 1), (&warm, 0), (&warm, 1)]
        .map(|(times, first)| Vec::from_iter(times.iter().copied().skip(first).step_by(2)));
    let print = |title: &str, cell: &dyn Fn(&[f64]) -> f64| {
        println!(
            "{title:<34}{}",
            columns.each_ref().map(|c| format!("{:>12.2}", cell(c))).concat()
        );
    };
    println!("{:<34}   cold plan   and a run   warm plan   and a run", "milliseconds");
    for (index, row) in rows.iter().enumerate() {
        print(&row.to_string(), &|column| column[index]);
    }
    print("geometric mean", &|column| geometric_mean(column.iter().copied()));
    Ok(())
}

/// Prints, for each row, the milliseconds to the end of planning and to that of the first run.
pub fn first_runs(setup: &Setup) -> Result<()> {
    let rows = setup.rows()?;
    let mut single = Arrays::new(&setup.device, Precision::Single, &rows)?;
    let mut double = Arrays::new(&setup.device, Precision::Double, &rows)?;
    for row in &rows {
        let arrays = if row.precision == Precision::Single { &mut single } else { &mut double };
        let samples = Samples::of(row)?;
        arrays.factor.write(0, &factor_numbers(row))?;
        samples.poison(&mut arrays.output)?;
        setup.device.synchronize()?;
        let start = Instant::now();
        let mut plan = contenders::ours::plan(setup, row)?.ok_or("crossfft has no plan")?;
        let planned = start.elapsed();
        plan.run(arrays)?;
        setup.device.synchronize()?;
        println!("{}\n{}", planned.as_secs_f64() * 1e3, start.elapsed().as_secs_f64() * 1e3);
        samples.check(&arrays.output)?;
    }
    Ok(())
}
