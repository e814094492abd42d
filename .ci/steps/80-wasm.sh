# The suite's smoke tier as WebAssembly in Node, and the benchmark there for its checks
need_packages build-essential
command -v npm >/dev/null || need_packages nodejs npm
need_rust_for wasm32-unknown-unknown

(cd wasm && npm ci --silent && npm run --silent lint)
wasm=(--locked -p crossfft-wasm --target wasm32-unknown-unknown)
cargo clippy "${wasm[@]}" -p crossfft -p crossfft-cpu -p crossfft-cpu-simd -p crossfft-core -- -D warnings
cargo run "${wasm[@]}" -- test smoke platform/ scalar/ simd128/ vendor/
cargo run "${wasm[@]}" -- compare f32,480,1 f64,97,3
