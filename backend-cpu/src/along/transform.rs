//! What every algorithm along packed lines offers.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use crossfft_core::Result;
use crossfft_cpu_simd::Stream;
use crossfft_cpu_simd::along::Batch;

use crate::operands::Place;
use crate::pass::Transform;
use crate::tables::maker::Tables;
use crate::threads::Team;

/// A transform of packed lines, ready to run.
pub(crate) trait LineTransform: Any + Send + Sync {
    /// The scratch memory for a call with this many lines.
    fn scratch_bytes(&self, lines: usize) -> usize;

    /// # Safety
    /// Both arrays have the call's lines, and are apart unless the transform was built as
    /// [aliased](Request::aliased). `scratch` starts on a cache line, and has
    /// [`scratch_bytes`](Self::scratch_bytes) that nothing else is using.
    unsafe fn run(&self, from: *mut u8, to: *mut u8, scratch: *mut u8, call: &Call);
}

pub(crate) type SharedTransform = Arc<dyn LineTransform>;

/// What a [`LineTransform`] is built for.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub transform: Transform,
    /// Whether a line of the output may start where its input does.
    pub aliased: bool,
    /// The threads that share each line.
    pub threads: usize,
    /// Whether the lines come from beyond the core's own caches.
    pub is_far: bool,
}

/// Builds the transform that a wrapping algorithm hands its work to.
pub(super) type BuildInner<'a> = dyn Fn(&mut Tables, Request) -> Result<SharedTransform> + 'a;

/// The lines of one run, and what may help with them.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub batch: Batch,
    /// Two streams of memory, each about as long as the lines, that will be needed soon.
    pub upcoming: Option<&'a [Stream; 2]>,
    pub team: Option<&'a Team<'a>>,
}

/// The elements of a long line that a thread takes at a time.
const PIECE: usize = 4096;

impl Call<'_> {
    /// One line, on this thread.
    pub const ALONE: Self = Self { batch: Batch::ONE, upcoming: None, team: None };

    /// The same call for lines that lie at other distances.
    #[inline(always)]
    pub fn at(&self, distances: [isize; 2]) -> Self {
        Self { batch: Batch { distances, ..self.batch }, ..*self }
    }

    /// The call for just one of the lines.
    #[inline(always)]
    pub fn one_line(&self) -> Self {
        Self { team: self.team, ..Self::ALONE }
    }

    /// Calls `work(from, to, range)` on ranges that cover `0..len`, from up to `threads`.
    #[inline(always)]
    pub fn in_pieces(
        &self,
        threads: usize,
        [from, to]: [*mut u8; 2],
        len: usize,
        work: impl Fn(*mut u8, *mut u8, Range<usize>) + Sync,
    ) {
        if len <= PIECE {
            return work(from, to, 0..len);
        }
        let lines = [from, to].map(|start| Place::interleaved(start, 0));
        // Whole vectors round differently from what is left over, so the pieces never vary.
        let pieces = |_, pieces: Range<usize>| {
            pieces.for_each(|piece| {
                work(lines[0].re, lines[1].re, piece * PIECE..len.min((piece + 1) * PIECE))
            });
        };
        match self.team.filter(|_| threads > 1) {
            Some(team) => team.share(threads, len.div_ceil(PIECE), &pieces),
            None => pieces(0, 0..len.div_ceil(PIECE)),
        }
    }
}

/// Reads the complex number at `from`, whose parts have `width` bytes.
///
/// # Safety
/// It is there.
#[inline(always)]
pub(super) unsafe fn read_number(from: *const u8, width: usize) -> [f64; 2] {
    // SAFETY: an array of two real numbers is aligned as one is.
    unsafe {
        if width == size_of::<f32>() {
            (*from.cast::<[f32; 2]>()).map(f64::from)
        } else {
            *from.cast()
        }
    }
}

/// Writes what [`read_number`] reads.
///
/// # Safety
/// There is room for it.
#[inline(always)]
pub(super) unsafe fn write_number(to: *mut u8, width: usize, parts: [f64; 2]) {
    // SAFETY: an array of two real numbers is aligned as one is.
    unsafe {
        if width == size_of::<f32>() {
            *to.cast() = parts.map(|part| part as f32)
        } else {
            *to.cast() = parts
        }
    }
}
