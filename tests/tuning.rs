//! Measuring, and the life of its winners, on the CPU and on `opencl:0`. The store belongs to the whole process,
//! so this is a binary of its own, with a cache folder of its own.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use crossfft::{Complex32, Device, Effort, Error, Fft, tuning};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let folder = env::temp_dir().join(format!("crossfft-tuning-{}", std::process::id()));
    // SAFETY: there is no other thread yet.
    unsafe { env::set_var("CROSSFFT_CACHE_DIR", &folder) };
    let required = env::var("CROSSFFT_REQUIRE").is_ok_and(|names| names.contains("opencl"));
    let file = folder.join("exported.txt");
    let [cpu, opencl] = ["cpu", "opencl"].map(|device| {
        let file = file.clone();
        Trial::test(format!("winners_are_kept_and_carried/{device}"), move || {
            winners(device, &file)
        })
    });
    let opencl = opencl.with_ignored_flag(!required && Device::open("opencl").is_err());
    let file = folder.join("first-release.txt");
    let stored = Trial::test("the_first_releases_file_opens_whole", move || first_release(&file));
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let conclusion = libtest_mimic::run(&arguments, vec![stored, cpu, opencl]);
    let _ = fs::remove_dir_all(folder);
    conclusion.exit_code()
}

/// What a user stored with the first release, on an H100. It needs no device.
fn first_release(exported: &Path) -> Result<(), Failed> {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/tuning-1.txt");
    assert_eq!(tuning::import(&stored)?, 9);
    tuning::export(exported)?;
    assert_eq!(fs::read_to_string(exported)?, fs::read_to_string(stored)?);
    Ok(tuning::forget()?)
}

fn winners(device: &str, file: &Path) -> Result<(), Failed> {
    let device = Device::open(device)?;
    // The label that a plan says it was chosen by, once the plan has transformed a constant.
    let label = |effort| -> Result<Option<String>, Failed> {
        let fft = Fft::real([4, 48]).axes([1]).signal_strides([-48, 1]).effort(effort);
        let mut plan = fft.plan::<f32, _>(&device)?;
        let mut spectrum = [Complex32::ONE; 100];
        plan.forward_into(&[0.5; 192], &mut spectrum)?;
        let expected = |k: usize| if k.is_multiple_of(25) { 24.0 } else { 0.0 };
        assert!(spectrum.iter().enumerate().all(|(k, bin)| (bin - expected(k)).norm() < 1e-5));
        let explanation = plan.explain().to_string();
        let label =
            explanation.lines().find_map(|line| line.split_once("measured to be fastest: "));
        Ok(label.map(|(_, label)| label.into()))
    };
    assert_eq!(label(Effort::Estimate)?, None);
    let winner = label(Effort::Measure)?.ok_or("nothing was measured")?;
    assert_eq!(label(Effort::Estimate)?.as_ref(), Some(&winner));

    tuning::export(file)?;
    let exported = fs::read_to_string(file)?;
    tuning::forget()?;
    assert_eq!(label(Effort::Estimate)?, None);

    fs::write(file, format!("{exported}cut short\n"))?;
    assert!(matches!(tuning::import(file), Err(Error::File { .. })));
    fs::write(file, exported.replace(&winner, "from-a-later-release"))?;
    assert_eq!(tuning::import(file)?, 1);
    assert_eq!(label(Effort::Estimate)?, None);

    fs::write(file, &exported)?;
    tuning::import(file)?;
    assert_eq!(label(Effort::Estimate)?, Some(winner));
    tuning::export(file)?;
    assert!(fs::read_to_string(file)?.contains("from-a-later-release"));
    Ok(tuning::forget()?)
}
