# The CPU's standard tier on NEON, under QEMU
need_packages build-essential qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
target=aarch64-unknown-linux-gnu

# conda-forge has no standard library for this target that is new enough, so it is built from source.
standard_library=()
if ! has_rust_for $target; then
    need_rust_for source
    standard_library=(-Zbuild-std)
    export RUSTC_BOOTSTRAP=1
fi

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
# The newest core that QEMU knows signs its pointers, which is slow to emulate.
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu'
# Cargo locks its folder for a whole build, and other steps may be running.
export CARGO_TARGET_DIR=$scratch/neon
# The checks of each algorithm would add minutes. Of the tests of plans, one has code for ARM.
for tests in cpu/neon/ helpers_round; do
    CROSSFFT_TIER=standard cargo test --locked --quiet "${standard_library[@]}" --target $target \
        -p crossfft-cpu --test cpu -- $tests --skip /paths/
done
