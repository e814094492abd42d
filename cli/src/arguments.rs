//! The command line. The comments on these items are its help.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Parser, Subcommand};
use crossfft::{ConvolutionMode, Device, Engine, Norm, TrigType, Window};
use crossfft_conformance::Tier;

/// Fourier transforms with NumPy's results, on the CPU, CUDA, OpenCL and wgpu
#[derive(Debug, Parser)]
#[command(name = "crossfft", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the devices, and the reason for each backend that has none
    Devices {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Fourier transform, as scipy.fft.fftn
    Fft(Spectrum),
    /// Inverse Fourier transform, as scipy.fft.ifftn
    Ifft(Transform),
    /// Fourier transform of real data, as scipy.fft.rfftn
    Rfft(Spectrum),
    /// Inverse of rfft, as scipy.fft.irfftn
    Irfft(Transform),
    /// Cosine transform, as scipy.fft.dctn
    Dct(Trig),
    /// Inverse cosine transform, as scipy.fft.idctn
    Idct(Trig),
    /// Sine transform, as scipy.fft.dstn
    Dst(Trig),
    /// Inverse sine transform, as scipy.fft.idstn
    Idst(Trig),
    /// Convolution, as scipy.signal.fftconvolve
    Convolve(Convolve),
    /// Short-time Fourier transform along the last axis, or its spectrogram
    Stft(Stft),
    /// Run the conformance suite on a device
    Check(Check),
}

/// Where the work is done.
#[derive(Debug, Args)]
pub struct Target {
    /// cpu, cuda:N, opencl:N or wgpu:N [default: $CROSSFFT_DEVICE, or else the best there is]
    #[arg(long, display_order = 100)]
    device: Option<String>,
    /// Force crossfft's own kernels, or the vendor's library
    #[arg(long, default_value = "auto", display_order = 101, value_parser = choice(&ENGINES))]
    pub engine: Engine,
}

impl Target {
    pub fn open(&self) -> crossfft::Result<Device> {
        self.device.as_deref().map_or_else(Device::best, Device::open)
    }
}

/// What every command that makes one file from another takes.
#[derive(Debug, Args)]
pub struct Job {
    /// An array (.npy), a sound (WAV, FLAC or Ogg) or a picture (PNG)
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// A .npy for an array, a .png for a picture, or a .wav for a sound
    #[arg(short, long, value_name = "OUT", required = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(output))]
    pub output: Option<Output>,
    /// The sample rate of an array, which makes it a signal along its last axis, or the last of --axes
    #[arg(long, value_name = "HZ", display_order = 90, value_parser = rate)]
    pub rate: Option<f64>,
    /// Scale a .wav, or a convolved picture, so that its values just fill the full scale
    #[arg(long, display_order = 91)]
    pub normalize: bool,
    #[command(flatten)]
    pub target: Target,
    /// The most GPU memory to use, such as 512M or 4G; larger transforms go through in pieces
    #[arg(long, value_name = "SIZE", display_order = 102, value_parser = size)]
    pub memory: Option<usize>,
    /// Print the steps of the plan too
    #[arg(long, display_order = 102)]
    pub explain: bool,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Npy,
    Png,
    Wav,
}

/// What is shown of a spectrum.
#[derive(Clone, Copy, Debug, Default, Args)]
pub struct View {
    /// Keep only these frequencies, such as 40:70 or :500, in Hz if the data has a rate
    #[arg(long, value_name = "LOW:HIGH", allow_hyphen_values = true, value_parser = band)]
    pub band: Option<Band>,
    /// Give a picture a logarithmic frequency axis
    #[arg(long)]
    pub log_frequency: bool,
    /// Print the N strongest peaks of each channel, or 5; then no OUT is needed
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "5")]
    pub peaks: Option<NonZeroUsize>,
}

/// A range of frequencies, which is infinite at an end that was left open.
#[derive(Clone, Copy, Debug)]
pub struct Band {
    pub low: f64,
    pub high: f64,
}

/// A spectrum's peaks can be all that is wanted of it, and it is never a sound.
fn for_a_spectrum(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "output" => argument
            .required(false)
            .required_unless_present("peaks")
            .help("A .npy for an array, or a .png for a picture"),
        "normalize" => argument.hide(true),
        _ => argument,
    }
}

#[derive(Debug, Args)]
#[command(mut_args = for_a_spectrum)]
pub struct Spectrum {
    #[command(flatten)]
    pub transform: Transform,
    #[arg(long, value_name = "NAME", help = format!("A window for each of the axes: {WINDOWS}"))]
    pub window: Option<Window>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Debug, Args)]
pub struct Transform {
    #[command(flatten)]
    pub job: Job,
    /// The axes to transform, such as -2,-1 [default: all but channels and colours]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    pub axes: Option<Vec<isize>>,
    /// The length along each of the axes, to pad with zeros or crop to; -1 keeps the input's
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_parser = length)]
    pub shape: Option<Vec<Length>>,
    /// Which direction is scaled
    #[arg(long, default_value = "backward", value_parser = choice(&NORMS))]
    pub norm: Norm,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    AsInput,
    Of(usize),
}

#[derive(Debug, Args)]
pub struct Trig {
    #[command(flatten)]
    pub transform: Transform,
    /// The type of the transform
    #[arg(long = "type", value_name = "TYPE", default_value = "2", value_parser = choice(&TYPES))]
    pub kind: TrigType,
}

#[derive(Debug, Args)]
pub struct Convolve {
    #[command(flatten)]
    pub job: Job,
    /// The filter, in any format that IN may have
    pub kernel: PathBuf,
    /// Which part of the result to keep
    #[arg(long, default_value = "full", value_parser = choice(&MODES))]
    pub mode: ConvolutionMode,
    /// The axes to convolve along [default: all that both have, but channels and colours]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    pub axes: Option<Vec<isize>>,
    /// Correlate instead, as scipy.signal.correlate
    #[arg(long)]
    pub correlate: bool,
    /// Bring a kernel that has another sample rate to that of the input
    #[arg(long)]
    pub resample: bool,
}

#[derive(Debug, Args)]
#[command(mut_args = for_a_spectrum)]
pub struct Stft {
    #[command(flatten)]
    pub job: Job,
    /// The samples in a frame [default: 1024, or more to resolve --band or --log-frequency]
    #[arg(long)]
    pub n_fft: Option<NonZeroUsize>,
    /// The samples from one frame to the next [default: 256, or an eighth of a frame that was lengthened]
    #[arg(long)]
    pub hop: Option<NonZeroUsize>,
    #[arg(long, value_name = "NAME", default_value = "hann")]
    #[arg(help = format!("The window of a frame: {WINDOWS}"))]
    pub window: Window,
    /// Start the first frame at the first sample, instead of centring it there
    #[arg(long)]
    pub no_center: bool,
    #[command(flatten)]
    pub view: View,
}

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    pub target: Target,
    /// How much to run; each tier includes those before it
    #[arg(long, default_value = "standard", value_parser = choice(&TIERS))]
    pub tier: Tier,
    /// Run only the cases whose name contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Leave out the cases whose name contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub skip: Vec<String>,
    /// Check this problem, as a failure prints it, instead of the suite; may be repeated
    #[arg(long, value_name = "PROBLEM", conflicts_with_all = ["tier", "filter", "skip"])]
    pub replay: Vec<String>,
    /// The cases to run at once [default: one for each core]
    #[arg(short, long)]
    pub jobs: Option<NonZeroUsize>,
    /// Print a line for each case as it ends
    #[arg(short, long)]
    pub verbose: bool,
    /// Print the cases' names and run nothing
    #[arg(long)]
    pub list: bool,
}

const WINDOWS: &str =
    "boxcar, hann, hamming, blackman, blackmanharris, flattop, kaiser:BETA or tukey[:TAPER]";
const ENGINES: [(&str, Engine); 3] =
    [("auto", Engine::Auto), ("generated", Engine::Generated), ("vendor", Engine::Vendor)];
const NORMS: [(&str, Norm); 4] = [
    ("backward", Norm::Backward),
    ("ortho", Norm::Ortho),
    ("forward", Norm::Forward),
    ("none", Norm::None),
];
const TYPES: [(&str, TrigType); 4] =
    [("1", TrigType::I), ("2", TrigType::II), ("3", TrigType::III), ("4", TrigType::IV)];
const MODES: [(&str, ConvolutionMode); 4] = [
    ("full", ConvolutionMode::Full),
    ("same", ConvolutionMode::Same),
    ("valid", ConvolutionMode::Valid),
    ("circular", ConvolutionMode::Circular),
];
const TIERS: [(&str, Tier); 4] = [
    ("smoke", Tier::Smoke),
    ("standard", Tier::Standard),
    ("slow", Tier::Slow),
    ("exhaustive", Tier::Exhaustive),
];

/// One of the library's enums by name, with the names in the help.
fn choice<T: Copy + Send + Sync>(table: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|entry| entry.0)).try_map(|name| {
        table.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or("not a choice")
    })
}

fn output(path: PathBuf) -> Result<Output, &'static str> {
    let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("npy") => Format::Npy,
        Some("png") => Format::Png,
        Some("wav") => Format::Wav,
        _ => return Err("the name must end in .npy, .png or .wav"),
    };
    Ok(Output { path, format })
}

fn rate(text: &str) -> Result<f64, &'static str> {
    // Within these, no time or frequency that is made from it leaves the range of `f64`.
    let rate = text.parse().ok().filter(|rate| (1e-100..=1e100).contains(rate));
    rate.ok_or("a rate is a positive number of samples a second, such as 48000")
}

fn band(text: &str) -> Result<Band, &'static str> {
    const FORM: &str = "a band is two frequencies, such as 40:70, of which one may be left out";
    let end = |text: &str, open: f64| match text.trim() {
        "" => Ok(open),
        number => number.parse().ok().filter(|end: &f64| end.is_finite()).ok_or(FORM),
    };
    let (low, high) = text.split_once(':').ok_or(FORM)?;
    let (low, high) = (end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?);
    if low < high { Ok(Band { low, high }) } else { Err("LOW must be below HIGH") }
}

fn size(text: &str) -> Result<usize, &'static str> {
    let unit = |(suffix, shift)| Some((text.strip_suffix(suffix)?, shift));
    let units = [('K', 10), ('M', 20), ('G', 30)];
    let (number, shift) = units.into_iter().find_map(unit).unwrap_or((text, 0));
    let bytes = number.parse::<NonZeroUsize>().ok().and_then(|n| n.get().checked_mul(1 << shift));
    bytes.ok_or("a size is a whole number of bytes above zero, or of K, M or G")
}

fn length(text: &str) -> Result<Length, &'static str> {
    match text.parse() {
        Ok(len @ 1..) => Ok(Length::Of(len)),
        _ if text == "-1" => Ok(Length::AsInput),
        _ => Err("a length is a positive whole number, or -1 for the input's"),
    }
}
