//! WGSL, with no extension but `f64` and `u64` for a program in double precision.
//!
//! - **Arrays** are bindings, which have one type and may not alias. So the source depends on how a
//!   launch's arrays share their buffers ([`Bindings`]).
//! - **Scalars**, and the origin of each array in its binding, are in one uniform buffer.
//! - **A `Long` has 32 bits.** Sums and products wrap, so an index that lies within a binding is
//!   exact. The backend keeps counts and lengths within [`MOST_ELEMENTS`].
//! - **The grid** has rows, as one dimension may hold only 65,535 groups.
//! - **Barriers** must be in control flow that a browser can prove uniform. The generator puts none
//!   in a branch, nor in a loop whose count is not an argument.
//! - **Functions** such as `sin` are our own: WGSL's are far less accurate, and lack `f64`.

mod bindings;
mod expression;
mod library;
mod memory;
mod statement;

use std::fmt::Write;
use std::ops::Range;

pub use bindings::{Binding, Bindings, Seat, Widths};
use crossfft_core::Precision;

use self::expression::{field, shared_name, type_name};
use self::statement::Printer;
use crate::tree::{ParameterKind, Program, Type};

/// The name of every kernel's entry point.
pub const ENTRY_POINT: &str = "main";

/// The longest length, and the largest count, that a kernel can take. The sum of two fits an `i32`.
pub const MOST_ELEMENTS: usize = 1 << 30;

/// The first slots of the uniform buffer, for a dispatch of these groups of a launch. Only a kernel
/// that does not ask for the number of groups can be dispatched in parts.
pub fn header(groups: &Range<usize>) -> [u64; 2] {
    [groups.len() as u64 | (groups.start as u64) << 32, 0]
}

/// The whole module of a program.
///
/// Binding 0 is a uniform buffer of little-endian slots of 8 bytes. The [`header`] comes first, and
/// a slot follows for each parameter: a scalar, or an array's [origin](Bindings::origin). The
/// storage buffers are numbered from 1.
pub fn source(program: &Program, bindings: &Bindings) -> String {
    let mut printer = Printer::new(program, bindings);
    program.functions.iter().chain([&program.main]).for_each(|function| printer.function(function));
    let precision = match program.precision {
        Precision::Single => include_str!("single.wgsl"),
        _ => include_str!("double.wgsl"),
    };
    let library = printer.needs_library.then(|| library::source(program.precision));
    [
        format!("// {}\n", program.summary).as_str(),
        precision,
        include_str!("prelude.wgsl"),
        &library.unwrap_or_default(),
        if program.narrow_formats().is_empty() { "" } else { include_str!("narrow.wgsl") },
        &variables(program, bindings),
        &memory::accessors(program, bindings, &printer.accesses),
        &printer.text,
        &entry_point(program),
    ]
    .join("\n")
}

/// The uniform buffer, the storage buffers and the shared arrays.
fn variables(program: &Program, bindings: &Bindings) -> String {
    let mut text = String::from(
        "struct Arguments {\n  groups: i32,\n  first_group: i32,\n  @size(8) zero: u32,\n",
    );
    for (place, parameter) in program.parameters.iter().enumerate() {
        let ty = if let ParameterKind::Scalar(ty) = parameter.kind { ty } else { Type::Int };
        let _ = writeln!(text, "  @size(8) {}: {},", field(program, place), type_name(ty));
    }
    text += "}\n@group(0) @binding(0) var<uniform> arguments: Arguments;\n";
    for (index, binding) in bindings.list().iter().enumerate() {
        let (number, element) = (index + 1, memory::element_type(*binding));
        let access = if binding.is_written { "read_write" } else { "read" };
        let variable = format!("var<storage, {access}> buffer{index}: array<{element}>");
        let _ = writeln!(text, "@group(0) @binding({number}) {variable};");
    }
    for array in &program.shared {
        let (name, element, len) = (shared_name(array), type_name(array.element), array.len.max(1));
        let _ = writeln!(text, "var<workgroup> {name}: array<{element}, {len}>;");
    }
    text
}

/// The last row of the grid may have groups to spare. Whole groups leave, which is uniform.
fn entry_point(program: &Program) -> String {
    let (threads, main) = (program.group.threads, statement::function_name(&program.main));
    format!(
        "@compute @workgroup_size({threads})
fn {ENTRY_POINT}(
  @builtin(local_invocation_id) in_group: vec3<u32>,
  @builtin(workgroup_id) in_grid: vec3<u32>,
  @builtin(num_workgroups) grid: vec3<u32>,
) {{
  let number = in_grid.y * grid.x + in_grid.x;
  if number < u32(arguments.groups) {{
    thread = i32(in_group.x);
    group = arguments.first_group + i32(number);
    {main}();
  }}
}}
"
    )
}
