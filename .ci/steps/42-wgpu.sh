# wgpu on lavapipe: the suite within the adapter's limits, and within WebGPU's defaults
need_every_feature
need_packages libvulkan1 mesa-vulkan-drivers

export CROSSFFT_REQUIRE=wgpu XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}
# Every feature, so as to share the build of the step "all-features".
cargo test "${every_feature[@]}" --quiet --test wgpu --test conformance -- wgpu
