//! Any file is read as an array that it is large enough to hold, or is refused.

#![no_main]

#[allow(dead_code)]
#[path = "../../cli/src/files/mod.rs"]
mod files;

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(header) = files::Header::read(Cursor::new(bytes)) else { return };
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    let values = files::Source::open(file.path()).unwrap().read::<crossfft::Complex64>().unwrap();
    assert_eq!(values.len(), header.shape.iter().product());
    assert!(values.len() <= bytes.len());
});
