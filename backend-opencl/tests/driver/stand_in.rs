//! Runs a test in a process of its own, whose loader is `stand_in.c`.

use std::process::Command;
use std::sync::atomic::AtomicI64;
use std::{env, fs};

use crossfft_core::Result;
use libloading::Library;
use libtest_mimic::{Completion, Failed, Trial};

const CHILD: &str = "CROSSFFT_TEST_STAND_IN";

/// The settings and the counts of the loader, which describes them.
#[repr(C)]
pub struct State {
    pub allocations: AtomicI64,
    pub is_lazy: AtomicI64,
    pub work_items: AtomicI64,
    pub references: AtomicI64,
    pub releases: AtomicI64,
    pub device_retains: AtomicI64,
    pub arguments_set: AtomicI64,
    pub flushes: AtomicI64,
}

pub struct StandIn(Library);

impl StandIn {
    pub fn state(&self) -> &State {
        // SAFETY: the symbol is a struct of this layout, which lives as long as the library.
        unsafe { &**self.0.get::<*const State>("stand_in").unwrap() }
    }

    /// Gives one query of platforms or devices this answer, and all others their own.
    pub fn answer(&self, key: u32, value: &[u8]) {
        type Answer = unsafe extern "C" fn(u32, *const u8, usize);
        // SAFETY: that is the function's type, and it copies `value`.
        unsafe {
            self.0.get::<Answer>("stand_in_answer").unwrap()(key, value.as_ptr(), value.len())
        }
    }
}

pub fn trial(name: &'static str, test: fn(&StandIn) -> Result<()>) -> Trial {
    Trial::ignorable_test(name, move || match env::var_os(CHILD) {
        None => in_child(name),
        Some(path) => {
            // SAFETY: the library has no initialisers.
            test(&StandIn(unsafe { Library::new(path) }?))?;
            Ok(Completion::Completed)
        }
    })
}

fn in_child(name: &str) -> Result<Completion, Failed> {
    if !cfg!(target_os = "linux") || Command::new("cc").arg("--version").output().is_err() {
        return Ok(Completion::ignored_with("it needs Linux and a C compiler"));
    }
    let own = format!("crossfft-{}-{}", std::process::id(), name.replace(':', "-"));
    let folder = env::temp_dir().join(own);
    fs::create_dir_all(&folder)?;
    let (source, loader) = (folder.join("stand_in.c"), folder.join("stand_in.so"));
    fs::write(&source, include_str!("stand_in.c"))?;
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-o"]).args([&loader, &source]);
    let built = cc.args(["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"]).output()?;
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let mut child = Command::new(env::current_exe()?);
    child.args(["--exact", name]).env(CHILD, &loader).env("OPENCL_DYLIB_PATH", &loader);
    let output = child.output()?;
    fs::remove_dir_all(folder)?;
    let [report, errors] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        output.status.success() && report.contains(" 1 passed"),
        "{}\n{report}{errors}",
        output.status
    );
    Ok(Completion::Completed)
}
