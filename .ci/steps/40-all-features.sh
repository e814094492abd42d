# The tests of every feature, with OpenCL on PoCL
need_every_feature
need_nvrtc

# The step "tests" runs the suite on the CPU and on the interpreter, and the step "wgpu" on wgpu.
CROSSFFT_REQUIRE=opencl,vkfft,nvrtc cargo test "${every_feature[@]}" --quiet -- \
    --skip cpu/ --skip wgpu/ --skip wgpu:
