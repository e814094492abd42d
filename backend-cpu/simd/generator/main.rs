//! Writes the butterfly of each fixed radix as straight-line code over any vector.
//!
//! The type system could put them together as well, but the optimiser would then have to fold the
//! constants of each again in every kernel, which takes it several times as long.

mod butterflies;
mod code;
mod scaled;

use std::path::Path;
use std::{env, fs, io};

use self::code::Code;

const RADICES: [usize; 20] =
    [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 25, 27, 32];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=generator");
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&folder).join("butterflies.rs"), RADICES.map(implementation).concat())
}

/// The source of `impl Butterfly for Fixed<radix>`.
fn implementation(radix: usize) -> String {
    let mut code = Code::default();
    let get = |code: &mut Code, index| code.get(index).into();
    butterflies::butterfly(&mut code, radix, &get, &mut |code, index, x| {
        code.put(index, x.settled())
    });
    format!(
        "impl Fixed<{radix}> {{
    /// The vector operations that it takes.
    #[allow(dead_code)] // Some radices have kernels on x86 alone.
    pub const OPERATIONS: usize = {};
}}

impl Butterfly for Fixed<{radix}> {{
    const FIXED_RADIX: usize = {radix};

    #[inline(always)]
    #[allow(clippy::approx_constant)]
    fn run<V: Vector>(self, get: impl Fn(usize) -> V, mut put: impl FnMut(usize, V)) {{
{}    }}
}}

",
        code.operations(),
        code.text(),
    )
}
