//! A temporary folder to run the binary in.

use std::path::PathBuf;
use std::process::Command;

use crossfft::Complex64;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

/// A result, whatever its type, as complex numbers.
#[derive(Debug)]
pub struct Array {
    /// The type and the shape, as in `c8 (2, 3)`.
    pub form: String,
    pub values: Vec<Complex64>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, contents)
    }

    pub fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crossfft"));
        command.args(line.split_whitespace()).current_dir(&self.0).env("CROSSFFT_DEVICE", "cpu");
        command
    }

    /// Runs a command line that must succeed, and returns what it printed.
    #[track_caller]
    pub fn succeeds(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command line that must succeed, and returns its warnings.
    #[track_caller]
    pub fn warnings(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let warnings = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}: {warnings}");
        warnings
    }

    /// Runs a command line that must fail with this status and name this cause.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, cause: &str) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        assert!(message.contains(cause), "{line}: `{cause}` is not in: {message}");
        assert!(status == 2 || message.lines().count() == 1, "{line}: {message}");
    }

    /// Runs a command line with `out.npy` as its output, and reads that.
    #[track_caller]
    pub fn result(&self, line: &str) -> Array {
        self.succeeds(&format!("{line} -o out.npy"));
        let file = self.read("out.npy");
        let (header, data) =
            file.split_at(10 + usize::from(u16::from_le_bytes([file[8], file[9]])));
        assert!(header.starts_with(b"\x93NUMPY\x01\x00") && header.len() % 64 == 0);
        let text = std::str::from_utf8(&header[10..]).unwrap();
        let text =
            text.strip_prefix("{'descr': '<").unwrap().trim_end().strip_suffix(", }").unwrap();
        let form = text.replace("', 'fortran_order': False, 'shape':", "");
        let numbers: Vec<f64> = match form.starts_with("f4") || form.starts_with("c8") {
            true => data.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b).into()).collect(),
            false => data.as_chunks().0.iter().map(|&b| f64::from_le_bytes(b)).collect(),
        };
        let values = match form.starts_with('c') {
            true => numbers.chunks(2).map(|pair| Complex64::new(pair[0], pair[1])).collect(),
            false => numbers.iter().map(Complex64::from).collect(),
        };
        Array { form, values }
    }
}

impl Array {
    #[track_caller]
    pub fn is<V: Copy + Into<Complex64>>(&self, form: &str, expected: &[V]) {
        assert_eq!((self.form.as_str(), self.values.len()), (form, expected.len()));
        let tolerance = if form.starts_with("f4") || form.starts_with("c8") { 1e-6 } else { 1e-14 };
        for (actual, &expected) in self.values.iter().zip(expected) {
            let expected = expected.into();
            assert!(
                (actual - expected).norm() <= tolerance * expected.norm().max(1.0),
                "{expected} in {self:?}"
            );
        }
    }
}
