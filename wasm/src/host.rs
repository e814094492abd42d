//! What WebAssembly has to get from its host, which is `run.mjs`: output, a clock and arguments.

#[cfg(target_arch = "wasm32")]
pub use self::node::*;
#[cfg(not(target_arch = "wasm32"))]
pub use self::system::*;

#[cfg(target_arch = "wasm32")]
mod node {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        fn print_line(start: *const u8, len: usize);
        safe fn milliseconds() -> f64;
        /// Writes one to a line, and returns the count of bytes.
        fn read_arguments(start: *mut u8, room: usize) -> usize;
    }

    const ARGUMENT_BYTES: usize = 1 << 16;

    pub fn say(line: &str) {
        // SAFETY: the host only reads these bytes.
        unsafe { print_line(line.as_ptr(), line.len()) }
    }

    pub fn seconds() -> f64 {
        milliseconds() / 1e3
    }

    pub fn arguments() -> Vec<String> {
        let mut text = vec![0; ARGUMENT_BYTES];
        // SAFETY: the host writes no more than there is room for.
        let len = unsafe { read_arguments(text.as_mut_ptr(), text.len()) };
        String::from_utf8_lossy(&text[..len]).lines().map(Into::into).collect()
    }
}

/// The same from an operating system, so that the workspace builds as a whole.
#[cfg(not(target_arch = "wasm32"))]
mod system {
    use std::sync::LazyLock;
    use std::time::Instant;

    pub fn say(line: &str) {
        println!("{line}");
    }

    pub fn seconds() -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64()
    }

    pub fn arguments() -> Vec<String> {
        std::env::args().skip(1).collect()
    }
}
