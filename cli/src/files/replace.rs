//! Writing a file whole or not at all: the result is written beside it, then renamed over it.
//!
//! On Linux the draft has no name until it is complete, so a process that is killed leaves nothing.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// Fails as [`write`] would for a path that cannot be written, before any work is spent.
pub fn check(path: &Path) -> Result<()> {
    draft(path).map(drop).with_context(|| cannot_write(path))
}

/// Replaces `path` by what `contents` writes, once that has succeeded.
pub fn write(path: &Path, contents: &dyn Fn(&mut File) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let mut draft = draft(path)?;
        contents(draft.as_file_mut())?;
        Ok(draft.commit()?)
    };
    attempt().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// An empty file that will take the place and the permissions of `path`, or of where that leads if
/// it is a link.
fn draft(path: &Path) -> Result<AtomicWriteFile> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if let Ok(old) = target.metadata() {
        ensure!(old.is_file(), "it is not a regular file");
        // A rename asks only the folder's leave, so the file's own is asked for here.
        ensure!(!old.permissions().readonly(), "it is read-only");
        File::options().write(true).open(&target)?;
    }
    Ok(AtomicWriteFile::open(target)?)
}
