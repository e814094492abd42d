// The page as its server gives it, in headless Chromium with WebGPU and without.
//
// CHROMIUM names the browser, if that is not `chromium` on the path. SCREENSHOTS names a folder for
// pictures of the page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";

import { chromium } from "playwright-core";

import { compareWithCpu } from "./kinds.js";
import { RATE, amplitude, noise, sample, wav } from "./sounds.js";

/** @typedef {import("playwright-core").Page} Page */

/** SwiftShader gives WebGPU on a machine with no GPU. */
const PATHS = [
  {
    name: "WebGPU",
    says: /^Running on WebGPU\.$/,
    flags: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
  },
  { name: "CPU", says: /^Running on the CPU: ./, flags: ["--disable-gpu"] },
];

const SERVE = "run --locked -qp crossfft-web-server -- --profile dev --features cross-check --port 0";
const server = spawn("cargo", SERVE.split(" "), { stdio: ["ignore", "pipe", "inherit"] });
after(() => server.kill());
const { value: greeting } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(greeting)?.[0] ?? assert.fail("no server");
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

/**
 * Picks a file, and waits for what the page says of it.
 * @param {Page} page
 * @param {string} name
 * @param {Buffer} buffer
 * @returns {Promise<string>}
 */
async function pick(page, name, buffer) {
  await page.getByLabel("Sound").setInputFiles({ name, mimeType: "audio/wav", buffer });
  const status = page.getByRole("status").filter({ hasText: `${name}: ` });
  return status.innerText();
}

/**
 * Points at the brightest pixel of a column of the chart, and reads the text below it.
 * @param {Page} page
 * @param {number} share How far across the canvas the column is.
 * @returns {Promise<number[]>} The time, the frequency and the level.
 */
async function readBrightest(page, share) {
  const position = await page.locator("canvas").evaluate((canvas, share) => {
    const { width, height } = /** @type {HTMLCanvasElement} */ (canvas);
    const context = /** @type {HTMLCanvasElement} */ (canvas).getContext("2d");
    const x = Math.round(share * width);
    const greens = context?.getImageData(x, 0, 1, height).data.filter((_, at) => at % 4 === 1);
    return { x, y: greens?.indexOf(Math.max(...greens)) ?? -1 };
  }, share);
  await page.locator("canvas").hover({ position });
  const text = await page.locator("figcaption").innerText();
  return /^(\S+) s, (\S+) Hz: (\S+) dB$/.exec(text)?.slice(1).map(Number) ?? assert.fail(text);
}

/**
 * Calls the module that the page has loaded.
 * @param {Page} page
 * @param {Float32Array} sound
 * @param {number} frame
 * @param {number} maxColumns
 */
function spectrogram(page, sound, frame, maxColumns) {
  return page.evaluate(
    async ({ url, sound, frame, maxColumns }) => {
      /** @type {typeof import("../page/built/crossfft_web.js")} */
      const { Analyser } = await import(url);
      const analyser = await Analyser.open();
      const { columns, bins, stride, levels } = await analyser.spectrogram(sound, frame, maxColumns);
      return { columns, bins, stride, levels, isOnCpu: analyser.whyNotWebGpu !== undefined };
    },
    { url: `${address}built/crossfft_web.js`, sound, frame, maxColumns },
  );
}

/**
 * @param {number} actual
 * @param {number} expected
 * @param {number} tolerance
 */
function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

for (const { name, says, flags } of PATHS) {
  describe(`on ${name}`, () => {
    /** @type {Page} */
    let page;
    /** @type {string[]} */
    const complaints = [];

    before(async () => {
      const browser = await chromium.launch({ executablePath, args: flags });
      page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
      page.setDefaultTimeout(120_000);
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
      await page.goto(address);
    });
    after(() => page.context().browser()?.close());

    test("the page says where it runs", async () => {
      assert.match(await page.getByText("Running on").innerText(), says);
    });

    test("a tone is drawn at its time, frequency and level", async () => {
      // Both are on a bin. The mean of the channels has the first at half scale.
      /** @param {number} time */
      const tune = (time) => Math.sin(2 * Math.PI * (time < 1 ? 3000 : 15_000) * time);
      const left = sample(2 * RATE, (time) => (time < 1 ? 1 : 0.2) * tune(time));
      const status = await pick(page, "tones.wav", wav(left, new Float32Array(left.length)));
      assert.match(status, /^tones.wav: 2.00 s of sound/);

      const [early, late] = [await readBrightest(page, 0.3), await readBrightest(page, 0.7)];
      assert.deepEqual([early.slice(1), late.slice(1)], [[3000, -6], [15_000, -20]]);
      near(early[0], 0.6, 0.05);
      near(late[0], 1.45, 0.05);
      if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
      }
    });

    // Powers of two, a smooth length, and primes for Rader's and Bluestein's algorithms. The last
    // does not fit in a group's memory, and the long sound goes through in two pieces.
    for (const [frame, length, maxColumns] of [
      [16, 100, 1000],
      [400, 5000, 7],
      [257, 10, 1000],
      [1019, 5000, 1000],
      [1024, 1_100_000, 1000],
      [16_384, 20_000, 1000],
    ]) {
      test(`frames of ${frame} in ${length} samples are the definition's`, async () => {
        const sound = noise(length);
        const result = await spectrogram(page, sound, frame, maxColumns);
        const { columns, bins, stride, levels } = result;
        const hop = Math.floor(frame / 4);
        assert.equal(result.isOnCpu, name === "CPU");
        assert.deepEqual([bins, levels.length], [Math.floor(frame / 2) + 1, columns * bins]);
        assert.ok(columns <= maxColumns && columns === Math.floor(length / stride) + 1);

        // Every level, or 500 that are spread over all the columns and bins.
        const count = Math.min(levels.length, 500);
        for (let number = 0; number < count; number++) {
          const index = Math.round((number * (levels.length - 1)) / (count - 1));
          const start = Math.floor(index / bins) * stride;
          const amplitudes = Array.from({ length: stride / hop }, (_, at) =>
            amplitude(sound, start + at * hop, frame, index % bins),
          );
          near(10 ** (levels[index] / 20), Math.max(...amplitudes), 1e-5 / Math.sqrt(frame));
        }
      });
    }

    if (name === "WebGPU") compareWithCpu(() => page, `${address}built/crossfft_web.js`);

    test("a file's name stays text", async () => {
      const hostile = "<b onclick=x>bold&amp;.wav";
      assert.ok((await pick(page, hostile, wav(noise(1000)))).startsWith(hostile));
      assert.ok((await pick(page, `${hostile}2`, Buffer.from("no"))).startsWith(hostile));
      assert.equal(await page.locator("b").count(), 0);
    });

    test("a file that is no sound gets a message, and the next one works", async () => {
      assert.match(await pick(page, "notes.txt", Buffer.from("words")), /cannot decode it/);
      assert.ok(await page.locator("canvas").isHidden());
      assert.match(await pick(page, "silence.wav", wav(new Float32Array(RATE))), /1.00 s/);
      assert.equal((await readBrightest(page, 0.5))[2], -200);
    });

    test("nothing was logged as an error", () => assert.deepEqual(complaints, []));
  });
}

test("the server gives the page's files alone", async () => {
  const outside = new URL("../eslint.config.js", import.meta.url).pathname;
  for (const path of ["/missing.js", "/built/", "/../eslint.config.js", `/${outside}`]) {
    const [response] = await once(get(address, { path }), "response");
    assert.equal(response.resume().statusCode, 404, path);
  }
});
