//! Reading arrays, sounds and pictures from files, and writing results.
//!
//! No memory is ever reserved on a header's word. Opening a plain file reads its header alone and
//! holds it against the file's size. A compressed one is decoded as it is opened.

mod compressed_sound;
mod encoding;
mod header;
pub mod image;
pub mod npy;
pub mod replace;
mod sound;
pub mod wav;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use crossfft::{Device, Element, Real};

use header::Data;
pub use header::{Content, Header, byte_count, tuple, unravel};

/// The end of each message about a format that is not read.
const FORMATS: &str = "crossfft reads .npy arrays, WAV (PCM, float, A-law or µ-law), FLAC, Ogg \
                       (Vorbis or FLAC) and PNG";

/// The elements that are converted at a time.
const CHUNK: usize = 1 << 14;

impl Header {
    /// Parses a file of any format, which it tells by the first bytes.
    fn read(mut file: &File) -> Result<Self> {
        let size = file.seek(SeekFrom::End(0)).context("it is not a regular file")?;
        file.rewind()?;
        let mut start = Vec::new();
        file.take(6).read_to_end(&mut start)?;
        let header = match start.as_slice() {
            [] => bail!("the file is empty"),
            magic if magic == npy::MAGIC => npy::read_header(file, size)?,
            [b'R', b'I', b'F', b'F', ..]
            | [b'R', b'F', b'6', b'4', ..]
            | [b'B', b'W', b'6', b'4', ..] => wav::read_header(file, size)?,
            // Some programs put an ID3 tag before a FLAC stream.
            [b'f', b'L', b'a', b'C', ..]
            | [b'O', b'g', b'g', b'S', ..]
            | [b'I', b'D', b'3', ..] => compressed_sound::read(file)?,
            [0x89, b'P', b'N', b'G', ..] => image::read(file, size)?,
            [b'R', b'I', b'F', b'X', ..] => {
                bail!("big-endian (RIFX) WAV files are not supported; {FORMATS}")
            }
            [b'P', b'K', ..] => {
                bail!("this is a zip or .npz archive; save one array with numpy.save. {FORMATS}")
            }
            _ => return Err(unknown_format()),
        };
        if let Data::Stored { storage, offset } = header.data {
            let claimed = byte_count(&header.shape, storage.bytes())?;
            let held = size.saturating_sub(offset);
            ensure!(
                claimed as u64 <= held,
                "the file is cut short: its header claims {claimed} bytes of data, for shape {}, \
                 but it holds {held}",
                tuple(&header.shape)
            );
        }
        Ok(header)
    }
}

fn unknown_format() -> anyhow::Error {
    anyhow::anyhow!("this format is not supported; {FORMATS}")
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
        source.header.warnings.iter().try_for_each(|warning| warn(path, warning))?;
        Ok(source)
    }

    /// The data in row-major order, with a warning if any is not finite. Real data may be read as
    /// complex, but not the reverse.
    pub fn read<E: Element>(&self) -> Result<Vec<E>> {
        let shape = &self.header.shape;
        let mut values = zeros::<E>(shape)?;
        let parts = if E::IS_COMPLEX { 2 } else { 1 };
        self.fill::<E::Real>(bytemuck::cast_slice_mut(&mut values), parts)
            .with_context(|| self.path.display().to_string())?;
        if let Some(first) = values.iter().position(|value| !is_finite(value)) {
            let count = values[first..].iter().filter(|value| !is_finite(*value)).count();
            let mut index = shape.clone();
            unravel(first, shape, &mut index);
            let warning = format!(
                "NaN or infinity in {count} of its {} values, first at index {}; a transform \
                 spreads each to every result that it has a part in",
                values.len(),
                tuple(&index)
            );
            warn(&self.path, warning)?;
        }
        Ok(values)
    }

    /// Fills `numbers`, of which each element takes `parts`.
    fn fill<T: Real>(&self, numbers: &mut [T], parts: usize) -> Result<()> {
        let Header { shape, column_major, data, .. } = &self.header;
        let is_complex = self.header.is_complex();
        ensure!(parts == 2 || !is_complex, "the data is complex, but it must be real");
        let count = numbers.len() / parts;
        let mut positions = Positions::new(if *column_major { shape } else { &[] });
        let mut decoded = Vec::new();
        for first in (0..count).step_by(CHUNK) {
            let len = CHUNK.min(count - first);
            match data {
                Data::Stored { storage, offset } => {
                    let (mut file, mut bytes) = (&self.file, vec![0; len * storage.bytes()]);
                    file.seek(SeekFrom::Start(offset + (first * storage.bytes()) as u64))?;
                    file.read_exact(&mut bytes)?;
                    storage.decode(&mut bytes, &mut decoded)?;
                }
                Data::Decoded(values) => {
                    decoded = values[first..][..len].iter().copied().map(f64::from).collect();
                }
            }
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

/// Tells the user something about a file, and goes on.
pub fn warn(path: &Path, warning: impl Display) -> io::Result<()> {
    writeln!(io::stderr(), "crossfft: warning: {}: {warning}", path.display())
}

/// A real element, or the two parts of a complex one.
pub fn parts<E: Element>(element: &E) -> &[E::Real] {
    bytemuck::cast_slice(std::slice::from_ref(element))
}

pub fn is_finite<E: Element>(element: &E) -> bool {
    parts(element).iter().all(|part| part.into_f64().is_finite())
}

/// The most values that a compressed file may unfold to: they and their transform must fit in the
/// machine's memory. The system may grant more, and then kill the process when it is used.
fn max_decoded_values() -> u64 {
    Device::cpu().info().memory_bytes / (3 * size_of::<f32>() as u64)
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
