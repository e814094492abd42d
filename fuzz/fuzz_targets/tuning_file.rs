//! Any text is a tuning file or has a fault, and what is salvaged of it is written back as it was read.

#![no_main]

#[allow(dead_code)]
#[path = "../../core/src/tuning/format.rs"]
mod format;

use format::Winners;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = text.parse::<Winners>();
    let (winners, _) = Winners::salvage(&format!("crossfft tuning 1\n{text}"));
    let again = Winners::salvage(&winners.to_string());
    // A key's control characters become spaces, which may leave no key to read back.
    if !text.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        assert_eq!(again, (winners, None));
    }
});
