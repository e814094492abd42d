//! Chosen problems within the oracle's reach, grouped by the path that they send a backend down.
//!
//! On a GPU each is at least one kernel to compile, so directions, precisions, scalings and
//! placements are spread over the lists instead of being crossed. Batches are odd, so that they do
//! not fill their last group.

use crossfft_core::FftBackend;

use super::Cases;
use super::resized::{PADDED_INNER_AXIS, PADDED_OUTER_AXIS};
use crate::Tier;

pub(crate) const SMOKE: &[&str] = &[
    "fft:f32:37x[64]",
    "ifft:f64:5x[360]:scaled:inplace",
    "fft:f32:3x[1001]:ortho",
    "fft:f32:3x[1]",
    "fft:f64:7x[17]:destructive",
    "ifft:f32:5x[257]:scaled",
    "fft:f64:3x[167]",
    "fft:f32:[32768]",
    "ifft:f32:[9973]",
    "rfft:f32:9x[400]",
    "rfft:f64:5x[39]:ortho:inplace",
    "irfft:f64:5x[128]:scaled",
    "irfft:f32:7x[45]",
    "irfft:f32:3x[94]:inplace",
    "rfft:f32:[40000]",
    "fft:f32:3x[48]x21",
    "rfft:f32:[30]x11",
    "fft:f32:3x[12]x[20]:inplace",
    "ifft:f64:[6]x[5]x[8]:scaled",
    "rfft:f32:3x[10]x[18]",
    "irfft:f64:2x[6]x[7]:scaled",
    "fft:f32:[160]x[250]",
    "fft:f32:5x[20to48]",
    "rfft:f64:3x[3to8]x[9to12]:ortho",
    PADDED_INNER_AXIS,
    PADDED_OUTER_AXIS,
    "fft:f32:3/-70/95,4/0/-2:10/-3/9",
    "rfft:f32:9/5/17:32/1/1/1:windowed",
    "ifft:f32:3/15/15:15/1/1@i8+15@o8+15:ortho",
    "fft:f64:3x[24]:splitin:splitout",
    "conv:f32:5x[32]:scaled",
    "rconv:f64:3/20/25:36/1/1/1@i0+20@o3+25:scaled",
    "dct2:f32:5x[16]:ortho",
    "dct3:f64:[9]x4",
    "dst1:f32:3x[11]",
    "dct4:f32:3x[10]",
    "copy-ccc:f32:3/7/10,10/1/1@i6+7:",
    "copy-ccc:f64:77/1/1::splitin",
    "scale-ccc-add:f32:5/40/33,33/1/1:",
    "mulconj-ccc:f64:5/33/33,33/1/1/1::inplace",
    "abs-ccr:f32:301/1/1:",
    "mul-ccc:f32:33/1/1/1:4/33/0/33",
];

const ON_CHIP: &[&str] = &[
    "fft:f64:1031x[2]",
    "ifft:f32:517x[3]",
    "fft:f32:259x[8]:inplace",
    "ifft:f64:131x[13]",
    "fft:f32:67x[256]",
    "fft:f32:19x[1024]",
    "ifft:f64:7x[1024]:scaled",
    "fft:f32:11x[1000]",
    "fft:f64:3x[2187]:inplace",
    "ifft:f32:5x[2310]:ortho",
    "fft:f64:3x[3000]",
    "fft:f32:3x[4096]",
    "fft:f64:3x[8192]",
    "fft:f32:3x[10000]",
    "ifft:f32:3x[16384]:scaled:inplace",
    "fft:f64:3x[16384]",
];

const LONG: &[&str] = &[
    "fft:f32:3x[20000]",
    "ifft:f32:3x[32768]:scaled:inplace",
    "fft:f32:3x[44100]",
    "ifft:f64:2x[48000]:ortho",
    "fft:f64:2x[65536]:destructive",
    "fft:f32:[177147]",
    "ifft:f32:[262144]:inplace",
    "fft:f32:2x[30000to65536]",
];

const PRIMES: &[&str] = &[
    "fft:f32:133x[31]",
    "fft:f32:35x[127]",
    "ifft:f64:9x[257]:inplace",
    "fft:f32:7x[1009]",
    "fft:f64:5x[1717]",
    "ifft:f32:5x[2038]:scaled",
    "fft:f32:3x[4099]",
    "ifft:f64:3x[7919]:ortho",
    "fft:f32:2x[65537]",
    "ifft:f32:[100003]:scaled:inplace",
    "fft:f64:[69632]",
    "fft:f32:[129152]",
    // Where Rader's algorithm loses accuracy on data with a mean.
    "fft:f64:2x[701]",
    "fft:f64:[7681]",
    "fft:f64:[12289]",
    "fft:f64:[65537]",
];

const REAL: &[&str] = &[
    "rfft:f32:5x[1]",
    "irfft:f64:131x[2]",
    "rfft:f64:67x[3]",
    "rfft:f32:13x[1024]:inplace",
    "irfft:f32:3x[4096]:scaled",
    "irfft:f32:3x[16384]:destructive",
    "rfft:f64:3x[16384]",
    "irfft:f64:5x[1001]:ortho:inplace",
    "irfft:f32:5x[1009]",
    "rfft:f64:3x[2018]",
    "rfft:f32:3x[8738]",
    "irfft:f32:2x[8738]",
    "rfft:f32:3x[65536]",
    "irfft:f64:2x[44100]:scaled",
    "rfft:f64:2x[48000]:inplace",
    "rfft:f32:3x[59049]",
    "irfft:f32:2x[50625]:inplace",
    "rfft:f64:2x[20011]",
    "irfft:f32:2x[40022]:scaled",
    "irfft:f64:[30011]",
    // Where two rows are often packed into one.
    "rfft:f32:64x[39]",
    "rfft:f32:64x[1001]",
    "rfft:f64:64x[1009]",
    "irfft:f32:64x[39]",
];

const AXES: &[&str] = &[
    "fft:f32:3x[7]x1000",
    "ifft:f64:2x[256]x37:scaled:inplace",
    "fft:f32:[1024]x19",
    "fft:f32:[4096]x9",
    "fft:f64:[30000]x3",
    "ifft:f32:[127]x33",
    "fft:f32:[4099]x5",
    "rfft:f64:2x[1000]x13",
    "irfft:f32:[225]x17:scaled",
    "irfft:f32:[32768]x3",
    "fft:f32:[12]x5x[18]x3",
    "fft:f32:9x[32]x[32]",
    "ifft:f32:3x[128]x[128]:scaled",
    "fft:f64:2x[256]x[256]:inplace",
    "fft:f64:3x[19]x[46]",
    "fft:f32:5x[16]x[16]x[16]",
    "ifft:f32:3x[32]x[32]x[32]:ortho:inplace",
    "fft:f32:[25]x[25]x[25]",
    "fft:f32:[26]x[109]x[14]",
    "fft:f64:[3]x[4]x[5]x[6]x[7]",
    "rfft:f32:5x[64]x[64]",
    "irfft:f32:3x[64]x[64]:scaled",
    "rfft:f64:[270]x[480]:inplace",
    "irfft:f32:[135]x[241]:scaled",
    "rfft:f32:[35]x[35]x[35]",
    "irfft:f64:[48]x[40]x[36]:destructive",
    "irfft:f32:2x[9]x[10]x[12]:inplace",
    "irfft:f64:3x[5]x[1]",
];

const LAYOUTS: &[&str] = &[
    "fft:f32:0x[16]",
    "rfft:f64:150/51/11:20/1/1",
    "rfft:f32:7/51/40:20/1/3",
    "irfft:f32:7/-11/21:20/-1/-1",
    "fft:f64:5/0/100:100/1/1",
    "fft:f32:5/1/64:64/0/1",
    "fft:f32:33/1/512:512/33/1",
    "ifft:f32:3/-1100/-1100:500/2/2:inplace",
    "fft:f64:2/900/31,3/250/-70,2/7/300:30/8/1",
    "fft:f32::40/1/50,50/40/1",
    "rfft:f32::6/1/1,10/6/6",
    "fft:f32::20000/-2/3",
    "rfft:f32:3x[2047to4094]",
    "rfft:f32:3x[3072to6144]",
    "rfft:f64:2x[5632to11264]",
    "rfft:f32:2x[6144to12288]",
    "irfft:f32:3x[20to100]:scaled",
    "ifft:f64:[50to128]x[70to100]:scaled",
    "fft:f32:3x[100to1009]",
];

const FUSED: &[&str] = &[
    "fft:f32:5x[1024]:splitin:splitout:inplace",
    "ifft:f32:[40000]:splitin:splitout:scaled",
    "rfft:f64:3x[12]x[50]:splitout",
    "irfft:f32:3x[127]:splitin",
    "rfft:f32:2/4000/4623,23/160/201:400/1/1/1:windowed",
    "fft:f64:2x[14]x[9]:windowed",
    "ifft:f32::96/80/80@i48+96@o48+96,80/1/1@i40+80@o40+80:ortho",
    "fft:f64:3/101/30:101/1/1@o86+30",
    "fft:f32::50000/1/1@i25000+50000@o49000+2000",
    "rfft:f32:3/256/40:256/1/1@i200+256@o0+40",
    "irfft:f64:3/33/20:64/1/1@o50+20:scaled",
];

const CONVOLUTIONS: &[&str] = &[
    "conv:f64:3x[449]:scaled",
    "conv:f32:7x[1024]:scaled:inplace",
    "conv:f32:3/4096/4096/4096:4096/1/1/1:scaled",
    "conv:f32:[65536]:scaled",
    "conv:f32:2x[105]x[105]:scaled",
    "conv:f64:[30]x7",
    "rconv:f32:5x[449]:scaled",
    "rconv:f32:5x[600to1024]:scaled",
    "rconv:f64:[48000]:scaled",
    "rconv:f32:2x[105]x[105]:scaled",
    "rconv:f32:[100to256]x[200to256]:scaled",
];

const TRIGONOMETRIC: &[&str] = &[
    "dct1:f64:5x[2]",
    "dct1:f32:3x[129]:ortho",
    "dct2:f32:7x[1024]",
    "dct2:f64:2x[8]x[15]:ortho:inplace",
    "dct2:f32:[30000]",
    "dct3:f32:3x[1009]:scaled",
    "dct3:f32:3x[1]:ortho",
    "dct4:f64:3x[75]:ortho",
    "dst1:f64:[20]x5:scaled",
    "dst2:f32:3x[50to101]:ortho",
    "dst3:f64:3x[64]:ortho",
    "dst4:f32:[6]x[14]",
    "dst4:f64:273x[4]x[1]x[1]:ortho:inplace",
    "dct2:f64:99x[1]x[1]x[1]x[1]x[1]x[1]x[1]x[2]:ortho",
    "dct4:f64:99x[1]x[1]x[1]x[1]x[1]x[1]x[1]x[2]",
    "dst4:f64:99x[1]x[1]x[1]x[1]x[1]x[1]x[1]x[1]:scaled:inplace",
];

const POINTWISE: &[&str] = &[
    "fill-ccc:f32:5/0/-40,33/0/1:",
    "fill-rrr:f64:1001/0/2:",
    "copy-rrr:f32:70/1/90,90/70/1:",
    "copy-ccc:f32:100003/1/1::splitout",
    "copy-rrc:f64:9/8/8@i5+9,8/1/1@i4+8:",
    "copy-ccr:f32:40/1/1@o30+20:",
    "scale-rrr:f64:4099/1/1::inplace",
    "conj-ccc:f32:513/-1/1:",
    "mul-crc:f32:7/129/129,129/1/1/1:",
    "mul-rrr-add:f64:50/1/1/1:3/50/0/0",
    "power-ccr:f64:3/70/65,65/1/1:",
    "abs-rrr:f32:100/1/1:",
    "sign-ccc:f32:301/1/1:",
    "sign-ccc:f64:3/70/65,65/1/1:",
    "sign-rrr:f32:100/1/1:",
    "copy-ccc:f32:37/1/4290,66/2405/65,65/37/1:",
    "copy-rrr:f64:3/1/2880,4/3/720,5/12/144@i2+5,2/60/72,6/120/12@i1+4,3/720/4,4/2160/1:",
    "mul-ccc:f32:2/6/360/0,3/-2/120/5,4/12/30/0,5/48/6/1@o3+5,2/1/3/0,3/240/1/15:7/720/0/45",
    "mul-ccc:f32:3000/3/3,3/1/1/1:",
    "mulconj-rcc:f64:5/2500/2500,2500/1/1/1::splitout",
    "scale-ccc:f32:5000/3/2,2/1/1::splitin",
];

pub(super) fn add<B: FftBackend>(cases: &mut Cases<B>) {
    for (group, list) in [
        ("primes", PRIMES),
        ("long", LONG),
        ("real", REAL),
        ("axes", AXES),
        ("convolution", CONVOLUTIONS),
        ("fused", FUSED),
        ("on-chip", ON_CHIP),
        ("layout", LAYOUTS),
        ("trigonometric", TRIGONOMETRIC),
        ("pointwise", POINTWISE),
    ] {
        cases.problems(group, Tier::Standard, list);
    }
    cases.problems("smoke", Tier::Smoke, SMOKE);

    let tier = cases.sweep_tier();
    for kind in ["fft", "ifft", "rfft", "irfft"] {
        for (precision, first) in ["f32", "f64"].into_iter().flat_map(|p| [(p, 1), (p, 257)]) {
            // One line, then rows and columns that fill some vector registers but not the last.
            let problem = |n: usize| match n % 3 {
                0 => [format!("[{n}]"), format!("[{n}]x3")],
                1 => [format!("[{n}]"), format!("3x[{n}]")],
                _ => [format!("[{n}]"), format!("{}x[{n}]", 2 + 1024 / (n + 32))],
            };
            let shapes = (first..first + 256).flat_map(problem);
            let texts = shapes.map(|shape| format!("{kind}:{precision}:{shape}")).collect();
            cases.sweep(format!("lengths/{kind}:{precision}:{first}-{}", first + 255), tier, texts);
        }
    }
    for kind in ["dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"] {
        let problem = |n: usize| {
            let (precision, norm) = (["f32", "f64"][n / 2 % 2], ["", ":ortho", ":scaled"][n % 3]);
            format!("{kind}:{precision}:3x[{n}]{norm}")
        };
        let first = if kind == "dct1" { 2 } else { 1 };
        cases.sweep(
            format!("lengths/{kind}:{first}-96"),
            tier,
            (first..=96).map(problem).collect(),
        );
    }
}
