// Sounds to give the page, and their spectrograms by the definition.

export const RATE = 48_000;

/**
 * @param {number} length
 * @param {(time: number) => number} wave
 * @returns {Float32Array}
 */
export function sample(length, wave) {
  return Float32Array.from({ length }, (_, at) => wave(at / RATE));
}

/**
 * Noise that is the same on every run, from Park and Miller's generator.
 * @param {number} length
 * @returns {Float32Array}
 */
export function noise(length) {
  const MODULUS = 2 ** 31 - 1;
  let state = 1;
  return sample(length, () => (state = (state * 48_271) % MODULUS) / MODULUS - 0.5);
}

/**
 * A WAV file of 32-bit floats.
 * @param {...Float32Array} channels
 * @returns {Buffer}
 */
export function wav(...channels) {
  const count = channels.length;
  const samples = Float32Array.from(
    { length: count * channels[0].length },
    (_, at) => channels[at % count][Math.floor(at / count)],
  );
  /** @param {number[]} numbers */
  const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
  const format = words(16, 3 | (count << 16), RATE, 4 * count * RATE, (4 * count) | (32 << 16));
  const size = samples.byteLength;
  const parts = ["RIFF", words(36 + size), "WAVEfmt ", format, "data", words(size)];
  return Buffer.concat([...parts.map((part) => Buffer.from(part)), Buffer.from(samples.buffer)]);
}

/**
 * The amplitude that a bin stands for, in the frame under a Hann window that is centred on a sample.
 * @param {Float32Array} sound
 * @param {number} centre
 * @param {number} frame
 * @param {number} bin
 * @returns {number}
 */
export function amplitude(sound, centre, frame, bin) {
  let [re, im] = [0, 0];
  for (let at = 0; at < frame; at++) {
    const weight = Math.sin((Math.PI * at) / frame) ** 2;
    const value = weight * (sound[centre - Math.floor(frame / 2) + at] ?? 0);
    const angle = (2 * Math.PI * ((at * bin) % frame)) / frame;
    re += value * Math.cos(angle);
    im -= value * Math.sin(angle);
  }
  return (4 * Math.hypot(re, im)) / frame;
}
