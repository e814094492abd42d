// The page's controls: a file and two options in, a chart and a line of text out.

import loadModule, { Analyser } from "./built/crossfft_web.js";
import { Chart } from "./chart.js";

/** About one for each pixel of the widest chart. */
const MAX_COLUMNS = 1000;
const HINT = "Point at the chart to read it. A tone at full scale is 0 dB.";

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const controls = element("controls", HTMLFormElement);
const fileInput = element("file", HTMLInputElement);
const frameInput = element("frame", HTMLInputElement);
const rateInput = element("rate", HTMLSelectElement);
const deviceLine = element("device", HTMLElement);
const statusLine = element("status", HTMLElement);
const figure = element("figure", HTMLElement);
const readout = element("readout", HTMLElement);
const canvas = element("chart", HTMLCanvasElement);
const chart = new Chart(canvas);

/** @returns {Promise<Analyser>} */
async function openAnalyser() {
  await loadModule();
  const analyser = await Analyser.open();
  deviceLine.textContent =
    analyser.whyNotWebGpu === undefined
      ? "Running on WebGPU."
      : `Running on the CPU: ${analyser.whyNotWebGpu}.`;
  return analyser;
}

/**
 * The mean of a sound's channels, as the browser decodes it and brings it to a rate.
 * @param {File} file
 * @param {number} rate
 * @returns {Promise<Float32Array>}
 */
async function decode(file, rate) {
  const context = new OfflineAudioContext({ length: 1, sampleRate: rate });
  const sound = await context.decodeAudioData(await file.arrayBuffer()).catch(() => {
    throw new Error("this browser cannot decode it as a sound; most read WAV, FLAC, MP3 and Ogg");
  });
  const mean = new Float32Array(sound.length);
  for (let channel = 0; channel < sound.numberOfChannels; channel++) {
    sound.getChannelData(channel).forEach((sample, at) => {
      mean[at] += sample / sound.numberOfChannels;
    });
  }
  return mean;
}

/**
 * @param {string} text It may hold a file's name, so it is never parsed as HTML.
 * @param {boolean} [isError]
 */
function report(text, isError = false) {
  statusLine.textContent = text;
  statusLine.classList.toggle("error", isError);
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

const opening = openAnalyser();
opening.catch((error) => {
  deviceLine.textContent = `crossfft did not load: ${messageOf(error)}`;
});

/** Counts the requests, so that a slow one cannot draw over a later one. */
let latest = 0;

async function update() {
  const file = fileInput.files?.[0];
  if (!controls.reportValidity() || !file) return;
  const [request, frame, rate] = [++latest, frameInput.valueAsNumber, Number(rateInput.value)];
  report(`Analysing ${file.name}…`);
  try {
    const [analyser, samples] = await Promise.all([opening, decode(file, rate)]);
    if (request !== latest) return;
    const start = performance.now();
    const result = await analyser.spectrogram(samples, frame, MAX_COLUMNS);
    const milliseconds = performance.now() - start;
    const { columns, bins, stride, levels } = result;
    result.free();
    if (request !== latest) return;
    figure.hidden = false;
    readout.textContent = HINT;
    chart.show({ columns, bins, levels, seconds: stride / rate, hertz: rate / frame });
    const length = `${(samples.length / rate).toFixed(2)} s`;
    const blanks = levels.some(Number.isNaN) ? " It is blank where a sample is NaN or infinite." : "";
    report(`${file.name}: ${length} of sound, analysed in ${milliseconds.toFixed(0)} ms.${blanks}`);
  } catch (error) {
    if (request !== latest) return;
    figure.hidden = true;
    report(`${file.name}: ${messageOf(error)}`, true);
  }
}

controls.addEventListener("change", update);
controls.addEventListener("submit", (event) => event.preventDefault());
canvas.addEventListener("pointermove", (event) => {
  const cell = chart.cellAt(event.offsetX, event.offsetY);
  readout.textContent = cell
    ? `${cell.time.toFixed(3)} s, ${cell.frequency.toFixed(1)} Hz: ${cell.level.toFixed(1)} dB`
    : HINT;
});
// A browser may have kept the file from before a reload.
update();
