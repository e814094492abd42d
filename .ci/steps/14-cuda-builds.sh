# The CUDA backend builds with the cudarc features that a dependent crate may choose
for features in cudarc/cuda-12000 cudarc/cuda-13000,cudarc/dynamic-linking; do
    cargo check --locked -p crossfft-cuda --features "$features"
done
