//! Intel IPP, loaded at run time, on one thread. It transforms one line to a call, so it runs the
//! 1-D rows alone: powers of two through its FFT functions, and other lengths through its DFT's.

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::Once;

use crossfft::Precision;

use super::{Plan, Planned};
use crate::arrays::{Array, Arrays};
use crate::library::Library;
use crate::rows::{Kind, Row};
use crate::{Result, Setup};

/// `IPP_FFT_NODIV_BY_ANY`.
const UNSCALED: c_int = 8;
/// `ippAlgHintNone`, the only hint that is not deprecated.
const NO_HINT: c_int = 0;

type Status = c_int;
type Size = *mut c_int;
type Bytes = *mut u8;
/// The input, the output, the specification and the work buffer.
type Transform = unsafe extern "C" fn(Bytes, Bytes, Bytes, Bytes) -> Status;

/// `IppLibraryVersion`, as far as the name.
#[repr(C)]
struct Version {
    numbers: [c_int; 4],
    target: [c_char; 4],
    name: *const c_char,
}

struct Ipp {
    row: Row,
    transform: Transform,
    specification: Bytes,
    work: Bytes,
    /// The bytes from one line to the next, in the input and in the output.
    distances: [usize; 2],
    /// What the two pointers point into.
    _memory: [Array; 3],
}

// SAFETY: the pointers are into the plan's own memory.
unsafe impl Send for Ipp {}

/// The three families of functions, which differ in how they are set up.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Fft,
    Dft,
    Dct,
}

fn open(setup: &Setup) -> Result<Library> {
    let folder = setup.options.ipp.as_deref().unwrap_or(Path::new(""));
    let open = |name| Library::open(&[folder.join(name).as_os_str()], "Intel IPP, or give --ipp");
    // The second needs the first, and does not look beside itself for it.
    let library = open("libippcore.so.12").and_then(|_| open("libipps.so.12"))?;
    static INTRODUCED: Once = Once::new();
    // SAFETY: this is the type in `ipps.h`, and the version and its name are static.
    unsafe {
        let version =
            library.get::<unsafe extern "C" fn() -> *const Version>("ippsGetLibVersion")?;
        let Version { numbers: [major, minor, ..], name, .. } = *version();
        INTRODUCED
            .call_once(|| println!("{} {major}.{minor}", CStr::from_ptr(name).to_string_lossy()));
    }
    Ok(library)
}

pub fn plan(setup: &Setup, row: &Row) -> Planned {
    let (Kind::C2c | Kind::R2c | Kind::Dct2, &[len], 1) =
        (row.kind, &row.shape[..], setup.options.threads)
    else {
        return Ok(None);
    };
    let library = open(setup)?;
    let (family, stem, argument) = match row.kind {
        Kind::Dct2 => (Family::Dct, "ippsDCTFwd", len),
        _ if len.is_power_of_two() => (Family::Fft, "ippsFFT", len.ilog2() as usize),
        _ => (Family::Dft, "ippsDFT", len),
    };
    let argument = c_int::try_from(argument)?;
    let bits = 8 * row.precision.bytes();
    let (types, run) = match row.kind {
        Kind::C2c => (format!("C_{bits}fc"), format!("{stem}Fwd_CToC_{bits}fc")),
        Kind::R2c => (format!("R_{bits}f"), format!("{stem}Fwd_RToCCS_{bits}f")),
        _ => (format!("{bits}f"), format!("{stem}_{bits}f")),
    };
    macro_rules! call {
        ($verb:literal, $($argument:expr => $type:ty),*) => {{
            let name = format!("{stem}{}_{types}", $verb);
            // SAFETY: these are the types in `ipps.h`, and the memory has the sizes that IPP gave.
            let status = unsafe {
                library.get::<unsafe extern "C" fn($($type),*) -> Status>(&name)?($($argument),*)
            };
            if status < 0 {
                return Err(format!("{name} failed with status {status}").into());
            }
        }};
    }

    let mut sizes = [0; 3];
    let [a, b, c] = sizes.each_mut();
    match family {
        Family::Dct => {
            call!("GetSize", argument => c_int, NO_HINT => c_int, a => Size, b => Size, c => Size)
        }
        _ => call!(
            "GetSize", argument => c_int, UNSCALED => c_int, NO_HINT => c_int,
            a => Size, b => Size, c => Size
        ),
    }
    let zeros =
        |bytes: c_int| Array::zeros(&setup.device, Precision::Single, bytes as usize / 4 + 1);
    let memory = [zeros(sizes[0])?, zeros(sizes[1])?, zeros(sizes[2])?];
    let (tables, set_up, work) = (memory[0].host()?, memory[1].host()?, memory[2].host()?);
    let mut specification = if family == Family::Dft { tables } else { null_mut() };
    match family {
        Family::Fft => call!(
            "Init", &mut specification => *mut Bytes, argument => c_int, UNSCALED => c_int,
            NO_HINT => c_int, tables => Bytes, set_up => Bytes
        ),
        Family::Dft => call!(
            "Init", argument => c_int, UNSCALED => c_int, NO_HINT => c_int,
            tables => Bytes, set_up => Bytes
        ),
        Family::Dct => call!(
            "Init", &mut specification => *mut Bytes, argument => c_int, NO_HINT => c_int,
            tables => Bytes, set_up => Bytes
        ),
    }
    let line_bytes = |numbers: usize| numbers / row.batch * row.precision.bytes();
    Ok(Some(Box::new(Ipp {
        row: row.clone(),
        // SAFETY: this is the type in `ipps.h`.
        transform: unsafe { library.get(&run) }?,
        specification,
        work,
        distances: <[usize; 2]>::from(row.numbers()).map(line_bytes),
        _memory: memory,
    })))
}

impl Plan for Ipp {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        let (input, output, [from, to]) =
            (arrays.input.host()?, arrays.output.host()?, self.distances);
        for line in 0..self.row.batch {
            // SAFETY: the arrays hold the row, and the transform keeps its input. A failure would
            // show in the check of the output.
            unsafe {
                let (input, output) = (input.add(line * from), output.add(line * to));
                (self.transform)(input, output, self.specification, self.work)
            };
        }
        Ok(())
    }

    /// IPP's cosine transform is orthonormal, and the others' is `2·Σ x·cos`.
    fn rescale(&self, output: &mut Array) -> Result<()> {
        if self.row.kind != Kind::Dct2 {
            return Ok(());
        }
        let len = self.row.shape[0];
        let mut numbers = output.read(0, self.row.numbers().1)?;
        for (index, number) in numbers.iter_mut().enumerate() {
            *number *= ((if index % len == 0 { 4 } else { 2 } * len) as f64).sqrt();
        }
        output.write(0, &numbers)
    }
}
