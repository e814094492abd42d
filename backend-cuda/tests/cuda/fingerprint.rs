//! Ties a PTX file to the source that it was made from.

/// The first line of the PTX for `source`, with the source's FNV-1a hash.
pub fn header(source: &str) -> String {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = source.bytes().filter(|&byte| byte != b'\r').fold(0xcbf2_9ce4_8422_2325, mix);
    format!("// Written by examples/make_ptx.rs from source {hash:016x}.\n")
}
