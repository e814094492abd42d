# The library, the command and the benchmark type-check for Windows and for macOS on ARM
need_packages build-essential
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
need_rust_for "${targets[@]}"

# VkFFT and MPI are left out, as they need each system's C compiler and headers.
cargo check --locked "${targets[@]/#/--target=}" -p crossfft -p crossfft-cli \
    --features cuda,opencl,wgpu,half,ndarray,rayon --lib --bins --bench compare
