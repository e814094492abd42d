//! A function for each way in which a kernel loads or stores an array of device memory.
//!
//! A value passes as its *bits*: one word, or a vector of them. Those lie in one or more *parts*, each
//! an element of the binding.

use std::collections::BTreeSet;

use crossfft_core::Precision;
use crossfft_core::formula::Format;

use super::bindings::{Binding, Bindings, WORD_BYTES, access_bytes};
use super::expression::{field, type_name};
use crate::tree::{ParameterKind, Program, Type};

/// The loads or the stores of one type, on the array of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Access {
    pub place: usize,
    pub format: Format,
    pub ty: Type,
    pub is_store: bool,
}

impl Access {
    pub fn name(self, program: &Program) -> String {
        let verb = if self.is_store { "store" } else { "load" };
        format!("{verb}_{:?}_{}", self.ty, program.parameters[self.place].name).to_lowercase()
    }
}

/// The type that a binding is an array of.
pub(super) fn element_type(binding: Binding) -> String {
    match binding.element_bytes < WORD_BYTES && binding.is_written {
        true => "atomic<u32>".into(),
        false => bits_type(binding.element_bytes),
    }
}

fn bits_type(bytes: usize) -> String {
    match bytes.div_ceil(WORD_BYTES) {
        1 => "u32".into(),
        words => format!("vec{words}<u32>"),
    }
}

pub(super) fn accessors(
    program: &Program,
    bindings: &Bindings,
    accesses: &BTreeSet<Access>,
) -> String {
    let packed = bindings.list().iter().enumerate().filter(|own| own.1.element_bytes < WORD_BYTES);
    let accessor = |&access: &Access| {
        let (index, binding) = bindings.of(access.place);
        let bytes = access_bytes(program, access.format, access.ty);
        Accessor { program, access, index, element_bytes: binding.element_bytes, bytes }.function()
    };
    packed.map(field_functions).chain(accesses.iter().map(accessor)).collect()
}

/// Reads and writes an element that is narrower than a word, whose other bits may be another thread's.
fn field_functions((index, binding): (usize, &Binding)) -> String {
    let (per_word, bits) = (WORD_BYTES / binding.element_bytes, 8 * binding.element_bytes);
    let (word, shift) =
        (format!("buffer{index}[at / {per_word}]"), format!("at % {per_word} * {bits}"));
    let value = if binding.is_written { format!("atomicLoad(&{word})") } else { word.clone() };
    let read = format!(
        "fn read{index}(at: u32) -> u32 {{ return extractBits({value}, {shift}, {bits}); }}\n"
    );
    if !binding.is_written {
        return read;
    }
    format!(
        "{read}fn write{index}(at: u32, bits: u32) {{
  atomicAnd(&{word}, insertBits(~0u, 0u, {shift}, {bits}));
  atomicOr(&{word}, insertBits(0u, bits, {shift}, {bits}));
}}
"
    )
}

/// An access, with the index of its binding, the size of that one's elements, and its own size.
struct Accessor<'a> {
    program: &'a Program,
    access: Access,
    index: usize,
    element_bytes: usize,
    bytes: usize,
}

impl Accessor<'_> {
    fn function(&self) -> String {
        let (name, ty) = (self.access.name(self.program), type_name(self.access.ty));
        let start = format!("let at = u32({});", self.first_part());
        if self.access.is_store {
            let (bits, stores) = (self.encoded(), self.stores());
            format!(
                "fn {name}(index: i32, more: i32, value: {ty}) {{ {start} let bits = {bits};{stores} }}\n"
            )
        } else {
            let (bits, value) = (self.loads(), self.decoded());
            format!(
                "fn {name}(index: i32, more: i32) -> {ty} {{ {start} let bits = {bits}; return {value}; }}\n"
            )
        }
    }

    /// The size of a part. Only a table has elements that are wider than one of its accesses, and
    /// their words are then the parts.
    fn part_bytes(&self) -> usize {
        if self.bytes < self.element_bytes { WORD_BYTES } else { self.element_bytes }
    }

    /// The number of the first part of the value at `index + more`.
    fn first_part(&self) -> String {
        let Access { place, ty, .. } = self.access;
        let stride = if ty == Type::Long { ty.bytes(self.program.precision) } else { self.bytes };
        let scale = match stride / self.part_bytes() {
            1 => String::new(),
            parts => format!(" * {parts}"),
        };
        let origin = match self.program.parameters[place].kind {
            ParameterKind::Table => String::new(),
            _ => format!("arguments.{} + ", field(self.program, place)),
        };
        format!("{origin}index{scale} + more{scale}")
    }

    /// Each part's number, and the bytes of the value before it.
    fn parts(&self) -> impl Iterator<Item = (String, usize)> {
        let number = |k| if k == 0 { "at".to_owned() } else { format!("at + {k}") };
        (0..self.bytes / self.part_bytes()).map(move |k| (number(k), k * self.part_bytes()))
    }

    fn loads(&self) -> String {
        let (index, words) = (self.index, self.element_bytes / WORD_BYTES);
        let load = |(at, before): (String, usize)| match self.element_bytes {
            ..WORD_BYTES => format!("(read{index}({at}) << {})", 8 * (before % WORD_BYTES)),
            wider if wider > self.bytes => format!("buffer{index}[at / {words}][({at}) % {words}]"),
            _ => format!("buffer{index}[{at}]"),
        };
        let parts: Vec<_> = self.parts().map(load).collect();
        let words =
            parts.chunks(WORD_BYTES.div_ceil(self.part_bytes())).map(|word| word.join(" | "));
        format!("{}({})", bits_type(self.bytes), Vec::from_iter(words).join(", "))
    }

    fn stores(&self) -> String {
        let (index, words) = (self.index, self.element_bytes.div_ceil(WORD_BYTES));
        let store = |(at, before): (String, usize)| {
            let bits = match self.bytes > words * WORD_BYTES {
                true => format!("bits.{}", &"xyzw"[before / WORD_BYTES..][..words]),
                false => "bits".into(),
            };
            match self.element_bytes {
                ..WORD_BYTES => {
                    format!(" write{index}({at}, {bits} >> {});", 8 * (before % WORD_BYTES))
                }
                _ => format!(" buffer{index}[{at}] = {bits};"),
            }
        };
        self.parts().map(store).collect()
    }

    /// The value of `bits`.
    fn decoded(&self) -> String {
        let (name, half) = (self.access.format.name(), 4 * self.bytes);
        match (self.access.format, self.access.ty, self.program.precision) {
            (Format::Native, Type::Complex, Precision::Double) => {
                "real2(from_words(bits.xy), from_words(bits.zw))".into()
            }
            (Format::Native, Type::Real, Precision::Double) => "from_words(bits)".into(),
            (Format::Native, ty, _) => format!("bitcast<{}>(bits)", type_name(ty)),
            (_, Type::Complex, _) => {
                format!("real2(from_{name}(bits), from_{name}(bits >> {half}))")
            }
            _ => format!("from_{name}(bits)"),
        }
    }

    /// The bits of `value`.
    fn encoded(&self) -> String {
        let (name, half) = (self.access.format.name(), 4 * self.bytes);
        match (self.access.format, self.access.ty, self.program.precision) {
            (Format::Native, Type::Complex, Precision::Double) => {
                "vec4(words_of(value.x), words_of(value.y))".into()
            }
            (Format::Native, Type::Real, Precision::Double) => "words_of(value)".into(),
            (Format::Native, ..) => format!("bitcast<{}>(value)", bits_type(self.bytes)),
            (_, Type::Complex, _) => format!("to_{name}(value.x) | (to_{name}(value.y) << {half})"),
            _ => format!("to_{name}(value)"),
        }
    }
}
