//! Writing a file whole or not at all: the result is written beside it, then renamed over it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Fails as [`write`] would for a path that cannot be written, before any work is spent.
pub fn check(path: &Path) -> Result<()> {
    draft(path).map(drop).with_context(|| cannot_write(path))
}

/// Replaces `path` by what `contents` writes, once that has succeeded.
pub fn write(path: &Path, contents: &dyn Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let (mut draft, target) = draft(path)?;
        contents(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// An empty file with the permissions that the target has or would get, and the target, which is
/// where `path` leads if that is a link.
fn draft(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let existing = target.metadata().ok();
    ensure!(existing.as_ref().is_none_or(|old| old.is_file()), "it is not a regular file");
    let folder = target.parent().context("it is not a regular file")?;
    let create = |path: &Path| std::fs::File::create_new(path);
    let draft = tempfile::Builder::new().prefix(".crossfft-").make_in(folder, create)?;
    if let Some(old) = existing {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((draft, target))
}
