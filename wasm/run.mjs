// Runs the program in src/ with the functions that src/host.rs imports:
//
//   node wasm/run.mjs PROGRAM.wasm ARGUMENT...

import { readFileSync } from "node:fs";

const [path, ...words] = process.argv.slice(2);
if (path === undefined) {
  console.error("usage: node wasm/run.mjs PROGRAM.wasm ARGUMENT...");
  process.exit(2);
}

/**
 * A part of the program's memory.
 * @param {number} start An address, which WebAssembly passes as a signed number.
 * @param {number} length
 * @returns {Uint8Array}
 */
function bytes(start, length) {
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  return new Uint8Array(memory.buffer, start >>> 0, length);
}

const host = {
  /** @type {(start: number, length: number) => void} */
  print_line: (start, length) => console.log(new TextDecoder().decode(bytes(start, length))),
  /** @type {() => number} */
  milliseconds: () => performance.now(),
  /** @type {(start: number, room: number) => number} */
  read_arguments: (start, room) =>
    new TextEncoder().encodeInto(words.join("\n"), bytes(start, room)).written,
};

const instance = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)), { host });
const main = /** @type {(count: number, list: number) => number} */ (instance.exports.main);
process.exitCode = main(0, 0);
