//! A name opens the device that it names, or none, and an error stays short.

#![no_main]

use crossfft::Device;

libfuzzer_sys::fuzz_target!(|name: &str| {
    match Device::open(name) {
        Ok(device) => assert_eq!(name.split(':').next(), device.info().id.split(':').next()),
        Err(error) => assert!(error.to_string().len() < 1000),
    }
});
