// What is copied, and where it starts in each binding, all in bytes.
struct Arguments {
  @size(8) bytes: u32,
  @size(8) source_start: u32,
  @size(8) sink_start: u32,
}
@group(0) @binding(0) var<uniform> arguments: Arguments;
@group(0) @binding(1) var<storage, read> source: array<Element>;
@group(0) @binding(2) var<storage, read_write> sink: array<Element>;

@compute @workgroup_size(THREADS)
fn main(
  @builtin(local_invocation_id) in_group: vec3<u32>,
  @builtin(workgroup_id) in_grid: vec3<u32>,
  @builtin(num_workgroups) grid: vec3<u32>,
) {
  copy_elements((in_grid.y * grid.x + in_grid.x) * THREADS * ROUNDS + in_group.x);
}
