# The first release's examples and API tests still build, and its tests and minimal backend pass
need_every_feature

release=4ea128467b4f62d63f5ebab50d595d932aa96315
if ! git cat-file -e $release; then
    echo "error: this clone lacks the first release; run git fetch --unshallow" >&2
    exit 1
fi

# They go where Cargo finds them as targets of today's package, and so share its build.
trap 'rm -rf tests/first_release examples/first_release_*.rs' EXIT
mkdir -p tests/first_release
git archive $release:tests/api | tar -x -C tests/first_release
for example in $(git ls-tree --name-only $release:examples); do
    git show "$release:examples/$example" >"examples/first_release_$example"
done

cargo build "${every_feature[@]}" --example 'first_release_*'
# The test of the manual reads the checkout, and is no program of a user's.
# Two others spell out the backends, to which the feature wgpu adds one. They run without it.
cargo test "${every_feature[@]}" --test first_release -- --skip manual:: \
    --skip every_listed_device_opens_by_its_name --skip a_wrong_name_is_never_another_device
cargo test --locked --test first_release -- devices::
