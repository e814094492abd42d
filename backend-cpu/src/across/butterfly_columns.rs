//! Adjacent complex columns of one butterfly each, transformed where they lie. One call of the
//! kernel takes the columns of many small arrays.

use std::ops::Range;
use std::ptr;

use crossfft_core::Result;
use crossfft_cpu_simd::Table;
use crossfft_cpu_simd::across::stage::{Side, Site, Stage, StageKernel};

use crate::caches::L1_BYTES;
use crate::isa::InstructionSet;
use crate::node::{Node, Task};
use crate::operands::Arrays;
use crate::pass::{Layout, Pass};
use crate::tables::maker::Tables;
use crate::tables::twiddles;
use crate::threads::Team;

struct ButterflyColumns {
    kernel: StageKernel,
    /// The pass, with an array of columns for each line.
    arrays: Pass,
    /// The vectors that cover the columns of one array, and the bytes from the first to the last.
    vectors: usize,
    last_vector: usize,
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
    let group = L1_BYTES / (columns.count * transform.len * kernels.element());
    let site = |array| Site { from: array, to: array, twiddles: 0 };
    let task = ButterflyColumns {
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
        0
    }

    unsafe fn run(&self, arrays: &Arrays, units: Range<usize>, _: *mut u8, _: Option<&Team>) {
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
                stream: ptr::null(),
            };
            // SAFETY: each site is one of the group's arrays, and its vectors are their columns.
            unsafe { (self.kernel)(&stage) }
        });
    }
}
