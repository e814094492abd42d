// A spectrogram on a canvas, with its axes and its scale of colour.

/**
 * @typedef {object} Spectrogram
 * @property {number} columns
 * @property {number} bins
 * @property {Float32Array} levels In dB, one column after another.
 * @property {number} seconds From one column to the next.
 * @property {number} hertz From one bin to the next.
 *
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 */

/** How far below the peak the colours reach, in dB. */
const DEPTH = 100;
/** Nine even steps along the viridis scale of colour. */
const COLOURS = [
  [68, 1, 84],
  [71, 45, 123],
  [59, 82, 139],
  [44, 114, 142],
  [33, 145, 140],
  [40, 174, 128],
  [94, 201, 98],
  [173, 220, 48],
  [253, 231, 37],
];

// In CSS pixels.
const MARGIN = { left: 44, top: 28, right: 64, bottom: 44 };
const BAR = { gap: 12, width: 12 };
const TICK = { length: 4, labelOffset: 7, spacing: 48 };

export class Chart {
  /** @type {Spectrogram | undefined} */
  #data;
  #canvas;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  /** @param {Spectrogram} data */
  show(data) {
    this.#data = data;
    this.#draw();
  }

  /**
   * What is shown at a point of the canvas, if anything is.
   * @param {number} x
   * @param {number} y
   * @returns {{ time: number, frequency: number, level: number } | undefined}
   */
  cellAt(x, y) {
    const [data, plot] = [this.#data, this.#plot()];
    const [across, down] = [Math.floor(x - plot.left), Math.floor(y - plot.top)];
    if (!data || across < 0 || across >= plot.width || down < 0 || down >= plot.height) return;
    const index = strongest(data, across, down, plot.width, plot.height);
    const [column, bin] = [Math.floor(index / data.bins), index % data.bins];
    return { time: column * data.seconds, frequency: bin * data.hertz, level: data.levels[index] };
  }

  /** @returns {Box} */
  #plot() {
    const width = this.#canvas.clientWidth - MARGIN.left - MARGIN.right;
    const height = this.#canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    return { left: MARGIN.left, top: MARGIN.top, width, height };
  }

  #draw() {
    const [canvas, data, plot] = [this.#canvas, this.#data, this.#plot()];
    const context = canvas.getContext("2d");
    if (!context || !data || plot.width <= 0 || plot.height <= 0) return;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "13px system-ui, sans-serif";
    context.fillStyle = getComputedStyle(canvas).color;

    // Silence is drawn at the bottom of the scale, and not as a peak.
    const peak = data.levels.reduce((most, level) => (level > most ? level : most), -DEPTH);
    const floor = peak - DEPTH;
    paint(context, plot, (x, y, width, height) => {
      return (data.levels[strongest(data, x, y, width, height)] - floor) / DEPTH;
    });
    const bar = { ...plot, left: plot.left + plot.width + BAR.gap, width: BAR.width };
    paint(context, bar, (_x, y, _width, height) => 1 - y / height);

    const kilohertz = data.hertz / 1000;
    drawTimeAxis(context, plot, data.columns * data.seconds);
    drawUprightAxis(context, plot, "left", "kHz", -kilohertz / 2, (data.bins - 0.5) * kilohertz);
    drawUprightAxis(context, bar, "right", "dB", floor, peak);
  }
}

/**
 * The index of the highest level under a pixel of a plot, so that no narrow peak is lost.
 * @param {Spectrogram} data
 * @param {number} x
 * @param {number} y From the top.
 * @param {number} width
 * @param {number} height
 * @returns {number}
 */
function strongest({ columns, bins, levels }, x, y, width, height) {
  const firstColumn = Math.floor((x * columns) / width);
  const endColumn = Math.max(Math.floor(((x + 1) * columns) / width), firstColumn + 1);
  const firstBin = Math.floor(((height - 1 - y) * bins) / height);
  const endBin = Math.max(Math.floor(((height - y) * bins) / height), firstBin + 1);
  let best = firstColumn * bins + firstBin;
  for (let column = firstColumn; column < endColumn; column++) {
    for (let index = column * bins + firstBin; index < column * bins + endBin; index++) {
      if (levels[index] > levels[best]) best = index;
    }
  }
  return best;
}

/**
 * Colours each of the screen's pixels in a box by its share of the scale. NaN is left blank.
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {(x: number, y: number, width: number, height: number) => number} shareAt
 */
function paint(context, box, shareAt) {
  const [left, top, width, height] = [box.left, box.top, box.width, box.height].map((length) =>
    Math.max(Math.round(length * devicePixelRatio), 1),
  );
  const image = context.createImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const share = shareAt(pixel % width, Math.floor(pixel / width), width, height);
    if (Number.isNaN(share)) continue;
    const place = Math.min(Math.max(share, 0), 1) * (COLOURS.length - 1);
    const step = Math.min(Math.floor(place), COLOURS.length - 2);
    for (let part = 0; part < 3; part++) {
      const [below, above] = [COLOURS[step][part], COLOURS[step + 1][part]];
      image.data[4 * pixel + part] = below + (above - below) * (place - step);
    }
    image.data[4 * pixel + 3] = 255;
  }
  context.putImageData(image, left, top);
}

/**
 * At most about `count` round numbers from `low` to `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {number[]}
 */
function ticks(low, high, count) {
  const least = (high - low) / Math.max(count, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((digit) => digit * decade >= least) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(6)));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {number} seconds
 */
function drawTimeAxis(context, box, seconds) {
  const bottom = box.top + box.height;
  context.textAlign = "center";
  context.textBaseline = "top";
  for (const time of ticks(0, seconds, box.width / TICK.spacing)) {
    const x = Math.round(box.left + (box.width * time) / seconds);
    context.fillRect(x, bottom, 1, TICK.length);
    context.fillText(String(time), x, bottom + TICK.labelOffset);
  }
  context.fillText("Time (s)", box.left + box.width / 2, bottom + MARGIN.bottom / 2 + TICK.length);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Box} box
 * @param {"left" | "right"} side
 * @param {string} unit
 * @param {number} low
 * @param {number} high
 */
function drawUprightAxis(context, box, side, unit, low, high) {
  const [edge, outward] = side === "left" ? [box.left, -1] : [box.left + box.width, 1];
  const labelX = edge + outward * TICK.labelOffset;
  context.textAlign = side === "left" ? "right" : "left";
  context.textBaseline = "middle";
  for (const value of ticks(low, high, (1.5 * box.height) / TICK.spacing)) {
    const y = Math.round(box.top + (box.height * (high - value)) / (high - low));
    context.fillRect(edge, y, outward * TICK.length, 1);
    context.fillText(String(value), labelX, y);
  }
  context.fillText(unit, labelX, box.top - MARGIN.top + TICK.labelOffset);
}
