# The Python package: the three ways to install it, its linters, its tests and SciPy's
need_packages build-essential git pocl-opencl-icd libvulkan1 mesa-vulkan-drivers

# conda-forge's PyTorch for the CPU is a tenth of the size of PyPI's, which comes with CUDA.
environment=$scratch/python
if [[ ! -d $environment ]] && command -v micromamba >/dev/null; then
    MAMBA_ROOT_PREFIX=$scratch/mamba micromamba create --quiet --yes --prefix "$environment" \
        --override-channels --channel conda-forge python=3.12 pip 'pytorch=2.13=cpu_generic*'
elif [[ ! -d $environment ]]; then
    need_packages python3-venv
    python3 -m venv "$environment"
fi
export PATH=$environment/bin:$PATH PIP_ROOT_USER_ACTION=ignore
pip install --quiet --no-compile --requirement python/requirements-ci.txt

checkout=$PWD
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

# install_from WAY SOURCE: installs the package in a folder of its own, and tries it there.
install_from() {
    pip install --quiet --no-cache-dir --no-deps --target "$outside/$1" "$2"
    (cd "$outside/$1" && python -c 'import crossfft; assert crossfft.rfft([1, 2, 3])[0] == 6')
    echo "installed from its $1 (at $SECONDS s)"
}

# The three builds share a folder. The files of the first, which git has just written, are the newest,
# so Cargo compiles little for the other two.
export CARGO_TARGET_DIR=$scratch/python-builds
# Nothing here is timed, and full optimisation takes three times as long.
export MATURIN_PEP517_ARGS='--profile dev'
mkdir "$outside/snapshot"
git ls-files -z --cached --others --exclude-standard |
    tar --create --null --files-from - --ignore-failed-read | tar --extract -C "$outside/snapshot"
(cd "$outside/snapshot" && git init --quiet && git add . &&
    git -c user.name=CI -c user.email= commit --quiet --message 'The working tree')
install_from repository "git+file://$outside/snapshot#subdirectory=python"

(cd python && maturin build --quiet --locked --profile dev --out "$outside")
install_from wheel "$outside"/crossfft-*-abi3-*.whl

(cd python && maturin sdist --out "$outside")
# pip would unpack it with new folders, which Cargo takes for a change to the CPU's kernels.
mkdir "$outside/unpacked"
tar --extract --file "$outside"/crossfft-*.tar.gz --strip-components 1 -C "$outside/unpacked"
find "$outside/unpacked" -type d -exec touch --reference "$outside/unpacked/Cargo.toml" {} +
install_from sources "$outside/unpacked"

lint_and_run_scipys_tests() {
    cd "$checkout/python" || return
    ruff format --no-cache --check
    ruff check --no-cache
    mypy --cache-dir "$scratch/mypy"
    cd "$outside" || return
    MYPYPATH=$outside/wheel python -m mypy.stubtest crossfft._native
    PYTHONPATH+=:$checkout/python/tests pytest --quiet -p no:cacheprovider -p scipy_suite --pyargs scipy.fft.tests
}

export PYTHONPATH=$outside/wheel OMP_NUM_THREADS=1 XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}
lint_and_run_scipys_tests >"$outside/log" 2>&1 &
status=0
CROSSFFT_REQUIRE=torch,jax,opencl,wgpu pytest --quiet -p no:cacheprovider python || status=$?
python python/benchmark.py benches/compare/rows/cpu-everyday.csv --only f32,32 --rounds 1 || status=$?
wait $! || status=$?
cat "$outside/log"
exit $status
