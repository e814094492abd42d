# The page of examples/web in headless Chromium, on WebGPU and on the CPU, and its linters
need_packages build-essential chromium
command -v npm >/dev/null || need_packages nodejs npm
need_rust_for wasm32-unknown-unknown

cargo clippy --locked -p crossfft-web --all-features --target wasm32-unknown-unknown -- -D warnings
cd examples/web || exit
npm ci --silent
npm test --silent
# The tests have built the module's bindings, whose types this needs.
npm run --silent lint
