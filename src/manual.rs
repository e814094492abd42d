//! Makes the Rust snippets of the manual into doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    architecture: "docs/architecture.md",
    conventions: "docs/conventions.md",
    devices: "docs/devices.md",
    expressions: "docs/expressions.md",
    large_data: "docs/large-data.md",
    performance_cpu: "docs/performance-cpu.md",
    readme: "README.md",
    signal: "docs/signal.md",
}

#[cfg(feature = "cuda")]
pages! {
    cuda: "docs/cuda.md",
}

#[cfg(feature = "opencl")]
pages! {
    opencl: "docs/opencl.md",
}

#[cfg(feature = "wgpu")]
pages! {
    wgpu: "docs/wgpu.md",
}
