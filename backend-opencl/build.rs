//! Compiles the C shim around VkFFT's header, for the `vkfft` feature.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "vkfft")]
    if let Err(reason) = build_shim() {
        println!(
            "cargo::error=the `vkfft` feature needs a C compiler and the headers of VkFFT 1.2.26 \
             or later and of OpenCL: {reason}. On Debian or Ubuntu, run `apt install libvkfft-dev \
             opencl-c-headers`; or set VKFFT_INCLUDE_DIR to the folder that holds vkFFT.h."
        );
    }
}

#[cfg(feature = "vkfft")]
fn build_shim() -> Result<(), String> {
    const SHIM: &str = "src/vkfft/shim.c";
    println!("cargo::rerun-if-changed={SHIM}");
    println!("cargo::rerun-if-env-changed=VKFFT_INCLUDE_DIR");
    let mut build = cc::Build::new();
    if let Some(folder) = std::env::var_os("VKFFT_INCLUDE_DIR").filter(|name| !name.is_empty()) {
        let header = std::path::Path::new(&folder).join("vkFFT.h");
        if !header.is_file() {
            return Err(format!("{} does not exist", header.display()));
        }
        println!("cargo::rerun-if-changed={}", header.display());
        build.include(folder);
    }
    // VkFFT's host code writes kernel source, and takes minutes to optimise for no gain.
    build.file(SHIM).opt_level(0).debug(false).warnings(false).flag_if_supported("-w");
    build.try_compile("crossfft_vkfft").map_err(|_| "the shim did not compile".to_owned())
}
