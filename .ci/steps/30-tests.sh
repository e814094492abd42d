# The README's test command, with the default features
need_packages build-essential

cargo test --locked --quiet
