# The CPU's unsafe code: kernels that check their bounds, Valgrind, and the thread pool under loom
need_packages build-essential valgrind

# This is the profile "checked", but shares the other crates' builds with the step "tests".
cargo test --locked --quiet --test cpu --config profile.dev.package.crossfft-cpu-simd.debug-assertions=true \
    --config profile.dev.package.crossfft-cpu-simd.overflow-checks=true

# Valgrind hides AVX-512, so that set is reported as ignored here. It lacks flush-to-zero too.
# Optimised Rust compares the unused payloads of enums, which it would take for undefined values.
memcheck="['valgrind', '--quiet', '--error-exitcode=1', '--fair-sched=yes', '--undef-value-errors=no']"
cargo test --locked --quiet --config "target.'cfg(unix)'.runner = $memcheck" --test cpu -- \
    --skip /paths/ --skip /plans/

cargo test --locked --quiet --release --manifest-path backend-cpu/loom/Cargo.toml \
    --target-dir "$scratch/loom"
