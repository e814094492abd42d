//! Faults planted in the generated kernels, by rewriting their trees.

use crossfft_conformance::{Outcome, Suite, drawn_problem};
use crossfft_core::problem::Kind;
use crossfft_core::problem::Problem;
use crossfft_interpreter::Interpreter;
use crossfft_kernels::candidate;
use crossfft_kernels::tree::{Array, Builtin, Expr, Program, Scope, Statement, Type};

use crate::devices;

/// Changes one statement, or leaves it as it is.
type Fault = fn(&mut Statement);

fn plant(program: &mut Program, fault: Fault) {
    fn in_block(body: &mut [Statement], fault: Fault) {
        for statement in body {
            match statement {
                Statement::Block(body) | Statement::Loop { body, .. } => in_block(body, fault),
                Statement::If { then, otherwise, .. } => {
                    in_block(then, fault);
                    in_block(otherwise, fault);
                }
                _ => fault(statement),
            }
        }
    }
    let functions = program.functions.iter_mut().chain([&mut program.main]);
    functions.for_each(|function| in_block(&mut function.body, fault));
}

fn remove(statement: &mut Statement) {
    *statement = Statement::Block(Vec::new());
}

fn sound(device: &str) -> Interpreter {
    Interpreter::new(devices::named(device))
}

fn faulty(device: &str, fault: Fault) -> Interpreter {
    sound(device).rewriting(move |program| plant(program, fault))
}

fn outcome(device: &Interpreter, problem: &str) -> Outcome {
    Suite::new(device).replay(problem).unwrap().run().outcome
}

/// Asserts that a problem passes, but with the fault fails for a reason that has these words.
#[track_caller]
fn assert_caught(device: &str, problem: &str, fault: Fault, words: &str) {
    assert_eq!(outcome(&sound(device), problem), Outcome::Passed);
    assert_fails(outcome(&faulty(device, fault), problem), words);
}

#[track_caller]
fn assert_fails(outcome: Outcome, words: &str) {
    assert!(matches!(&outcome, Outcome::Failed(why) if why.contains(words)), "{outcome:?}");
}

#[test]
fn a_load_that_lacks_its_guard() {
    let fault: Fault = |statement| {
        if let Statement::Load { guard, .. } = statement {
            *guard = Expr::TRUE;
        }
    };
    assert_caught("h100-cuda", "fft:f32:3x[997to1024]", fault, "out of bounds");
}

#[test]
fn a_missing_barrier() {
    let fault: Fault = |statement| {
        if *statement == Statement::Barrier(Scope::Group) {
            remove(statement);
        }
    };
    assert_caught("h100-opencl", "fft:f32:3x[1024]", fault, "in a race with");
}

#[test]
fn a_barrier_in_a_branch() {
    let fault: Fault = |statement| {
        if let Statement::Barrier(_) = statement {
            let (condition, then) = (Expr::from(Builtin::Thread).less(1), vec![statement.clone()]);
            *statement = Statement::If { condition, then, otherwise: Vec::new() };
        }
    };
    assert_caught("h100-cuda", "fft:f64:3x[1024]", fault, "does not reach");
}

#[test]
fn a_missing_store_to_shared_memory() {
    let fault: Fault = |statement| {
        if let Statement::Store { to, guard, .. } = statement
            && matches!(to.array, Array::Shared(_))
        {
            *guard = guard.and(&!to.index.equals(0));
        }
    };
    assert_caught("h100-cuda", "fft:f32:3x[1024]", fault, "[0]` that was never written");
}

#[test]
fn a_missing_store_to_the_workspace() {
    // Long Bluestein's padded line fits nowhere else.
    const PROBLEM: &str = "fft:f32:[1187]";
    let fault: Fault = |statement| {
        if let Statement::Store { to, guard, .. } = statement
            && matches!(to.array, Array::Device(_))
        {
            *guard = guard.and(&!to.index.equals(0));
        }
    };
    let words = "[0]` that was never written";
    assert_caught("opencl-1k", PROBLEM, fault, words);
    // For unaligned operands a plan has a workspace of its own.
    assert_fails(outcome(&faulty("opencl-1k", fault).misaligning(), PROBLEM), words);
}

#[test]
fn a_groups_barrier_in_place_of_its_clusters() {
    let fault: Fault = |statement| {
        if let Statement::Barrier(scope) = statement {
            *scope = Scope::Group;
        }
    };
    let in_clusters = |device: Interpreter| {
        let label = "256+256:16/8_16_16_16_by_1_lines_on_256_threads_x3";
        let device = device.choosing(|p, limits| Ok(candidate(p, limits, label)?.expect(label)));
        outcome(&device, "fft:f32:[256]x[256]")
    };
    assert_eq!(in_clusters(sound("h100-cuda")), Outcome::Passed);
    assert_fails(in_clusters(faulty("h100-cuda", fault)), "the cluster's first barrier");
}

/// Where a bin of a half spectrum is known to be zero, takes no account of its mirror image.
fn skip_the_image_of_a_zero_bin(statement: &mut Statement) {
    let zero = Expr::zero(Type::Complex);
    if let Statement::Let(_, value) = statement
        && matches!(value, Expr::Select(operands) if operands[2] == zero)
    {
        *value = zero;
    }
}

#[test]
fn a_padded_inverse_real_transform_that_skips_mirror_images() {
    // With these radices, some of a butterfly's bins are known to lie in the padding.
    let label = |problem: &Problem| match problem.points() {
        32 => "4+8:8_4r_by_1_lines_on_32_threads_x16",
        _ => "2+648:6_6_2_18r_by_1_lines_on_192_threads_x4",
    };
    for problem in ["irfft:f32::8/1/1@i0+4,4/4/8", "irfft:f32:3/972/1296:648/3/2@i0+324,2/1/1"] {
        let with_those_radices = |device: Interpreter| {
            let choice =
                move |p: &_, limits: &_| Ok(candidate(p, limits, label(p))?.expect("it has them"));
            outcome(&device.choosing(choice), problem)
        };
        assert_eq!(with_those_radices(sound("h100-cuda")), Outcome::Passed);
        let planted = faulty("h100-cuda", skip_the_image_of_a_zero_bin);
        assert_fails(with_those_radices(planted), "over the bound");
    }
}

#[test]
fn drawn_problems_find_that_fault_too() {
    let device = faulty("h100-cuda", skip_the_image_of_a_zero_bin);
    let problems = (0..3000).map(drawn_problem).filter(|p| p.kind() == Kind::RealInverse);
    let mut failing = problems.filter(|p| outcome(&device, &p.to_string()) != Outcome::Passed);
    let found = failing.next().expect("the fault went unseen");
    assert_eq!(outcome(&sound("h100-cuda"), &found.to_string()), Outcome::Passed);
}
