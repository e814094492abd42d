// Kernels of every kind go through Chromium's compiler of WGSL, and give the CPU's results.
//
// CROSSFFT_PROBLEMS adds that many of the conformance suite's random problems, from CROSSFFT_SEED on.

import assert from "node:assert/strict";
import { test } from "node:test";

/** @typedef {typeof import("../page/built/crossfft_web.js")} Module */

const PROBLEMS = [
  "fft:f32:37x[64]",
  "ifft:f32:5x[360]:scaled:inplace",
  "fft:f32:3x[257]",
  "fft:f32:3x[167]:splitin:splitout",
  "irfft:f32:7x[45]",
  "rfft:f32:3x[10]x[18]",
  "ifft:f32:3/15/15:15/1/1@i8+15@o8+15:ortho",
  "rconv:f32:3/20/25:36/1/1/1@i0+20@o3+25:scaled",
  "dct2:f32:5x[16]:ortho",
  "dct3:f32:[9]x4",
  "dst1:f32:3x[11]",
  "mul-ccc:f32:33/1/1/1:4/33/0/33",
];

/**
 * @param {ArrayLike<number>[]} results Those of WebGPU and of the CPU.
 * @param {number} tolerance The most relative L2 error.
 * @param {string} name
 */
function agree([ours, theirs], tolerance, name) {
  let [error, size] = [0, 0];
  for (let at = 0; at < theirs.length; at++) {
    error += (ours[at] - theirs[at]) ** 2;
    size += theirs[at] ** 2;
  }
  assert.ok(error <= tolerance ** 2 * size, `${name} is off by ${Math.sqrt(error / size)}`);
}

/**
 * Adds the tests.
 * @param {() => import("playwright-core").Page} page
 * @param {string} url That of the module, which the page has loaded.
 */
export function compareWithCpu(page, url) {
  /** @param {string | number} problem Its string, or the seed of a random one. */
  const compare = async (problem) => {
    const { name, results } = await page().evaluate(
      async ({ url, problem }) => {
        const { randomProblem, solve } = /** @type {Module} */ (await import(url));
        const name = typeof problem === "number" ? randomProblem(problem) : problem;
        return { name, results: [await solve("wgpu", name), await solve("cpu", name)] };
      },
      { url, problem },
    );
    agree(results, 2e-6, name);
  };
  for (const problem of PROBLEMS) test(problem, () => compare(problem));

  const first = Number(process.env.CROSSFFT_SEED ?? 0);
  for (let seed = first; seed < first + Number(process.env.CROSSFFT_PROBLEMS ?? 0); seed++) {
    test(`the random problem of seed ${seed}`, () => compare(seed));
  }

  /**
   * @param {"evaluate" | "convert"} name
   * @param {number} tolerance
   */
  const compareCall = async (name, tolerance) => {
    const results = await page().evaluate(
      async ({ url, name }) => {
        const call = /** @type {Module} */ (await import(url))[name];
        return [await call("wgpu"), await call("cpu")];
      },
      { url, name },
    );
    agree(results, tolerance, name);
  };
  test("expressions, reductions and a filter bank", () => compareCall("evaluate", 1e-5));
  // The two may round a few results to different sides.
  test("expressions round a transform, and storage types", () => compareCall("convert", 2 ** -9));
}
