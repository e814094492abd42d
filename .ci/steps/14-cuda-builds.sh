# The CUDA backend builds beside an nvcc that cudarc does not know, here and in dependent crates
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
checkout=$PWD

mkdir "$outside/bin" "$outside/src"
cat >"$outside/bin/nvcc" <<'NVCC'
#!/bin/sh
printf 'nvcc: a stand-in\n\n\nCuda compilation tools, release 99.5, V99.5.0\n'
NVCC
chmod +x "$outside/bin/nvcc"
export PATH=$outside/bin:$PATH CARGO_TARGET_DIR=$scratch/cuda-builds
# cudarc's build script does not run again for a change of path.
cargo clean --quiet -p cudarc
cargo check --locked -p crossfft-cuda

# check_dependent FEATURES CUDARC_FEATURES: a crate that the checkout's configuration does not reach.
check_dependent() {
    cat >"$outside/Cargo.toml" <<MANIFEST
[package]
name = "dependent"
edition = "2024"

[dependencies]
crossfft = { path = "$checkout", features = [$1] }
cudarc = { version = "0.19", default-features = false, features = [$2] }
MANIFEST
    echo 'pub use crossfft::cuda::Cuda;' >"$outside/src/lib.rs"
    cp Cargo.lock "$outside"
    (cd "$outside" && cargo check)
}
check_dependent '"cuda-any-toolkit"' ''
check_dependent '"cuda"' '"cuda-12000"'
check_dependent '"cuda"' '"cuda-13000", "dynamic-linking"'
