//! What is chosen, with no table made and no kernel run. So any x86-64 can check the choices for all.

use crossfft_conformance::parse_problem;
use crossfft_core::{Engine, Error, Result};

use super::schedule::{self, Order};
use super::target::Target;
use super::{Recipe, cost};
use crate::isa::InstructionSet;

#[cfg(target_arch = "x86_64")]
const VECTOR_SETS: [InstructionSet; 2] = [InstructionSet::Avx2, InstructionSet::Avx512];
#[cfg(not(target_arch = "x86_64"))]
const VECTOR_SETS: [InstructionSet; 1] = [InstructionSet::Neon];

fn chosen(
    text: &str,
    set: InstructionSet,
    threads: usize,
    engine: Engine,
) -> Result<(Target<'static>, Recipe)> {
    let problem = parse_problem(text)?;
    let target = Target::new(set, problem.precision());
    Ok((target, Recipe::choose(&target, schedule::of_problem(&problem, threads)?, engine)?))
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_algorithm_suits_the_problem() -> Result<()> {
    for (problem, words) in [
        ("fft:f32:4096x[8]", "butterfly-rows"),
        ("fft:f64:[12]", "straight-line"),
        ("rfft:f32:[16]", "straight-line"),
        ("fft:f32:[64]", "in-registers"),
        ("fft:f64:[1000]", "along"),
        ("fft:f32:[31]", "direct"),
        ("fft:f32:[1009]", "Rader(along"),
        // 1018 is twice a large prime.
        ("fft:f32:[1019]", "Bluestein(2048, along"),
        ("fft:f32:[1009]x64", "Rader(radix"),
        ("fft:f32:[1019]x64", "Bluestein(radix"),
        ("fft:f64:[1048576]", "four-step"),
        ("fft:f32:[360]x100", "across"),
        ("fft:f32:100x[8]x[8]", "butterfly-columns"),
        ("rfft:f32:[4096]", "even-real(along"),
        ("irfft:f64:[2205]", "odd-real(along"),
        ("dct2:f32:[1024]", "Makhoul(even-real(along"),
        ("dct2:f32:100x[8]x[8]", "matrix-columns"),
        ("rconv:f32:64x[256]", "across"),
    ] {
        for set in VECTOR_SETS {
            let label = chosen(problem, set, 1, Engine::Auto)?.1.to_string();
            assert!(label.contains(words), "{problem} with {set}: {label}");
        }
    }
    Ok(())
}

#[test]
fn every_length_has_a_recipe_of_our_own_whose_label_finds_it() -> Result<()> {
    let lengths = (1..=140).chain([257, 1018, 4099, 16_129, 65_537, 131_074, 1_000_003, 1 << 24]);
    for (len, shape) in
        lengths.flat_map(|len| [format!("[{len}]"), format!("[{len}]x9")].map(|s| (len, s)))
    {
        let kind = ["fft:f32", "rfft:f64", "irfft:f32"][len % 3];
        for set in VECTOR_SETS.into_iter().chain([InstructionSet::Scalar]) {
            let (target, recipe) = chosen(&format!("{kind}:{shape}"), set, 1, Engine::Generated)?;
            let label = recipe.to_string();
            assert!(!label.contains("rustfft"), "{kind}:{shape} with {set}");
            let found = Recipe::with_label(&target, &recipe.schedule, Engine::Generated, &label);
            assert_eq!(found.as_ref(), Some(&recipe), "{kind}:{shape} with {set}: {label}");
        }
    }
    Ok(())
}

#[test]
fn the_likely_candidates_hold_about_the_cheapest_of_all() -> Result<()> {
    for problem in
        ["fft:f32:[3000]", "rfft:f64:50x[100]", "fft:f32:[480]x[640]", "fft:f64:[200000]"]
    {
        let (target, recipe) = chosen(problem, VECTOR_SETS[0], 1, Engine::Auto)?;
        for (index, pass) in recipe.schedule.passes.iter().enumerate() {
            let others = recipe.alternatives(&target, index, Engine::Auto);
            let cost = |recipe: &Recipe| cost::of_pass(&target, pass, &recipe.algorithms[index]);
            assert!(others.len() > 3 && others.contains(&recipe), "{problem}");
            assert!(
                cost(&recipe) <= 1.25 * cost(&others[0]),
                "{problem}: {recipe} against {}",
                others[0]
            );
        }
    }
    Ok(())
}

#[test]
fn a_label_of_no_candidate_finds_nothing() -> Result<()> {
    let (target, recipe) = chosen("fft:f32:[1000]", InstructionSet::Scalar, 1, Engine::Auto)?;
    let find = |engine, label| Recipe::with_label(&target, &recipe.schedule, engine, label);
    assert!(find(Engine::Auto, "rustfft").is_some());
    for label in
        ["rustfft", "along avx2 radix 10x10x10", "along scalar radix 5x5", "", "rustfft; rustfft"]
    {
        assert_eq!(find(Engine::Generated, label), None, "{label}");
    }
    Ok(())
}

#[test]
fn a_volume_is_done_plane_by_plane_and_then_along_its_outermost_axis() -> Result<()> {
    let schedule = chosen("fft:f64:[256]x[256]x[256]", VECTOR_SETS[0], 4, Engine::Auto)?.1.schedule;
    let Order::Sequence(parts) = &schedule.order else { panic!("{:?}", schedule.order) };
    assert!(matches!(parts[..], [Order::Blocks { threads: 4, .. }, Order::Pass(2)]), "{parts:?}");
    assert_eq!([0, 1, 2].map(|pass| schedule.order.runs_of(pass)), [256, 256, 1]);
    assert_eq!(Vec::from_iter(schedule.passes.iter().map(|pass| pass.threads)), [1, 1, 4]);
    Ok(())
}

#[test]
fn what_is_faster_as_simpler_problems_is_declined() {
    let set = VECTOR_SETS[VECTOR_SETS.len() - 1];
    for (problem, engine) in [("conv:f32:[65536]", Engine::Auto), ("dct2:f32:[64]", Engine::Vendor)]
    {
        assert!(matches!(chosen(problem, set, 1, engine), Err(Error::Unsupported(_))), "{problem}");
    }
}
