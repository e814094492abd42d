//! The least encoders that give valid FLAC, Ogg, Vorbis and PNG files.

/// The samples in a frame of FLAC.
pub const FLAC_BLOCK: usize = 192;

/// A check of `width` bits, with the high bit first and no inversion.
fn crc(width: u32, polynomial: u64, bytes: &[u8]) -> u64 {
    let shift = |sum: u64, _| sum << 1 ^ ((sum >> (width - 1) & 1) * polynomial);
    let sum = bytes.iter().fold(0, |sum, &b| (0..8).fold(sum ^ u64::from(b) << (width - 8), shift));
    sum & ((1 << width) - 1)
}

/// A FLAC stream of 16 bits at 8 kHz, whose samples are stored as they are.
pub struct Flac {
    pub header: Vec<u8>,
    pub frames: Vec<Vec<u8>>,
}

impl Flac {
    /// Each channel is a whole number of blocks. A `claimed` length of 0 means an unknown one.
    pub fn new(channels: &[&[i16]], claimed: u64) -> Self {
        let others = channels.len() as u8 - 1;
        let fields = 8000 << 44 | u64::from(others) << 41 | 15 << 36 | claimed;
        let block = (FLAC_BLOCK as u16).to_be_bytes();
        let header =
            [&b"fLaC\x80\0\0\x22"[..], &block, &block, &[0; 6], &fields.to_be_bytes(), &[0; 16]];
        let frame = |number: usize| {
            let mut frame = vec![0xff, 0xf8, 0x14, others << 4 | 8, number as u8];
            frame.push(crc(8, 0x07, &frame) as u8);
            for channel in channels {
                const VERBATIM: u8 = 2;
                frame.push(VERBATIM);
                let samples = &channel[number * FLAC_BLOCK..][..FLAC_BLOCK];
                frame.extend(samples.iter().flat_map(|sample| sample.to_be_bytes()));
            }
            frame.extend((crc(16, 0x8005, &frame) as u16).to_be_bytes());
            frame
        };
        let frames = (0..channels[0].len() / FLAC_BLOCK).map(frame).collect();
        Self { header: header.concat(), frames }
    }

    pub fn file(&self) -> Vec<u8> {
        [self.header.clone(), self.frames.concat()].concat()
    }

    pub fn in_ogg(&self, serial: u32) -> Vec<u8> {
        let mut first = [b"\x7fFLAC\x01\0\0\x01", &self.header[..]].concat();
        // The stream's description is no longer its last block: an empty comment follows.
        first[13] = 0;
        let headers = [(first, 0), (b"\x84\0\0\x08\0\0\0\0\0\0\0\0".to_vec(), 0)];
        let frames = self.frames.iter().cloned().zip((1..).map(|count| count * FLAC_BLOCK as u64));
        ogg(serial, &headers.into_iter().chain(frames).collect::<Vec<_>>())
    }
}

/// A page for each packet, which comes with the count of samples that it completes.
pub fn ogg(serial: u32, packets: &[(Vec<u8>, u64)]) -> Vec<u8> {
    let page = |(number, (packet, samples)): (usize, &(Vec<u8>, u64))| {
        let flags = u8::from(number == 0) << 1 | u8::from(number + 1 == packets.len()) << 2;
        let lacing = [vec![255; packet.len() / 255], vec![(packet.len() % 255) as u8]].concat();
        let numbers = [serial, number as u32, 0].map(u32::to_le_bytes).concat();
        let (samples, count) = (samples.to_le_bytes(), [lacing.len() as u8]);
        let mut page =
            [&b"OggS\0"[..], &[flags], &samples, &numbers, &count, &lacing, packet].concat();
        let sum = crc(32, 0x04c1_1db7, &page) as u32;
        page[22..26].copy_from_slice(&sum.to_le_bytes());
        page
    };
    packets.iter().enumerate().flat_map(page).collect()
}

/// The samples in a block of [`vorbis`], of which half are new.
pub const VORBIS_BLOCK: usize = 64;

/// Ogg Vorbis of `len` samples at 8 kHz, timed from `start`. In each block one term of the MDCT is 1.
pub fn vorbis(term: usize, start: u64, len: u64) -> Vec<u8> {
    /// Fields of (value, bits), with the low bit first.
    fn pack(fields: &[(u32, usize)]) -> Vec<u8> {
        let bits: Vec<_> = (fields.iter())
            .flat_map(|&(value, bits)| (0..bits).map(move |bit| (value >> bit & 1) as u8))
            .collect();
        bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, bit| sum << 1 | bit)).collect()
    }
    let header =
        |kind: u8, fields: &[(u32, usize)]| ([&[kind], &b"vorbis"[..], &pack(fields)].concat(), 0);
    // Two codebooks, in which a bit stands for itself; a flat floor; a residue of one partition.
    let codebook = [(0x56_4342, 24), (1, 16), (2, 24), (0, 12)];
    let values = [(1, 4), (0, 32), (788 << 21 | 1, 32), (0, 5), (0b10, 2)];
    let codebooks = [codebook.as_slice(), &values].concat().repeat(2);
    let floor = [(0, 22), (0, 6), (1, 16), (0, 7), (5, 4)];
    let residue =
        [(0, 6), (1, 16), (0, 24), (32, 24), (31, 24), (1, 6), (0, 8), (0x11, 8), (0x0101, 16)];
    let mapping_and_mode = [(0, 26), (0, 24), (0, 7), (0, 32), (0, 8), (1, 1)];
    let mut packets = vec![
        header(1, &[(0, 32), (1, 8), (8000, 32), (0, 32), (0, 32), (0, 32), (0x66, 8), (1, 1)]),
        header(3, &[(0, 32), (0, 32), (1, 1)]),
        header(5, &[&[(1, 8)], &codebooks[..], &floor, &residue, &mapping_and_mode].concat()),
    ];
    let block = pack(&[(0b10, 2), (255, 8), (255, 8), (0, 1), (1 << term, 32)]);
    let hop = VORBIS_BLOCK as u64 / 2;
    packets
        .extend((0..=len.div_ceil(hop)).map(|count| (block.clone(), start + len.min(count * hop))));
    ogg(1, &packets)
}

/// A PNG file, with any `palette`.
pub fn png(
    [height, width]: [u32; 2],
    (colour, bits): (png::ColorType, u8),
    palette: &[u8],
    rows: &[u8],
) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_depth(png::BitDepth::from_u8(bits).unwrap());
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(rows).unwrap();
    writer.finish().unwrap();
    file
}
