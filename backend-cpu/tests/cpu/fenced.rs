//! No kernel reads past either end of an array. A stray read changes no result, so each array here
//! touches a page that may not be read, and the process dies if one is.

use std::{ptr, slice};

use crossfft_core::backend::{Operands, RawView};
use crossfft_core::problem::{Dim, Domain, Problem};
use crossfft_core::{Engine, Error, FftBackend, Result};
use crossfft_cpu::Cpu;
use libtest_mimic::Trial;

const KINDS: [&str; 10] =
    ["fft", "ifft", "rfft", "irfft", "conv", "rconv", "dct2", "dct3", "dst1", "dct4"];
/// Lines and their length: around the widths of vectors, and one for each way to run a line.
const SHAPES: [(usize, usize); 14] = [
    (1, 2),
    (3, 3),
    (9, 5),
    (17, 8),
    (7, 15),
    (33, 16),
    (11, 37),
    (19, 90),
    (9, 263),
    (1, 1024),
    (2, 2310),
    (1, 6561),
    (1, 10007),
    (1, 66150),
];

pub fn trial(cpu: &Cpu) -> Trial {
    let cpu = cpu.clone();
    Trial::test(format!("cpu/{}/stays-within-its-arrays", cpu.instruction_set()), move || {
        let mut count = 0;
        for template in
            KINDS.map(|kind| ["f32", "f64"].map(|p| format!("{kind}:{p}::2/1/1"))).concat()
        {
            for (shape, columns) in SHAPES.into_iter().flat_map(|s| [(s, false), (s, true)]) {
                match run(&cpu, &packed(&template.parse()?, shape, columns)?) {
                    // The caller would compose it of problems that are tried here too.
                    Err(Error::Unsupported(_)) => {}
                    ran => count += ran.map(|()| 1)?,
                }
            }
        }
        assert!(count >= 4 * 2 * 2 * SHAPES.len(), "only {count} problems ran");
        Ok(())
    })
}

/// The lines are the rows of both arrays, or their columns.
fn packed(template: &Problem, (lines, len): (usize, usize), columns: bool) -> Result<Problem> {
    let (input, output) = template.kind().periods(len, true);
    let (batch, axis) = match columns {
        true => (Dim::new(lines, 1, 1), Dim::new(len, lines as isize, lines as isize)),
        false => (Dim::new(lines, input as isize, output as isize), Dim::new(len, 1, 1)),
    };
    template.to_builder().batch([batch]).axes([axis.with_factor_stride(1)]).build()
}

fn run(cpu: &Cpu, problem: &Problem) -> Result<()> {
    let mut plan = cpu.plan(problem, &crate::options(Engine::Generated))?;
    let (kind, width) = (problem.kind(), problem.precision().bytes());
    let bytes = |elements: isize, domain: Domain| elements as usize * domain.parts() * width;
    let sizes = [
        bytes(problem.input_reach().end, kind.input_domain()),
        bytes(problem.output_reach().end, kind.output_domain()),
        bytes(problem.factor_reach().end, Domain::Complex),
        cpu.plan_info(&plan).workspace_bytes.next_multiple_of(64),
    ];
    for at_end in [false, true] {
        let mut arrays = sizes.map(Fenced::new);
        let memories = arrays.each_mut().map(|array| {
            let bytes = array.bytes(at_end);
            let len = bytes.len();
            // SAFETY: the array outlives the run below.
            unsafe { cpu.borrow_host(ptr::NonNull::from(bytes).cast(), len) }.expect("host memory")
        });
        let [input, output, factor, workspace] = memories.each_ref().map(|m| RawView::new(m, 0));
        let mut operands = Operands::new(input, output);
        operands.factor = problem.factor_domain().map(|_| factor);
        operands.workspace = Some(workspace);
        // SAFETY: the arrays are apart, aligned, and cover what the problem reaches.
        unsafe { cpu.execute(&mut plan, &operands) }?;
    }
    Ok(())
}

/// A multiple of the size of a page on every system.
const FENCE: usize = 64 << 10;

/// Zeros between two fences.
struct Fenced {
    start: *mut u8,
    len: usize,
}

impl Fenced {
    fn new(len: usize) -> Self {
        let (room, flags) = (len.next_multiple_of(FENCE), libc::MAP_PRIVATE | libc::MAP_ANON);
        // SAFETY: the mapping is new, and the room lies within it.
        unsafe {
            let all = libc::mmap(ptr::null_mut(), room + 2 * FENCE, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(all, libc::MAP_FAILED);
            let start = all.byte_add(FENCE);
            // QEMU refuses an empty range.
            assert!(
                room == 0 || libc::mprotect(start, room, libc::PROT_READ | libc::PROT_WRITE) == 0
            );
            Self { start: start.cast(), len }
        }
    }

    /// The bytes that touch the first fence, or the last.
    fn bytes(&mut self, at_end: bool) -> &mut [u8] {
        let skipped = if at_end { self.len.next_multiple_of(FENCE) - self.len } else { 0 };
        // SAFETY: they lie within the room.
        unsafe { slice::from_raw_parts_mut(self.start.add(skipped), self.len) }
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        let bytes = self.len.next_multiple_of(FENCE) + 2 * FENCE;
        // SAFETY: this is the whole mapping, which nothing refers to.
        unsafe { libc::munmap(self.start.sub(FENCE).cast(), bytes) };
    }
}
