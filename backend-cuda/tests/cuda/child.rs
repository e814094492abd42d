//! Runs a test in a child process, with other libraries than the machine's.
//!
//! The child's library path starts with a folder that has a file for each name that a library is
//! looked for under. An empty one hides the library, as the loader gives up on it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::Trial;

use crate::{Needs, Outcome, trial};

const CHILD: &str = "CROSSFFT_TEST_CHILD";

/// The libraries, such as `cufft`, that a child lacks, and those that `stand_in.rs` answers for.
#[derive(Clone, Copy)]
pub struct Libraries {
    pub hidden: &'static [&'static str],
    pub replaced: &'static [&'static str],
    /// Further files that `stand_in.rs` answers for, each as the version that its `cfg` names.
    pub versions: &'static [(&'static str, &'static str)],
}

/// The machine's own libraries.
pub const USUAL: Libraries = Libraries { hidden: &[], replaced: &[], versions: &[] };

impl Libraries {
    pub fn trial(self, name: &'static str, needs: &[Needs], test: fn() -> Outcome) -> Trial {
        if env::var_os(CHILD).is_some() {
            return trial(name.into(), vec![], test);
        }
        let trial = trial(name.into(), needs.to_vec(), move || {
            let folder = crate::scratch_folder().join(name);
            self.lay_out(&folder)?;
            let usual = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
            let path = env::join_paths([folder].into_iter().chain(env::split_paths(&usual)))?;
            let mut child = Command::new(env::current_exe()?);
            child.args(["--exact", name]).env("LD_LIBRARY_PATH", path).env(CHILD, "1");
            let report = succeeds(&mut child)?;
            assert!(report.contains(" 1 passed"), "{report}");
            Ok(())
        });
        trial.with_ignored_flag(!cfg!(target_os = "linux"))
    }

    fn lay_out(self, folder: &Path) -> Outcome {
        fs::create_dir_all(folder)?;
        let replaced = self.replaced.iter().map(|name| (format!("lib{name}.so"), "any"));
        let versions = self.versions.iter().map(|&(file, version)| (file.to_owned(), version));
        for (file, version) in replaced.chain(versions) {
            fs::hard_link(stand_in(version)?, folder.join(file))?;
        }
        let all = self.hidden.iter().chain(self.replaced);
        for file in all.flat_map(|name| cudarc::get_lib_name_candidates(name)) {
            if !folder.join(&file).exists() {
                fs::write(folder.join(file), "")?;
            }
        }
        Ok(())
    }
}

/// Builds `stand_in.rs`, once for each version.
fn stand_in(version: &str) -> Result<PathBuf, Box<dyn std::error::Error>> {
    let built = crate::scratch_folder().join(format!("stand_in_{version}.so"));
    if !built.exists() {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cuda/stand_in.rs");
        let options = ["--edition=2024", "--crate-type=cdylib", "--cfg", version, source, "-o"];
        succeeds(Command::new("rustc").args(options).arg(&built))?;
    }
    Ok(built)
}

/// All that the command printed.
fn succeeds(command: &mut Command) -> Result<String, Box<dyn std::error::Error>> {
    let output = command.output()?;
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(report) } else { Err(report.into()) }
}
