//! Reading arrays from `.npy` and `.wav` files, and writing results.
//!
//! Opening a file reads its header alone and holds it against the file's size, so no memory is
//! ever reserved on a header's word.

mod encoding;
mod header;
pub mod npy;
pub mod replace;
mod sound;
mod wav;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use crossfft::{Element, Real};

pub use header::{Header, byte_count, tuple};

impl Header {
    /// Parses the header of either format, which it tells apart by the first bytes.
    pub fn read(mut file: impl Read + Seek) -> Result<Self> {
        let size = file.seek(SeekFrom::End(0)).context("it is not a regular file")?;
        file.rewind()?;
        let mut start = Vec::new();
        file.by_ref().take(6).read_to_end(&mut start)?;
        let header = match start.as_slice() {
            [] => bail!("the file is empty"),
            magic if magic == npy::MAGIC => npy::read_header(file, size)?,
            [b'R', b'I', b'F', b'F', ..]
            | [b'R', b'F', b'6', b'4', ..]
            | [b'B', b'W', b'6', b'4', ..] => wav::read_header(file, size)?,
            [b'R', b'I', b'F', b'X', ..] => bail!("big-endian (RIFX) WAV files are not supported"),
            [b'P', b'K', ..] => {
                bail!("this is a zip or .npz archive; save one array with numpy.save instead")
            }
            _ => bail!("this is neither a .npy nor a .wav file"),
        };
        let claimed = byte_count(&header.shape, header.storage.bytes())?;
        let held = size.saturating_sub(header.data_offset);
        ensure!(
            claimed as u64 <= held,
            "the file is cut short: its header claims {claimed} bytes of data, for shape {}, but it \
             holds {held}",
            tuple(&header.shape)
        );
        Ok(header)
    }
}

/// An open file whose header is sound.
#[derive(Debug)]
pub struct Source {
    pub header: Header,
    pub path: PathBuf,
    file: File,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let file = seekable(path)?;
            Ok(Self { header: Header::read(&file)?, path: path.to_owned(), file })
        };
        let source = open().with_context(|| path.display().to_string())?;
        for warning in &source.header.warnings {
            writeln!(io::stderr(), "crossfft: warning: {}: {warning}", path.display())?;
        }
        Ok(source)
    }

    /// The data in row-major order. Real data may be read as complex, but not the reverse.
    pub fn read<E: Element>(&self) -> Result<Vec<E>> {
        let mut values = zeros::<E>(&self.header.shape)?;
        let parts = if E::IS_COMPLEX { 2 } else { 1 };
        self.fill::<E::Real>(bytemuck::cast_slice_mut(&mut values), parts)
            .with_context(|| self.path.display().to_string())?;
        Ok(values)
    }

    fn fill<T: Real>(&self, numbers: &mut [T], parts: usize) -> Result<()> {
        const CHUNK: usize = 1 << 14;
        let Header { shape, storage, column_major, data_offset, .. } = &self.header;
        let is_complex = self.header.is_complex();
        ensure!(parts == 2 || !is_complex, "the data is complex, but it must be real");
        let mut file = &self.file;
        file.seek(SeekFrom::Start(*data_offset))?;
        let count = numbers.len() / parts;
        let mut positions = Positions::new(if *column_major { shape } else { &[] });
        let (mut bytes, mut decoded) = (Vec::new(), Vec::new());
        for first in (0..count).step_by(CHUNK) {
            bytes.resize(CHUNK.min(count - first) * storage.bytes(), 0);
            file.read_exact(&mut bytes)?;
            storage.decode(&mut bytes, &mut decoded)?;
            let elements = decoded.chunks_exact(if is_complex { 2 } else { 1 });
            for (index, element) in (first..).zip(elements) {
                let at = if *column_major { positions.advance() } else { index };
                for (to, from) in numbers[at * parts..].iter_mut().zip(element) {
                    *to = T::from_f64(*from);
                }
            }
        }
        Ok(())
    }
}

/// The file at `path` or, if that is a pipe, a nameless one with all that comes through it.
fn seekable(path: &Path) -> Result<File> {
    let sort = path.metadata()?.file_type();
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&sort) {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut File::open(path)?, &mut copy)?;
        return Ok(copy);
    }
    ensure!(sort.is_file(), "it is not a regular file");
    Ok(File::open(path)?)
}

/// The row-major positions of an array's elements, taken in column-major order.
struct Positions {
    /// The index, length and row-major stride of each dimension.
    dims: Vec<(usize, usize, usize)>,
    next: usize,
}

impl Positions {
    fn new(shape: &[usize]) -> Self {
        let dim = |axis: usize| (0, shape[axis], shape[axis + 1..].iter().product());
        Self { dims: (0..shape.len()).map(dim).collect(), next: 0 }
    }

    fn advance(&mut self) -> usize {
        let position = self.next;
        for (index, len, stride) in &mut self.dims {
            *index += 1;
            self.next += *stride;
            if index < len {
                break;
            }
            *index = 0;
            self.next -= *len * *stride;
        }
        position
    }
}

/// An array of zeros, or an error if there is no memory for it.
pub fn zeros<E: Element>(shape: &[usize]) -> Result<Vec<E>> {
    let bytes = byte_count(shape, size_of::<E>())?;
    bytemuck::allocation::try_zeroed_vec(bytes / size_of::<E>())
        .ok()
        .with_context(|| format!("not enough memory: shape {} needs {bytes} bytes", tuple(shape)))
}
