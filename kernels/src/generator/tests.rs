//! What recipes promise, seen without a device. The conformance suite checks their results.

use crossfft_core::Error;
use crossfft_core::problem::Problem;

use super::{candidate, candidates, recipe};
use crate::{Dialect, Limits, Recipe};

fn h100(problem: &str) -> Recipe {
    recipe(&problem.parse().unwrap(), &Limits::h100(Dialect::Cuda)).unwrap()
}

/// `batch` packed rows of `n` points.
fn rows(kind: &str, batch: usize, n: usize) -> String {
    let (from, to) = match &kind[..kind.len() - 4] {
        "rfft" => (n, n / 2 + 1),
        "irfft" => (n / 2 + 1, n),
        _ => (n, n),
    };
    format!("{kind}:{batch}/{from}/{to}:{n}/1/1")
}

#[test]
fn every_kernel_obeys_the_limits_of_a_small_device() {
    let mut limits = Limits::h100(Dialect::OpenCl);
    (limits.shared_bytes, limits.max_threads, limits.has_f64) = (16 << 10, 64, false);
    for kind in ["fft:f32", "rfft:f32", "irfft:f32", "dct2:f32"] {
        for n in [1, 2, 17, 1009, 2048, 4099, 44100, 100_003, 1 << 22] {
            let recipe = recipe(&rows(kind, 3, n).parse().unwrap(), &limits).unwrap();
            for kernel in &recipe.kernels {
                let fits = kernel.threads <= 64 && kernel.shared_bytes <= 16 << 10;
                assert!(fits && kernel.cluster == 1, "{kind} {n}: {}", recipe.explanation);
                assert!(!kernel.source.contains("double"), "{kind} {n}");
            }
        }
    }
    let refusal = recipe(&rows("fft:f64", 3, 8).parse().unwrap(), &limits).unwrap_err();
    assert!(refusal.to_string().contains("no f64"), "{refusal}");
}

#[test]
fn what_fits_on_chip_is_one_launch_with_no_workspace() {
    for problem in [
        &rows("fft:f32", 4096, 10_000),
        &rows("fft:f64", 4096, 1009),
        &rows("fft:f32", 4096, 4099),
        &rows("irfft:f32", 4096, 1001),
        &rows("dct3:f64", 4096, 1024),
        "conv:f32:4096/4096/4096:4096/1/1/1",
        "fft:f32:4096/4096/4096:16/256/256,16/16/16,16/1/1",
        "irfft:f64:4096/2112/4096:64/33/64,64/1/1",
        "fft:f32:7/7000000/7000000,1000000/1/1:7/1000000/1000000",
    ] {
        let recipe = h100(problem);
        assert_eq!((recipe.launches.len(), recipe.workspace_bytes), (1, 0), "{problem}");
    }
}

#[test]
fn a_long_axis_works_in_its_output_or_in_no_more_room_than_that() {
    let n = 1 << 22;
    assert_eq!(h100(&rows("fft:f32", 8, n)).workspace_bytes, 0);
    assert_eq!(h100(&(rows("fft:f32", 8, n) + ":inplace")).workspace_bytes, 8 * n * 8);
    assert!(h100(&rows("rfft:f32", 8, n)).workspace_bytes <= 8 * (n / 2 + 1) * 8);
    assert!(h100(&rows("fft:f64", 64, 1_000_003)).workspace_bytes <= 64 * 1_000_003 * 16);
}

#[test]
fn direction_scale_placement_and_batch_do_not_change_the_source() {
    let forward = h100(&rows("fft:f32", 100_000, 1000));
    let inverse = h100(&(rows("ifft:f32", 100_001, 1000) + ":scaled:inplace"));
    assert_eq!(forward.kernels, inverse.kernels);
    assert_ne!(forward.launches, inverse.launches);
}

#[test]
fn a_prime_takes_rader_if_its_predecessor_is_smooth_and_bluestein_otherwise() {
    assert!(h100(&rows("fft:f32", 65536, 1009)).explanation.starts_with("Rader"));
    assert!(h100(&rows("fft:f32", 65536, 1019)).explanation.starts_with("Bluestein"));
}

#[test]
fn a_candidate_is_found_again_by_its_label() {
    let problem: Problem = rows("rfft:f32", 64, 48_000).parse().unwrap();
    let limits = Limits::h100(Dialect::Cuda);
    let all = candidates(&problem, &limits).unwrap();
    assert_eq!(all[0].1, recipe(&problem, &limits).unwrap());
    let (label, last) = all.last().filter(|_| all.len() > 1).unwrap();
    assert_eq!(candidate(&problem, &limits, label).unwrap().as_ref(), Some(last));
    assert_eq!(candidate(&problem, &limits, "unknown").unwrap(), None);
}

#[test]
fn sizes_that_no_device_holds_are_refused() {
    for problem in [rows("fft:f32", 1, 1 << 50), rows("fft:f32", 1 << 45, 1024)] {
        let refusal = recipe(&problem.parse().unwrap(), &Limits::h100(Dialect::Cuda));
        assert!(matches!(refusal, Err(Error::Unsupported(_))), "{problem}");
    }
}

#[test]
fn a_small_problem_of_two_passes_is_one_launch_where_groups_can_wait() {
    let image: Problem = "fft:f32::256/256/256,256/1/1".parse().unwrap();
    let fused = recipe(&image, &Limits::h100(Dialect::Cuda)).unwrap();
    assert!(fused.launches.len() == 1 && fused.counter_bytes > 0, "{}", fused.explanation);
    for (_, apart) in candidates(&image, &Limits::h100(Dialect::OpenCl)).unwrap() {
        assert_eq!(apart.counter_bytes, 0, "{}", apart.explanation);
    }
}

#[test]
fn a_batch_is_pipelined_only_if_the_l2_cache_holds_its_items() {
    let images: Problem = "fft:f32:64/1048576/1048576:1024/1024/1024,1024/1/1".parse().unwrap();
    let is_pipelined = |l2_bytes| {
        let limits = Limits { l2_bytes, ..Limits::h100(Dialect::Cuda) };
        recipe(&images, &limits).unwrap().explanation.contains("item by item")
    };
    assert_eq!([50 << 20, 4 << 20].map(is_pipelined), [true, false]);
}

#[test]
fn these_take_one_trip_through_memory() {
    let explain = |problem: &str, dialect| {
        let recipe = recipe(&problem.parse().unwrap(), &Limits::h100(dialect)).unwrap();
        assert_eq!((recipe.launches.len(), recipe.counter_bytes), (1, 0), "{problem}");
        recipe.explanation
    };
    let blocks = "dct2:f32:1000000/64/64:8/8/8,8/1/1";
    assert!(explain(blocks, Dialect::OpenCl).contains("in the same group"));
    assert!(explain(&rows("fft:f32", 8192, 8192), Dialect::OpenCl).contains("in 2 parts"));
    let prime = "conv:f32:65536/1009/1009:1009/1/1/1";
    assert!(explain(prime, Dialect::Cuda).starts_with("convolution by Rader"));
}

#[test]
fn a_label_that_the_problem_or_the_device_does_not_allow_selects_nothing() {
    let line: Problem = "fft:f32::4096/1/1".parse().unwrap();
    let select = |label, dialect| candidate(&line, &Limits::h100(dialect), label).unwrap();
    let fused = "64x64:8_8_by_4_lines_on_32_threads_x16&8_8_by_4_lines_on_32_threads_x16";
    assert!(select(fused, Dialect::Cuda).is_some() && select(fused, Dialect::OpenCl).is_none());
    for label in [
        "4096:16_16_16_by_1_lines_on_2048_threads_x1",
        "4096:16_16_16_by_0_lines_on_256_threads_x1",
        "4096:16_16_16_by_2_lines_on_256_threads_x1",
        "4096:16_16_8_by_1_lines_on_256_threads_x1",
        "2048:16_16_8_by_1_lines_on_256_threads_x1",
        "64x64:8_8_by_4_lines_on_32_threads_x16",
        "64x64:8_8_by_4_lines_on_32_threads_x16&8_8_by_4_lines_on_64_threads_x16",
    ] {
        assert!(select(label, Dialect::Cuda).is_none(), "{label}");
    }
}
