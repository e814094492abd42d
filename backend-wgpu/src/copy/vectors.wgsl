alias Element = vec4<u32>;

// Every load comes before any store, so that they are in flight together.
fn copy_elements(first: u32) {
  let count = arguments.bytes / 16;
  var elements: array<Element, ROUNDS>;
  for (var serial = 0u; serial < ROUNDS; serial++) {
    elements[serial] = source[arguments.source_start / 16 + min(first + serial * THREADS, count - 1)];
  }
  for (var serial = 0u; serial < ROUNDS; serial++) {
    if first + serial * THREADS < count {
      sink[arguments.sink_start / 16 + first + serial * THREADS] = elements[serial];
    }
  }
}
