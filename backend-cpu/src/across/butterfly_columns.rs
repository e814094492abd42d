//! Adjacent complex columns of one butterfly each, transformed where they lie. One call of the
//! kernel takes the columns of many small arrays.

use std::ops::Range;

use crossfft_core::Result;
use crossfft_cpu_simd::across::stage::{Side, Site, Stage, StageKernel};
use crossfft_cpu_simd::{Kernels, Table};

use crate::caches::l1_bytes;
use crate::isa::InstructionSet;
use crate::node::{Node, Task};
use crate::operands::Arrays;
use crate::pass::{Layout, Pass};
use crate::tables::maker::Tables;
use crate::tables::twiddles;
use crate::threads::Team;

struct ButterflyColumns {
    kernels: &'static Kernels,
    kernel: StageKernel,
    /// The pass, with an array of columns for each line.
    arrays: Pass,
    /// The vectors that cover the columns of one array, and the bytes from the first to the last.
    vectors: usize,
    last_vector: usize,
    /// Whether the last vector steps back over columns that the others overwrite. It is then done
    /// first, into scratch memory, and copied to its place afterwards.
    sets_last_aside: bool,
    /// One for each array of a group.
    sites: Vec<Site>,
    /// The scale for each point, if there is one.
    scales: Option<Table>,
}

pub(crate) fn build(tables: &mut Tables, pass: &Pass, set: InstructionSet) -> Result<Node> {
    let (kernels, transform) = (tables.kernels(set), pass.transform);
    let (arrays, columns) = pass.without_inner();
    let (radix, _) = twiddles::butterfly(tables, kernels, transform.len)?;
    let scales =
        (transform.scale != 1.0).then(|| tables.of(transform.len, |_| transform.scale.into()));
    let group = l1_bytes() / 2 / (columns.count * transform.len * kernels.element());
    let site = |array| Site { from: array, to: array, twiddles: 0 };
    let task = ButterflyColumns {
        kernels,
        sets_last_aside: pass.aliased && !columns.count.is_multiple_of(kernels.lanes),
        kernel: if scales.is_some() { radix.twiddled } else { radix.plain },
        vectors: columns.count.div_ceil(kernels.lanes),
        last_vector: (columns.count - kernels.lanes) * kernels.element(),
        sites: (0..).take(group.clamp(1, arrays.inner().count)).map(site).collect(),
        scales: scales.transpose()?,
        arrays,
    };
    Ok(Node::task(task, pass.threads))
}

impl Task for ButterflyColumns {
    fn units(&self) -> usize {
        self.arrays.groups(self.sites.len())
    }

    fn scratch_bytes(&self) -> usize {
        let vectors =
            if self.sets_last_aside { self.sites.len() * self.arrays.transform.len } else { 0 };
        vectors * self.kernels.vector_bytes()
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, scratch: *mut u8, _: Option<&Team>) {
        let (Pass { transform, from, to, .. }, between) = (&self.arrays, self.arrays.inner());
        let side = |start, layout: &Layout, distance| Side {
            start,
            stride: distance,
            butterfly_stride: layout.stride,
            last_vector: self.last_vector,
            prefetch_offset: 0,
        };
        self.arrays.each_group(arrays, units, self.sites.len(), |first, count| {
            let stage = Stage {
                from: side(first.from.re, from, between.from),
                to: side(first.to.re, to, between.to),
                vectors: self.vectors,
                sites: &self.sites[..count],
                radix: transform.len,
                inverse: transform.is_inverse(),
                twiddles: &self.scales,
                roots: &None,
                stream: std::ptr::null(),
            };
            // SAFETY: each site is one of the group's arrays, and its vectors are their columns.
            unsafe {
                if self.sets_last_aside {
                    self.run_round_last(stage, scratch)
                } else {
                    (self.kernel)(&stage)
                }
            }
        });
    }
}

impl ButterflyColumns {
    /// # Safety
    /// The stage's sites are arrays of the pass, and `scratch` is the task's.
    unsafe fn run_round_last(&self, stage: Stage, scratch: *mut u8) {
        let last = |side: Side| Side { start: side.start.wrapping_add(self.last_vector), ..side };
        let vector = self.kernels.vector_bytes() as isize;
        let aside = Side {
            start: scratch,
            stride: stage.radix as isize * vector,
            butterfly_stride: vector,
            ..stage.to
        };
        // SAFETY: the scratch memory has a vector for each point of each site.
        unsafe {
            (self.kernel)(&Stage { from: last(stage.from), to: aside, vectors: 1, ..stage });
            (self.kernel)(&Stage { vectors: stage.vectors - 1, ..stage });
            (self.kernels.copy_stage)(&Stage {
                from: aside,
                to: last(stage.to),
                vectors: 1,
                inverse: false,
                ..stage
            });
        }
    }
}
