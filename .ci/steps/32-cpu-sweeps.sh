# The long sweeps on the CPU, and its standard tier on rustfft and on each instruction set
need_packages build-essential

CROSSFFT_TIER=sweeps cargo test --locked --quiet --test conformance -- cpu/
CROSSFFT_TIER=standard cargo test --locked --quiet --test conformance -- cpu/vendor/
# The step "tests" has run the tests that depend on neither the tier nor the caches.
suite=(cargo test --locked --quiet --test cpu -- --skip /paths/ --skip /plans/)
CROSSFFT_TIER=standard "${suite[@]}"
for caches in small large; do
    CROSSFFT_CACHES=$caches "${suite[@]}"
done
