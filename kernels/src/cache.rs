//! The disk cache of compiled kernels.
//!
//! An entry is one file that holds its whole key, its value and a checksum, and it appears by an
//! atomic rename. So a reader gets exactly what was stored under that key or nothing, whatever
//! other processes do and wherever one is killed. No failure here is an error: it costs a compile.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};
use std::{io, process};

pub use crossfft_core::tuning::folder;

const MAGIC: &[u8] = b"crossfft kernel 1\n";
const ENTRY: &str = "crossfft-kernel";
const PARTIAL: &str = "crossfft-partial";
const MAX_BYTES: u64 = 256 << 20;
/// A partial file this old was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

/// The bytes stored under a key, whose parts name all that they depend on: the source, the
/// options, the device and the driver.
pub fn load(key_parts: &[&str]) -> Option<Vec<u8>> {
    Cache { folder: folder()?, max_bytes: MAX_BYTES }.load(key_parts)
}

/// Stores bytes under a key if it can, and drops the least recently used entries past 256 MiB.
pub fn store(key_parts: &[&str], bytes: &[u8]) {
    if let Some(folder) = folder() {
        let _ = Cache { folder, max_bytes: MAX_BYTES }.store(key_parts, bytes);
    }
}

struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    fn path(&self, header: &[u8]) -> PathBuf {
        self.folder.join(format!("{:032x}.{ENTRY}", hash(header)))
    }

    fn load(&self, key_parts: &[&str]) -> Option<Vec<u8>> {
        let header = header(key_parts);
        let path = self.path(&header);
        if fs::metadata(&path).ok()?.len() > self.max_bytes {
            return None;
        }
        let file = fs::read(&path).ok()?;
        let (body, checksum) = file.split_last_chunk()?;
        let value = body.strip_prefix(&header[..])?;
        if hash(body) != u128::from_le_bytes(*checksum) {
            return None;
        }
        // The time of modification serves as the time of last use.
        let _ = File::options().append(true).open(&path).map(|f| f.set_modified(SystemTime::now()));
        Some(value.to_vec())
    }

    fn store(&self, key_parts: &[&str], value: &[u8]) -> io::Result<()> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut file = header(key_parts);
        let path = self.path(&file);
        file.extend_from_slice(value);
        file.extend_from_slice(&hash(&file).to_le_bytes());
        if file.len() as u64 > self.max_bytes {
            return Ok(());
        }
        fs::create_dir_all(&self.folder)?;
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let partial = path.with_extension(format!("{}-{serial}.{PARTIAL}", process::id()));
        fs::write(&partial, file).and_then(|()| fs::rename(&partial, &path)).inspect_err(|_| {
            let _ = fs::remove_file(&partial);
        })?;
        self.trim()
    }

    /// Removes abandoned files, then the oldest entries. Files that are not ours are left alone.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for path in fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()) {
            // Another process may have removed it since it was listed.
            let Ok(metadata) = fs::metadata(&path) else { continue };
            let used = metadata.modified()?;
            if has_extension(&path, ENTRY) {
                entries.push((used, metadata.len(), path));
            } else if has_extension(&path, PARTIAL) && used.elapsed().is_ok_and(|t| t > ABANDONED) {
                let _ = fs::remove_file(path);
            }
        }
        entries.sort_unstable();
        let mut total = 0u64;
        for (_, bytes, path) in entries.into_iter().rev() {
            total = total.saturating_add(bytes);
            if total > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// The key with every length spelt out, so that no header is the start of another.
fn header(key_parts: &[&str]) -> Vec<u8> {
    let mut header = [MAGIC, &(key_parts.len() as u64).to_le_bytes()].concat();
    for part in key_parts {
        header.extend_from_slice(&(part.len() as u64).to_le_bytes());
        header.extend_from_slice(part.as_bytes());
    }
    header
}

/// 128-bit FNV-1a, which unlike the standard hasher is the same in every build.
fn hash(bytes: &[u8]) -> u128 {
    const BASIS: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    bytes.iter().fold(BASIS, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cache in a fresh folder, which is removed on drop.
    struct Scratch(Cache);

    impl Scratch {
        fn new(name: &str, max_bytes: u64) -> Self {
            let folder =
                std::env::temp_dir().join(format!("crossfft-cache-{name}-{}", process::id()));
            Self(Cache { folder, max_bytes })
        }
    }

    impl Drop for Scratch {
        fn drop(&mut self) {
            let _ = fs::remove_dir_all(&self.0.folder);
        }
    }

    fn age(path: &Path, seconds: u64) {
        let file = File::options().append(true).create(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    }

    #[test]
    fn only_the_same_key_finds_an_entry() {
        let Scratch(cache) = &Scratch::new("key", 1000);
        assert_eq!(cache.load(&["ab", "c"]), None);
        cache.store(&["ab", "c"], b"value").unwrap();
        assert_eq!(cache.load(&["ab", "c"]).unwrap(), b"value");
        for other in [&["a", "bc"][..], &["ab"], &["ab", "c", ""]] {
            // Even if the names of the files collide.
            fs::copy(cache.path(&header(&["ab", "c"])), cache.path(&header(other))).unwrap();
            assert_eq!(cache.load(other), None);
        }
    }

    #[test]
    fn a_damaged_entry_is_a_miss_and_can_be_replaced() {
        let Scratch(cache) = &Scratch::new("damage", 1000);
        cache.store(&["key"], b"value").unwrap();
        let path = cache.path(&header(&["key"]));
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            for damaged in [&whole[..at], &flipped] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(cache.load(&["key"]), None);
            }
        }
        cache.store(&["key"], b"again").unwrap();
        assert_eq!(cache.load(&["key"]).unwrap(), b"again");
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let Scratch(cache) = &Scratch::new("bound", 3500);
        for (key, seconds) in [("a", 300), ("b", 200), ("c", 100)] {
            cache.store(&[key], &[0; 1000]).unwrap();
            age(&cache.path(&header(&[key])), seconds);
        }
        cache.load(&["a"]).unwrap();
        cache.store(&["d"], &[0; 1000]).unwrap();
        cache.store(&["huge"], &[0; 4000]).unwrap();
        let kept = ["a", "b", "c", "d", "huge"].map(|key| cache.load(&[key]).is_some());
        assert_eq!(kept, [true, false, true, true, false]);
    }

    #[test]
    fn only_our_own_abandoned_files_are_swept() {
        let Scratch(cache) = &Scratch::new("sweep", 1000);
        fs::create_dir_all(&cache.folder).unwrap();
        let files = [("old", PARTIAL, 7200), ("new", PARTIAL, 1), ("notes", "txt", 7200)];
        let paths = files.map(|(name, extension, seconds)| {
            let path = cache.folder.join(name).with_extension(extension);
            age(&path, seconds);
            path
        });
        cache.store(&["key"], b"value").unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
    }

    #[test]
    fn a_folder_that_cannot_be_written_is_a_miss() {
        let Scratch(outer) = &Scratch::new("blocked", 1000);
        fs::create_dir_all(&outer.folder).unwrap();
        // A file in the way stops even root, whom permissions do not.
        fs::write(outer.folder.join("file"), b"").unwrap();
        let cache = Cache { folder: outer.folder.join("file/cache"), max_bytes: 1000 };
        assert!(cache.store(&["key"], b"value").is_err());
        assert_eq!(cache.load(&["key"]), None);
    }

    #[test]
    fn a_reader_sees_whole_values_among_writers() {
        let Scratch(cache) = &Scratch::new("race", 1 << 20);
        std::thread::scope(|scope| {
            for byte in 1..5u8 {
                scope.spawn(move || {
                    for _ in 0..20 {
                        cache.store(&["key"], &vec![byte; 5000 * usize::from(byte)]).unwrap();
                        let value = cache.load(&["key"]).unwrap();
                        assert_eq!(value, vec![value[0]; 5000 * usize::from(value[0])]);
                    }
                });
            }
        });
    }
}
