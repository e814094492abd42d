//! Without the loader, the error names it.

use std::process::Command;
use std::{env, fs};

use crossfft_core::Error;
use crossfft_opencl::OpenCl;
use libtest_mimic::{Failed, Trial};

use crate::refused;

const CHILD: &str = "CROSSFFT_TEST_CHILD";
const NAME: &str = "missing::the_loader_is_named";

pub fn trial() -> Trial {
    Trial::test(NAME, the_loader_is_named).with_ignored_flag(!cfg!(target_os = "linux"))
}

/// Runs itself again with an empty file first on the library path, on which the search gives up.
fn the_loader_is_named() -> Result<(), Failed> {
    if env::var_os(CHILD).is_some() {
        assert!(matches!(OpenCl::new(0), Err(Error::MissingLibrary { .. })));
        refused(OpenCl::devices(), "libOpenCL");
        return Ok(());
    }
    let folder = env::temp_dir().join(format!("crossfft-no-loader-{}", std::process::id()));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("libOpenCL.so.1"), "")?;
    let mut child = Command::new(env::current_exe()?);
    child.args(["--exact", NAME]).env(CHILD, "1").env_remove("OPENCL_DYLIB_PATH");
    let output = child.env("LD_LIBRARY_PATH", &folder).output()?;
    fs::remove_dir_all(folder)?;
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
    Ok(())
}
