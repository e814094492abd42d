//! Compiles the pointwise kernels to the PTX files that this crate embeds.
//!
//! Run it after changing them, with the oldest NVRTC that the crate supports, as a driver loads no
//! PTX newer than itself:
//!
//! ```text
//! pip install --no-deps --target target/nvrtc nvidia-cuda-nvrtc-cu12==12.0.76
//! LD_LIBRARY_PATH=target/nvrtc/nvidia/cuda_nvrtc/lib cargo run -p crossfft-cuda --example make_ptx
//! ```

#[path = "../tests/cuda/fingerprint.rs"]
mod fingerprint;

use std::path::Path;

use crossfft_cuda::nvrtc;

/// The oldest compute capability that CUDA 12 runs on.
const ARCHITECTURE: u32 = 50;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (major, minor) = nvrtc::version()?;
    if (major, minor) != (12, 0) {
        return Err(format!("this needs NVRTC 12.0, not {major}.{minor}; see {}", file!()).into());
    }
    for kernel in crossfft_kernels::pointwise::cuda_kernels() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("ptx/{}.ptx", kernel.name));
        let ptx = nvrtc::ptx(&kernel.source, ARCHITECTURE)?;
        std::fs::write(&path, fingerprint::header(&kernel.source) + ptx.trim_end() + "\n")?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
