# The long sweeps on the CPU, and its standard tier on rustfft and on each instruction set
need_packages build-essential

CROSSFFT_TIER=sweeps cargo test --locked --quiet --test conformance -- cpu/
CROSSFFT_TIER=standard cargo test --locked --quiet --test conformance -- cpu/vendor/
CROSSFFT_TIER=standard cargo test --locked --quiet --features rayon --test cpu
for caches in small large; do
    CROSSFFT_CACHES=$caches cargo test --locked --quiet --features rayon --test cpu -- --skip /paths/ --skip /plans/
done
