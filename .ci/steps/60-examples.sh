# The examples, which check their own results
need_every_feature

cargo build "${every_feature[@]}" --examples
for source in examples/*.rs; do
    example=target/debug/examples/$(basename "$source" .rs)
    if grep -q 'crossfft::cuda' "$source"; then
        echo "$example needs an NVIDIA GPU"
    elif grep -q 'crossfft::distributed' "$source"; then
        mpirun -np 3 "$example"
    else
        "$example"
    fi
done
