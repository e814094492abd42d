# rustfmt, clippy, and the linters of the shell and C sources
need_every_feature
need_packages shellcheck cppcheck

cargo fmt --all --check
shellcheck .ci/run .ci/lint-c .ci/oclgrind
# The steps take their variables from .ci/run.
shellcheck --shell=bash --exclude=SC2154 .ci/steps/*.sh
.ci/lint-c
cargo clippy "${everything[@]}" --all-targets -- -D warnings
# The steps "cuda-builds" and "web" build with the other two backends alone.
for features in '' opencl mpi; do
    cargo clippy --locked -p crossfft --features "$features" -- -D warnings
done
