# The long sweeps on the CPU with each engine, and the standard tier on each instruction set
need_packages build-essential

CROSSFFT_TIER=sweeps cargo test --locked --quiet --test conformance -- cpu/
CROSSFFT_TIER=standard cargo test --locked --quiet --features rayon --test cpu
