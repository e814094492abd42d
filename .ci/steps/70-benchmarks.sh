# The benchmarks, on a few rows, for their checks
need_every_feature
need_packages libfftw3-dev libfftw3-mpi-dev

cargo test "${every_feature[@]}" --bench compare -- --device cpu --contenders crossfft,copy,fftw \
    --rounds 1 --chart "$scratch/chart.svg" f32,1024,256 f64,256x256,1
cargo test "${every_feature[@]}" --bench compare -- --device cpu --contenders crossfft,measured,rustfft \
    --rounds 1 --rows drawn-cpu-everyday --seed 1,2 c2c,f32
for measure in cached new-lengths; do
    cargo test "${every_feature[@]}" --bench compare -- --device cpu --rounds 1 --measure $measure
done
cargo test "${every_feature[@]}" --bench expressions -- cpu
cargo test "${every_feature[@]}" --bench signal -- cpu --quick
cargo test "${every_feature[@]}" --bench distributed -- --ranks 2 --length 32 --rounds 1
