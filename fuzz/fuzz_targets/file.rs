//! Any file is read as an array or is refused, and a plain one is large enough to hold its array.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../cli/src/files/mod.rs"]
mod files;

use std::io::Write;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let Ok(source) = files::Source::open(file.path()) else { return };
    let values = source.read::<crossfft::Complex64>().unwrap();
    assert_eq!(values.len(), source.header.shape.iter().product());
    let is_plain = [b"\x93NUM", b"RIFF", b"RF64"].iter().any(|magic| bytes.starts_with(*magic));
    assert!(!is_plain || values.len() <= bytes.len());
});
