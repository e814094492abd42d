# Thousands of random problems through the GPU kernels, on the interpreter
need_packages build-essential

CROSSFFT_PROBLEMS=2000 cargo test --locked --quiet --test interpreter -- --nocapture random:: expressions::random
