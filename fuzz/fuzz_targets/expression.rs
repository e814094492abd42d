//! Any expression is refused for its size, or gives the bits that plain arithmetic gives: in a map,
//! a reduction and a transform, with every instruction set. Steps use each other's results, so as a
//! tree an expression may be exponentially large, which libFuzzer's `-timeout` would show.

#![no_main]

use std::sync::LazyLock;

use crossfft::cpu::{Cpu, InstructionSet};
use crossfft::expr::{Expr, shaped};
use crossfft::{Complex32, Fft, Ops, Result};

/// The limit that the manual states.
const MOST_STEPS: usize = 512;

/// The operations whose results are exact, on expressions and on plain numbers.
trait Number: Copy + From<f32> {
    fn apply(operation: u8, operands: [Self; 3]) -> Self;
}

macro_rules! number {
    ($type:ty, |$a:ident, $b:ident, $c:ident| $min:expr, $max:expr, $select:expr) => {
        impl Number for $type {
            fn apply(operation: u8, [$a, $b, $c]: [Self; 3]) -> Self {
                match operation {
                    0 | 1 => $a + $b,
                    2 => $a - $b,
                    3 | 4 => $a * $b,
                    5 => $a / $b,
                    6 => -$a,
                    7 => $a.abs().sqrt(),
                    8 => $min,
                    9 => $max,
                    _ => $select,
                }
            }
        }
    };
}
number!(Expr<f32>, |a, b, c| a.min(b), a.max(b), a.lt(b).select(c, a));
number!(
    f32,
    |a, b, c| if a < b || a.is_nan() { a } else { b },
    if a > b || a.is_nan() { a } else { b },
    if a < b { c } else { a }
);

/// An operation, and how far back each of its operands is.
type Instruction = (u8, [u8; 3]);

/// The operation that gives a constant, and the one that squares and adds over and over.
const CONSTANT: u8 = 11;
const REPEAT: u8 = 12;

/// The result, and the operations that it took.
fn evaluate<N: Number>(program: &[Instruction], inputs: [N; 3]) -> (N, usize) {
    let (mut values, mut count) = (inputs.to_vec(), 0);
    for &(operation, distances) in program {
        let operands =
            distances.map(|back| values[values.len() - 1 - usize::from(back) % values.len()]);
        let rounds = if operation % 13 == REPEAT { 1 << (distances[1] % 13) } else { 1 };
        count += rounds;
        values.push(match operation % 13 {
            CONSTANT => N::from(f32::from(distances[0]) / 16.0 - 4.0),
            REPEAT => {
                (0..rounds).fold(operands[0], |x, _| N::apply(0, [N::apply(3, [x; 3]), x, x]))
            }
            operation => N::apply(operation, operands),
        });
    }
    (values[values.len() - 1], count)
}

fn is_same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn run(
    cpu: &Cpu,
    [rows, columns, skipped, call]: [usize; 4],
    program: &[Instruction],
) -> Result<()> {
    let (shape, len) = ([rows, columns], rows * columns);
    let mut numbers: Vec<_> =
        (0..skipped + len).map(|k| (k * k % 61) as f32 / 20.0 - 1.5).collect();
    let row: Vec<_> = (0..columns).map(|k| (k % 7) as f32 - 2.0).collect();
    let data = &mut numbers[skipped..];
    let plain = |k: usize| evaluate(program, [(k / columns) as f32, row[k % columns], data[k]]).0;
    let expression = |y: Expr<f32>, x: Expr<f32>| evaluate(program, [y.index(0), x, y]).0;

    // This is refused if the expression is too large, before the reference takes long.
    let (mut ops, mut mapped) = (Ops::new(cpu), vec![0.0f32; len]);
    let inputs = || (shaped(&*data, shape), &row);
    ops.map_into(inputs(), shaped(&mut mapped, shape), |(y, x)| expression(y, x))?;
    assert!(evaluate(program, [0.0; 3]).1 <= MOST_STEPS, "it is past the limit");
    let expected: Vec<_> = (0..len).map(plain).collect();
    assert!(mapped.iter().zip(&expected).all(|(&a, &b)| is_same(a, b)), "a map differs");

    match call {
        0 => {
            let found = ops.argmax(inputs(), |(y, x)| expression(y, x))?;
            let peak = expected.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            let nan = expected.iter().position(|x| x.is_nan());
            assert_eq!(Some(found), nan.or(expected.iter().position(|&x| x == peak)));
        }
        1 => {
            let fft = Fft::real(shape).axes([1]);
            let before = |y| expression(y, crossfft::expr::table([columns], &row));
            let mut plan = fft.clone().before(before).plan(cpu)?;
            let mut spectra = [(); 2].map(|()| vec![Complex32::ZERO; plan.output_len()]);
            plan.apply_into(&*data, &mut spectra[0])?;
            fft.plan(cpu)?.forward_into(&expected, &mut spectra[1])?;
            // A number that is not finite may spread differently through two algorithms.
            let size = expected.iter().map(|x| x.abs()).sum::<f32>();
            let is_near =
                |(a, b): (&Complex32, &Complex32)| (a - b).l1_norm() <= 1e-5 * size + 1e-30;
            let is_tame = size < 1e30;
            assert!(
                !is_tame || spectra[0].iter().zip(&spectra[1]).all(is_near),
                "a spectrum differs"
            );
        }
        _ => {
            ops.zip(shaped(&mut *data, shape), &row, expression)?;
            assert!(data.iter().zip(&expected).all(|(&a, &b)| is_same(a, b)), "in place differs");
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: ([u8; 5], Vec<Instruction>)| {
    static CPUS: LazyLock<[Cpu; 2]> =
        LazyLock::new(|| [1, 3].map(|threads| Cpu::with_threads(threads).unwrap()));
    let ([device, rows, columns, skipped, call], program) = (input.0.map(usize::from), input.1);
    let set = InstructionSet::available().nth(device / 2 % InstructionSet::available().count());
    let cpu = CPUS[device % 2].clone().with_instruction_set(set.unwrap()).unwrap();
    // The longest rows are more than one of the CPU's blocks.
    let columns = if columns < 240 { 1 + columns % 40 } else { 5 * columns };
    if let Err(error) = run(&cpu, [1 + rows % 3, columns, skipped % 16, call % 4], &program) {
        assert!(error.to_string().starts_with("the expression has more than"), "{error}");
    }
});
