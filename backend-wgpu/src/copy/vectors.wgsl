alias Element = vec4<u32>;

fn copy_element(index: u32) {
  if index < arguments.bytes / 16 {
    sink[arguments.sink_start / 16 + index] = source[arguments.source_start / 16 + index];
  }
}
