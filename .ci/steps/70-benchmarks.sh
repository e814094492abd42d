# The benchmarks, on a few rows, for their checks
need_every_feature
need_packages libfftw3-dev libfftw3-mpi-dev

cargo test "${everything[@]}" --bench compare -- --device cpu --contenders crossfft,copy,fftw \
    --rounds 1 --chart "$scratch/chart.svg" f32,1024,256 f64,256x256,1
cargo test "${everything[@]}" --bench compare -- --device cpu --contenders crossfft,measured,rustfft \
    --rounds 1 --rows drawn-cpu-everyday --seed 1,2 c2c,f32
for measure in cached new-lengths; do
    cargo test "${everything[@]}" --bench compare -- --device cpu --rounds 1 --measure $measure
done
cargo test "${everything[@]}" --bench expressions -- cpu
cargo test "${everything[@]}" --bench signal -- cpu --quick
cargo test "${everything[@]}" --bench distributed -- --ranks 2 --length 32 --rounds 1
