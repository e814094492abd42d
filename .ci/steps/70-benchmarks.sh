# The benchmarks, on a few rows, for their checks
need_every_feature
need_packages libfftw3-dev libfftw3-mpi-dev

cargo test "${everything[@]}" --bench compare -- --device cpu --contenders crossfft,copy,fftw \
    --rounds 1 --chart "$scratch/chart.svg" f32,1024,256 f64,256x256,1
cargo test "${everything[@]}" --bench distributed -- --ranks 2 --length 32 --rounds 1
