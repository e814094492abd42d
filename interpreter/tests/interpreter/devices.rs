//! The limits that problems are planned for.

use crossfft_kernels::{Dialect, Limits};

/// An H100 through each API, and devices so small that short lines take the paths of long ones.
pub fn all() -> Vec<(&'static str, Limits)> {
    use Dialect::{Cuda, OpenCl};
    vec![
        ("h100-cuda", Limits::h100(Cuda)),
        ("h100-opencl", Limits::h100(OpenCl)),
        ("cuda-4k", shrunk(Cuda, 4 << 10, 128)),
        ("cuda-2k-no-waiting", Limits { groups_can_wait: false, ..shrunk(Cuda, 2 << 10, 128) }),
        ("cuda-1k", shrunk(Cuda, 1 << 10, 64)),
        ("cuda-512", Limits { l2_bytes: 8 << 10, ..shrunk(Cuda, 512, 32) }),
        ("cuda-2k-no-clusters", Limits { max_cluster: 1, ..shrunk(Cuda, 2 << 10, 64) }),
        ("opencl-16k", shrunk(OpenCl, 16 << 10, 256)),
        ("opencl-1k", shrunk(OpenCl, 1 << 10, 32)),
        ("opencl-cpu-4k", Limits { is_gpu: false, ..shrunk(OpenCl, 4 << 10, 256) }),
    ]
}

pub fn named(name: &str) -> Limits {
    all().into_iter().find(|device| device.0 == name).expect("it is in the list").1
}

/// An H100 with less room in a group, and so few units that a small problem fills them.
fn shrunk(dialect: Dialect, shared_bytes: usize, max_threads: usize) -> Limits {
    const UNITS: usize = 2;
    let h100 = Limits::h100(dialect);
    Limits {
        shared_bytes,
        max_threads,
        units: UNITS,
        l2_bytes: 32 << 10,
        bytes_per_cycle: h100.bytes_per_cycle.map(|bytes| bytes * UNITS / h100.units),
        ..h100
    }
}
