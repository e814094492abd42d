//! Pictures put each peak where their axes say that it is.

use crate::samples::{doubles, hum, tone};
use crate::sandbox::Sandbox;

/// The pixels inside a picture's axes, left of any colour bar.
struct Plot(Vec<([f64; 2], [u8; 3])>);

impl Plot {
    fn of(file: Vec<u8>, line: &str) -> Self {
        Self::panel(file, line, 0, 1)
    }

    /// One of `count` that lie side by side.
    fn panel(file: Vec<u8>, line: &str, number: usize, count: usize) -> Self {
        const COLOUR_BAR: usize = 130;
        let sandbox = Sandbox::with("in", file);
        sandbox.succeeds(&format!("{line} -o out.png"));
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(sandbox.read("out.png"))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let whole = reader.next_frame(&mut bytes).unwrap().width as usize;
        let width = if count == 1 { whole } else { (whole - COLOUR_BAR) / count };
        let rows = bytes.as_chunks::<3>().0.chunks(whole);
        let rows: Vec<_> = rows.map(|row| &row[number * width..][..width]).collect();
        // The horizontal axis is the longest black line, and the vertical one rises from its start.
        let black = |row: &[[u8; 3]]| row.iter().filter(|&&pixel| pixel == [0; 3]).count();
        let bottom = (0..rows.len()).max_by_key(|&y| black(rows[y])).unwrap();
        let run = |step: isize| {
            (0..)
                .take_while(|&n| rows[bottom][(width / 2).wrapping_add_signed(n * step)] == [0; 3])
                .count()
        };
        let right = width / 2 + run(1);
        let left = (0..width / 2)
            .max_by_key(|&x| rows.iter().filter(|row| row[x] == [0; 3]).count())
            .unwrap()
            + 1;
        let top = rows.iter().position(|row| row[left - 1] == [0; 3]).unwrap();
        let place = |x, y| {
            [(x - left) as f64 / (right - left) as f64, (y - top) as f64 / (bottom - top) as f64]
        };
        Self(
            (top..bottom)
                .flat_map(|y| (left..right).map(move |x| (x, y)))
                .map(|(x, y)| (place(x, y), rows[y][x]))
                .collect(),
        )
    }

    /// The mean place, from the top left, of the pixels that have the top colour of the scale.
    fn brightest(&self, keep: impl Fn([f64; 2]) -> bool) -> [f64; 2] {
        let yellow =
            |&&(at, [r, g, b]): &&([f64; 2], [u8; 3])| keep(at) && r > 240 && g > 220 && b < 60;
        let places: Vec<_> = self.0.iter().filter(yellow).map(|pixel| pixel.0).collect();
        [0, 1].map(|axis| places.iter().map(|at| at[axis]).sum::<f64>() / places.len() as f64)
    }

    /// How far across the highest point of the line is.
    fn summit(&self) -> f64 {
        self.0.iter().find(|(_, [r, _, b])| b.saturating_sub(*r) > 100).unwrap().0[0]
    }
}

#[track_caller]
fn near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 0.01, "{actual} is not {expected}");
}

#[test]
fn a_tone_is_a_peak_at_its_frequency() {
    near(Plot::of(tone(1000.0), "rfft in").summit(), 0.25);
    near((Plot::of(tone(1000.0), "fft in").summit() - 0.5).abs(), 0.125);
}

#[test]
fn a_tone_is_a_ridge_in_a_spectrogram_with_frequency_upward() {
    let [across, down] = Plot::of(tone(1000.0), "stft in --n-fft 256 --hop 64").brightest(|_| true);
    near(across, 0.5);
    near(down, 0.75);
}

#[test]
fn a_plane_wave_is_two_spots_about_the_centre_of_a_whole_or_a_half_spectrum() {
    let wave =
        |at: i32| (std::f64::consts::TAU * f64::from(at / 25 * 5 + at % 25 * 10) / 25.0).cos();
    let file = doubles("(25, 25)", &(0..625).map(wave).collect::<Vec<_>>());
    for line in ["fft in", "rfft in", "rfft in --axes 1,0"] {
        let plot = Plot::of(file.clone(), line);
        let spots = [plot.brightest(|at| at[0] < 0.5), plot.brightest(|at| at[0] > 0.5)];
        spots
            .as_flattened()
            .iter()
            .zip([0.1, 0.3, 0.9, 0.7])
            .for_each(|(&at, expected)| near(at, expected));
    }
}

#[test]
fn a_band_fills_the_axis_and_a_logarithmic_one_spaces_the_octaves_evenly() {
    // The axis reaches half a bin past each end.
    near(Plot::of(hum(), "rfft in --band 40:70").summit(), 10.25 / 30.5);
    let share = |low: f64, high: f64| (50.0 / low).ln() / (high / low).ln();
    near(Plot::of(hum(), "rfft in --log-frequency").summit(), share(9.75, 24e3));
    near(Plot::of(hum(), "rfft in --log-frequency --band 0:").summit(), share(0.25, 24e3));
    near(Plot::of(hum(), "fft in --log-frequency --band 20:2000").summit(), share(19.75, 2e3));
    let line = "stft in --log-frequency --band 20:200 --n-fft 24000 --hop 6000 --no-center";
    near(1.0 - Plot::of(hum(), line).brightest(|_| true)[1], share(19.0, 201.0));
}

#[test]
fn a_volume_is_its_three_central_slices() {
    // The planes through the centre, (5, 5, 5), each hold one of these and no other.
    let mut volume = vec![0.0; 1000];
    for [a, b, c] in [[5, 1, 2], [3, 5, 8], [7, 4, 5]] {
        volume[100 * a + 10 * b + c] = 1.0;
    }
    volume[0] = 100.0;
    let file = doubles("(10, 10, 10)", &volume);
    let sandbox = Sandbox::with("in", file);
    sandbox.succeeds("dct in -o terms.npy");
    for (number, [down, across]) in [[1.5, 2.5], [3.5, 8.5], [7.5, 4.5]].into_iter().enumerate() {
        let spot = Plot::panel(sandbox.read("terms.npy"), "idct in", number, 3).brightest(|_| true);
        near(spot[0], across / 10.0);
        near(spot[1], down / 10.0);
    }
}

#[test]
fn the_slices_of_a_volumes_spectrum_pass_through_zero() {
    let wave = |at: i32| (std::f64::consts::TAU * f64::from(at / 25 + at % 5 * 2) / 5.0).cos();
    let file = doubles("(5, 5, 5)", &(0..125).map(wave).collect::<Vec<_>>());
    for line in ["fft in", "rfft in", "rfft in --axes 2,1,0"] {
        let plot = Plot::panel(file.clone(), line, 1, 3);
        let spots = [plot.brightest(|at| at[0] < 0.5), plot.brightest(|at| at[0] > 0.5)];
        for (&at, expected) in spots.as_flattened().iter().zip([0.1, 0.3, 0.9, 0.7]) {
            near(at, expected);
        }
    }
}

#[test]
fn flat_tiny_and_unbounded_data_is_drawn() {
    for value in [0.0, 1.0, 1e-320, f64::MAX, f64::INFINITY, f64::NAN] {
        for (shape, len) in [("(1,)", 1), ("(3,)", 3), ("(2, 2)", 4)] {
            let sandbox = Sandbox::with("in", doubles(shape, &vec![value; len]));
            for command in ["fft", "idct"] {
                sandbox.succeeds(&format!("{command} in -o out.png"));
                assert!(sandbox.read("out.png").starts_with(b"\x89PNG"));
            }
        }
    }
}
