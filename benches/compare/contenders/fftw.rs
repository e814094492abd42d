//! FFTW with `FFTW_MEASURE`, and MKL, which exports the same calls. Both are loaded at run time.
//!
//! FFTW's wisdom is kept between runs, as measuring a long transform takes minutes. Each build and
//! row has a file of its own: with one for all, FFTW measures some rows afresh on every run. Its
//! planner is not thread-safe, and rows for the CPU are planned and dropped on one thread.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint};
use std::path::Path;
use std::ptr::null;
use std::sync::Once;

use crossfft::Precision;

use super::{Plan, Planned};
use crate::arrays::{Array, Arrays};
use crate::library::Library;
use crate::rows::{Kind, Row};
use crate::{Result, Setup};

const MEASURE: c_uint = 0;
const FORWARD: c_int = -1;
const REDFT10: c_int = 5;

type Handle = *mut u8;
type Execute = unsafe extern "C" fn(Handle, *mut u8, *mut u8);

/// The type of `fftw_plan_many_*`, whose arguments differ only between the arrays and the flags.
macro_rules! planner {
    ($($extra:ty)?) => {
        unsafe extern "C" fn(
            c_int, *const c_int, c_int,
            *mut u8, *const c_int, c_int, c_int,
            *mut u8, *const c_int, c_int, c_int,
            $($extra,)? c_uint,
        ) -> Handle
    };
}

struct Fftw {
    handle: Handle,
    execute: Execute,
    destroy: unsafe extern "C" fn(Handle),
}

// SAFETY: a plan may be executed from any thread.
unsafe impl Send for Fftw {}

fn prefix(row: &Row) -> &'static str {
    if row.precision == Precision::Single { "fftwf" } else { "fftw" }
}

pub fn plan_fftw(setup: &Setup, row: &Row) -> Planned {
    let (prefix, threads) = (prefix(row), setup.options.threads);
    let stem = if row.precision == Precision::Single { "libfftw3f" } else { "libfftw3" };
    let name = if threads > 1 { format!("{stem}_threads.so.3") } else { format!("{stem}.so.3") };
    let path = setup.options.fftw.as_deref().unwrap_or(Path::new("")).join(name);
    let library = Library::open(&[path.as_os_str()], "libfftw3-dev, or give --fftw")?;
    // SAFETY: this is a string in `fftw3.h`. It names the instruction sets of the build.
    let version = unsafe { CStr::from_ptr(library.get(&format!("{prefix}_version"))?) }.to_str()?;
    let folder = setup.options.wisdom_folder().join(version);
    std::fs::create_dir_all(&folder)?;
    let wisdom = folder.join(format!("{row},{threads}.wisdom"));
    let wisdom = CString::new(wisdom.as_os_str().as_encoded_bytes())?;
    type File = unsafe extern "C" fn(*const c_char) -> c_int;
    static INTRODUCED: Once = Once::new();
    let limit = setup.options.fftw_time_limit;
    // SAFETY: these are the types in `fftw3.h`, and the path ends with a zero.
    unsafe {
        INTRODUCED.call_once(|| match limit {
            Some(seconds) => println!("{version}, measuring for about {seconds} s a row at most"),
            None => println!("{version}, measuring with no time limit"),
        });
        library.get::<unsafe extern "C" fn(f64)>(&format!("{prefix}_set_timelimit"))?(
            limit.unwrap_or(-1.0),
        );
        if threads > 1 {
            library.get::<unsafe extern "C" fn() -> c_int>(&format!("{prefix}_init_threads"))?();
            library.get::<unsafe extern "C" fn(c_int)>(&format!("{prefix}_plan_with_nthreads"))?(
                threads.into(),
            );
        }
        library.get::<unsafe extern "C" fn()>(&format!("{prefix}_forget_wisdom"))?();
        library.get::<File>(&format!("{prefix}_import_wisdom_from_filename"))?(wisdom.as_ptr());
        let planned = plan(&library, setup, row);
        library.get::<File>(&format!("{prefix}_export_wisdom_to_filename"))?(wisdom.as_ptr());
        planned
    }
}

pub fn plan_mkl(setup: &Setup, row: &Row) -> Planned {
    let usual = ["libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so"].map(OsStr::new);
    let named = setup.options.mkl.as_ref().map(|path| [path.as_os_str()]);
    let library =
        Library::open(named.as_ref().map_or(&usual[..], |one| one), "MKL, or give --mkl")?;
    let threads = setup.options.threads.into();
    // SAFETY: this is the type in `mkl_service.h`.
    unsafe { library.get::<unsafe extern "C" fn(c_int)>("MKL_Set_Num_Threads")?(threads) };
    plan(&library, setup, row)
}

fn plan(library: &Library, setup: &Setup, row: &Row) -> Planned {
    let suffix = match row.kind {
        Kind::C2c => "dft",
        Kind::R2c => "dft_r2c",
        Kind::Dct2 => "r2r",
        _ => return Ok(None),
    };
    let name = |call: &str| format!("{}_{call}", prefix(row));
    let planner = name(&format!("plan_many_{suffix}"));
    let lengths =
        row.shape.iter().map(|&len| c_int::try_from(len)).collect::<Result<Vec<_>, _>>()?;
    let (rank, n, batch) = (lengths.len() as c_int, lengths.as_ptr(), c_int::try_from(row.batch)?);
    let distance = |reach: usize| c_int::try_from(reach / row.batch);
    let from = distance(row.problem.input_reach().len())?;
    let to = distance(row.problem.output_reach().len())?;
    // Measuring overwrites its arrays, so it gets its own, aligned as the shared ones are.
    let input = Array::zeros(&setup.device, row.precision, row.numbers().0)?;
    let output = Array::zeros(&setup.device, row.precision, row.numbers().1)?;
    let (input, output, kinds) = (input.host()?, output.host()?, vec![REDFT10; lengths.len()]);
    macro_rules! plan_many {
        ($($extra:expr => $type:ty)?) => {
            library.get::<planner!($($type)?)>(&planner)?(
                rank, n, batch, input, null(), 1, from, output, null(), 1, to, $($extra,)? MEASURE,
            )
        };
    }
    // SAFETY: these are the types in `fftw3.h`, and the arrays hold the row.
    let (handle, execute, destroy) = unsafe {
        let handle = match row.kind {
            Kind::C2c => plan_many!(FORWARD => c_int),
            Kind::R2c => plan_many!(),
            _ => plan_many!(kinds.as_ptr() => *const c_int),
        };
        (
            handle,
            library.get(&name(&format!("execute_{suffix}")))?,
            library.get(&name("destroy_plan"))?,
        )
    };
    Ok((!handle.is_null()).then(|| Box::new(Fftw { handle, execute, destroy }) as _))
}

impl Plan for Fftw {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        let (input, output) = (arrays.input.host()?, arrays.output.host()?);
        // SAFETY: the arrays hold the row, and these kinds of plan keep their input.
        unsafe { (self.execute)(self.handle, input, output) };
        Ok(())
    }
}

impl Drop for Fftw {
    fn drop(&mut self) {
        // SAFETY: the plan is ours, and its library is never unloaded.
        unsafe { (self.destroy)(self.handle) }
    }
}
