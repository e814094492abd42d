alias Element = u32;

fn copy_elements(first: u32) {
  for (var serial = 0u; serial < ROUNDS; serial++) {
    copy_word(first + serial * THREADS);
  }
}

// Writes those bytes of one word of the sink that are part of the copy.
fn copy_word(index: u32) {
  let word = arguments.sink_start / 4 + index;
  let start = max(4 * word, arguments.sink_start);
  let end = min(4 * word + 4, arguments.sink_start + arguments.bytes);
  if start >= end {
    return;
  }
  let at = arguments.source_start + (start - arguments.sink_start);
  let count = end - start;
  var bits = source[at / 4] >> (8 * (at % 4));
  if at % 4 + count > 4 {
    bits |= source[at / 4 + 1] << (32 - 8 * (at % 4));
  }
  if count < 4 {
    bits = insertBits(sink[word], bits, 8 * (start % 4), 8 * count);
  }
  sink[word] = bits;
}
