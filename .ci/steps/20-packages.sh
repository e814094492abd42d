# The crates can be packaged, and the default build stays light
cargo package --locked --workspace --no-verify --allow-dirty --quiet
defaults=$(cargo tree --locked -p crossfft --edges normal,build --prefix none)
if grep -E '^(cudarc|opencl3|cl3|wgpu|crossfft-kernels|mpi|ndarray|rayon-core|clap|plotters) ' <<<"$defaults"; then
    echo 'the library must not need these by default' >&2
    exit 1
fi
