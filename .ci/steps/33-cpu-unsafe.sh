# The CPU's unsafe code: kernels that check their bounds, Valgrind, and the thread pool under loom
need_packages build-essential valgrind

cargo test --locked --quiet --profile checked -p crossfft-cpu --test cpu

# Valgrind hides AVX-512, so that set is reported as ignored here. It lacks flush-to-zero too.
# Optimised Rust compares the unused payloads of enums, which it would take for undefined values.
memcheck="['valgrind', '--quiet', '--error-exitcode=1', '--fair-sched=yes', '--undef-value-errors=no']"
cargo test --locked --quiet --config "target.'cfg(unix)'.runner = $memcheck" --test cpu -- \
    --skip /paths/ --skip /plans/

cargo test --locked --quiet --release --manifest-path backend-cpu/loom/Cargo.toml \
    --target-dir "$scratch/loom"
