//! Each of this backend's algorithms at its corners, held against the oracle. A test names the
//! algorithm that it is about, and fails if that is not the one that ran.

use crossfft_conformance::{Outcome, Suite, parse_problem};
use crossfft_core::FftBackend;
use crossfft_cpu::internals::{Candidate, candidates};
use crossfft_cpu::{Cpu, InstructionSet};
use libtest_mimic::{Failed, Trial};

use crate::forced::Forced;

/// The instruction sets that an algorithm exists for.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    /// Vectors of two lanes or more in both precisions.
    Lanes,
}

/// Words of a label, and problems for the algorithm that has them. In the words `SET` stands for the
/// instruction set; in the problems `P` stands for each precision, and `TRIG` for each of the eight
/// cosine and sine transforms.
#[rustfmt::skip]
const PATHS: &[(&str, Needs, &[&str])] = &[
    // The last vector of a block repeats lines, also in place and with a lone stage.
    ("across SET", Needs::Nothing, &[
        "fft:P:[8]x11:inplace", "ifft:P:[16]x13:inplace:scaled", "fft:P:[120]x21:inplace", "fft:P:13x[9]",
        // Rows that are narrower than a vector.
        "ifft:P:19x[5]", "rfft:P:19x[12]:scaled",
        // Strides that crowd the cache get other radices.
        "fft:P:[256]x512",
        // Split columns, windows and filters.
        "fft:P:19/1/1:60/19/19:splitin:splitout", "rfft:P:21/160/201:400/1/1/1:windowed",
        "rfft:P:21/7/8/1:15/1/1/21:windowed", "conv:P:19/1/1/1:60/19/19/19@i0+41:scaled",
        "rconv:P:19/90/90/46:90/1/1/1:scaled", "TRIG:P:11x[36]:ortho", "TRIG:P:[35]x19",
    ]),
    ("of loop 1", Needs::Nothing, &["fft:P:17/100/100,3/1/1:20/4/4"]),
    // Butterflies of any odd size.
    ("radix 23x17", Needs::Nothing, &["ifft:P:[391]x9"]),
    ("radix 127", Needs::Nothing, &["fft:P:[127]x9"]),
    ("Rader(radix", Needs::Nothing, &["ifft:P:9x[257]:ortho", "irfft:P:[514]x9:scaled"]),
    ("Bluestein(radix", Needs::Nothing, &["fft:P:[263]x9", "irfft:P:9x[263]:scaled"]),
    ("butterfly-columns SET", Needs::Nothing, &["fft:P:70x[4]x8:inplace", "ifft:P:3x[5]x11:scaled", "ifft:P:70x[5]x11:inplace:scaled"]),
    ("matrix-columns SET", Needs::Nothing, &["TRIG:P:5x[8]x8:ortho:inplace", "TRIG:P:3x[11]x21:scaled"]),
    // Vectors that step back at both ends, groups with a remainder, several middle stages, and rows
    // that are not one run.
    ("along SET", Needs::Nothing, &[
        "ifft:P:3x[1024]:scaled", "fft:P:[2310]:inplace", "ifft:P:[1001]:inplace:ortho", "fft:P:37x[64]:inplace",
        "ifft:P:[24000]", "ifft:P:3/700/800,5/128/130:128/1/1",
        // Any odd radix as the first, a middle and the last.
        "ifft:P:[7429]:scaled",
        // Split lines, and one that is reversed, padded, shifted and cropped.
        "fft:P:5x[250]:splitin:splitout", "rfft:P:5x[500]:splitout", "irfft:P:5x[500]:splitin",
        "fft:P::20000/-2/1@i15000+9000@o7+12345", "rfft:P::20000/1/3/1@i0+9999:windowed",
    ]),
    ("in-registers", Needs::Lanes, &["ifft:P:5x[16]:scaled", "ifft:P:[32]:inplace", "fft:P:9x[64]"]),
    // The last vector of columns steps back.
    ("in-registers", Needs::Lanes, &["fft:f64:5x[8]", "ifft:P:3x[24]:scaled", "fft:P:[36]:inplace", "ifft:P:[48]"]),
    ("straight-line", Needs::Lanes, &[
        "fft:P:3x[7]:scaled", "ifft:P:[12]:inplace", "rfft:P:3x[16]:ortho", "rfft:P:3/12/6:10/1/1:inplace",
        "irfft:P:3/7/14:12/1/1:inplace", "fft:P:3x[9]:splitin:splitout",
    ]),
    ("butterfly-rows", Needs::Lanes, &["fft:P:19x[2]", "ifft:P:19x[3]:inplace", "ifft:P:[16]:scaled"]),
    ("butterfly-rows SET", Needs::Lanes, &["ifft:P:19x[6]:inplace:ortho", "fft:P:27x[13]", "irfft:P:19x[14]"]),
    ("direct SET", Needs::Nothing, &["fft:P:[17]", "ifft:P:3x[34]:inplace:scaled", "fft:P:[127]:inplace"]),
    ("matrix-rows SET", Needs::Nothing, &[
        "ifft:P:11x[3]:scaled", "fft:P:[4]:inplace", "rfft:P:11x[5]", "rfft:P:[6]", "irfft:P:11x[7]:scaled",
        "irfft:P:[8]", "irfft:P:[2]", "TRIG:P:11x[7]:ortho", "TRIG:P:[8]:inplace:scaled",
    ]),
    // Halves that meet on a whole vector, that do not, and that are shorter than a vector.
    ("even-real(along SET", Needs::Nothing, &[
        "rfft:P:7x[128]:scaled", "irfft:P:70x[256]:scaled", "irfft:P:[630]", "rfft:P:[200]",
        "rfft:P:5/258/129:256/1/1:inplace", "irfft:P:5/129/258:256/1/1:inplace",
    ]),
    ("even-real(direct", Needs::Nothing, &["rfft:P:3x[34]", "irfft:P:3x[38]"]),
    ("even-real(Rader", Needs::Nothing, &["rfft:P:[24578]"]),
    ("even-real(four-step", Needs::Nothing, &["irfft:P:[160000]:scaled"]),
    ("odd-real(along SET", Needs::Nothing, &["rfft:P:[6561]", "irfft:P:3x[441]:scaled"]),
    ("Makhoul(even-real(along SET", Needs::Nothing, &[
        "dct2:P:[630]:inplace:ortho", "dct3:P:[630]:inplace:ortho", "dst2:P:3x[128]:scaled", "dst3:P:3x[128]:ortho",
    ]),
    ("Makhoul(odd-real", Needs::Nothing, &[
        "dct2:P:[75]:inplace:ortho", "dct3:P:[441]:inplace:ortho", "dst2:P:3x[17]:scaled", "dst3:P:3x[75]:ortho",
    ]),
    // Through scratch memory, and through the output.
    ("four-step", Needs::Nothing, &["ifft:P:[66150]:scaled", "fft:P:[66150]:inplace", "fft:P:2x[1048]"]),
    ("strided four-step", Needs::Nothing, &["fft:P::2310/2/3", "fft:P::16384/1/1:splitin:splitout"]),
    ("Rader(along", Needs::Nothing, &["ifft:P:[12289]:ortho", "fft:P:2x[97]:inplace"]),
    ("Bluestein(2048, along", Needs::Nothing, &["fft:P:[1019]:inplace", "ifft:P:2x[1019]:scaled"]),
    ("Bluestein(81920, four-step", Needs::Nothing, &["ifft:f64:[40009]:scaled"]),
];

/// Problems whose passes run on blocks of items or of planes, with some left over.
const IN_BLOCKS: [&str; 2] = ["fft:P:77x[24]x[40]", "irfft:P:5x[37]x[40]x[50]"];

/// Problems all of whose candidates are checked, since `Effort::Measure` may pick any.
const EVERY_CANDIDATE: [&str; 15] = [
    "fft:P:21x[12]:inplace",
    "ifft:P:[60]:scaled",
    "ifft:P:9x[97]",
    "fft:P:[360]",
    "ifft:P:[1021]:ortho",
    "rfft:P:9x[32]",
    "irfft:P:17x[45]:scaled",
    "irfft:P:[6]x[20]",
    "fft:P:3x[8]x[8]",
    "dct2:P:3x[8]x[8]:ortho",
    "dst3:P:17x[40]:scaled",
    "ifft:P::600/3/2",
    // Weights whose rounding would add up over several short axes.
    "TRIG:P:5x[2]x[2]x[2]:ortho",
    "dct1:P:75x[2]x[2]x[2]:ortho",
    "dct1:P:9x[3]x[2]x[3]:ortho",
];

const TRIG: [&str; 8] = ["dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"];

pub fn trials(cpu: &Cpu) -> Vec<Trial> {
    let (set, mut trials) = (cpu.instruction_set(), Vec::new());
    let has_lanes = matches!(set, InstructionSet::Avx2 | InstructionSet::Avx512);
    for &(words, _, problems) in PATHS.iter().filter(|path| has_lanes || path.1 == Needs::Nothing) {
        for problem in expanded(problems) {
            let (cpu, words) = (cpu.clone(), words.replace("SET", &set.to_string()));
            let name = format!("cpu/{set}/paths/{words}/{problem}");
            trials.push(Trial::test(name, move || by_algorithm(&cpu, &problem, &words)));
        }
    }
    for problem in straight_lines().filter(|_| has_lanes) {
        let (cpu, name) = (cpu.clone(), format!("cpu/{set}/paths/straight-line/{problem}"));
        trials.push(Trial::test(name, move || by_algorithm(&cpu, &problem, "straight-line")));
    }
    for problem in expanded(&IN_BLOCKS) {
        let cpu = cpu.clone();
        trials.push(Trial::test(format!("cpu/{set}/paths/blocks/{problem}"), move || {
            check(&cpu, &problem, &candidates(&cpu, &parse_problem(&problem)?)?[0], "for each of")
        }));
    }
    for problem in expanded(&EVERY_CANDIDATE) {
        let cpu = cpu.clone();
        trials.push(Trial::test(format!("cpu/{set}/paths/every-candidate/{problem}"), move || {
            let all = candidates(&cpu, &parse_problem(&problem)?)?;
            assert!(all.len() > 1, "there is only {}", all[0].label());
            all.iter()
                .try_for_each(|candidate| check(&cpu, &problem, candidate, &first_label(candidate)))
        }));
    }
    trials
}

/// A problem for each way through each straight-line kernel.
fn straight_lines() -> impl Iterator<Item = String> {
    let complex = (2..=15).chain([18, 20, 27]).map(|len| ("fft", len));
    let real = (2..=16).map(|pairs| ("rfft", 2 * pairs));
    let both_ways = complex
        .chain(real)
        .flat_map(|(kind, len)| [format!("{kind}:P:[{len}]"), format!("i{kind}:P:[{len}]:scaled")]);
    let samples = [2, 3, 5, 7, 9].map(|len| format!("rfft:P:[{len}]:ortho"));
    let matrices = (2..=10).map(|len| format!("TRIG:P:[{len}]:inplace:ortho"));
    both_ways.chain(samples).chain(matrices).flat_map(|problem| expanded(&[&problem]))
}

fn expanded(problems: &[&str]) -> Vec<String> {
    let kinds = |problem: &&str| match problem.contains("TRIG") {
        true => TRIG.map(|kind| problem.replace("TRIG", kind)).to_vec(),
        false => vec![problem.to_string()],
    };
    let precisions = |problem: String| [":f32:", ":f64:"].map(|name| problem.replace(":P:", name));
    let mut all: Vec<_> = problems.iter().flat_map(kinds).flat_map(precisions).collect();
    all.dedup();
    all
}

/// The label of a candidate's first pass.
fn first_label(candidate: &Candidate) -> String {
    candidate.label().split(';').take(1).collect()
}

fn by_algorithm(cpu: &Cpu, problem: &str, words: &str) -> Result<(), Failed> {
    let all = candidates(cpu, &parse_problem(problem)?)?;
    let labels: Vec<_> = all.iter().map(Candidate::label).collect();
    let index = labels.iter().position(|label| label.contains(words));
    check(
        cpu,
        problem,
        &all[index.ok_or(format!("no candidate is `{words}`: {labels:#?}"))?],
        words,
    )
}

/// Checks that a candidate's plan explains itself with `words`, and keeps the contract.
fn check(cpu: &Cpu, problem: &str, candidate: &Candidate, words: &str) -> Result<(), Failed> {
    let explanation = cpu.plan_info(&candidate.plan()?).explanation.clone();
    assert!(explanation.contains(words), "`{words}` did not run: {explanation}");
    let forced = Forced { cpu: cpu.clone(), candidate: candidate.clone() };
    match Suite::new(&forced).replay(problem)?.run().outcome {
        Outcome::Passed => Ok(()),
        Outcome::Failed(reason) | Outcome::Skipped(reason) => {
            Err(format!("{explanation}\n{reason}").into())
        }
    }
}
