# The API reference builds with no warning
need_every_feature

RUSTDOCFLAGS='-D warnings' cargo doc "${everything[@]}" --no-deps --lib
RUSTDOCFLAGS='-D warnings' cargo doc --locked -p crossfft --no-deps --lib
