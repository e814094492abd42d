//! A function for each way in which a kernel loads or stores an array of device memory.

use std::collections::BTreeSet;

use crossfft_core::Precision;

use super::bindings::{Bindings, WORD_BYTES, access_bytes};
use super::expression::{field, type_name};
use crate::tree::{ParameterKind, Program, Type};

/// The loads or the stores of one type, on the array of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Access {
    pub place: usize,
    pub ty: Type,
    pub is_store: bool,
}

impl Access {
    pub fn name(self, program: &Program) -> String {
        let verb = if self.is_store { "store" } else { "load" };
        format!("{verb}_{:?}_{}", self.ty, program.parameters[self.place].name).to_lowercase()
    }
}

/// The type that holds so many bytes as words.
pub(super) fn words_type(bytes: usize) -> String {
    match bytes / WORD_BYTES {
        1 => "u32".into(),
        words => format!("vec{words}<u32>"),
    }
}

pub(super) fn accessors(
    program: &Program,
    bindings: &Bindings,
    accesses: &BTreeSet<Access>,
) -> String {
    accesses.iter().map(|&access| accessor(program, bindings, access)).collect()
}

fn accessor(program: &Program, bindings: &Bindings, access: Access) -> String {
    let (name, ty) = (access.name(program), type_name(access.ty));
    let bytes = access_bytes(program, access.ty);
    let (first, parts) = parts(program, bindings, access);
    if !access.is_store {
        let words = format!("{}({})", words_type(bytes), parts.join(", "));
        let value = from_words(program, access.ty, &words);
        return format!("fn {name}(index: i32) -> {ty} {{ let at = {first}; return {value}; }}\n");
    }
    let part_words = bytes / WORD_BYTES / parts.len();
    let store = |(k, part): (usize, &String)| match parts.len() {
        1 => format!("{part} = words; "),
        _ => format!("{part} = words.{}; ", &"xyzw"[k * part_words..][..part_words]),
    };
    let stores: String = parts.iter().enumerate().map(store).collect();
    let words = to_words(program, access.ty);
    format!(
        "fn {name}(index: i32, value: {ty}) {{ let at = {first}; let words = {words}; {stores}}}\n"
    )
}

/// The value of `at`, and the places in terms of it that hold the bytes at `index`, in order.
fn parts(program: &Program, bindings: &Bindings, access: Access) -> (String, Vec<String>) {
    let (binding, element_bytes) = bindings.of(access.place);
    let (bytes, stride) = (access_bytes(program, access.ty), access.ty.bytes(program.precision));
    let scaled = |unit: usize| match stride / unit {
        1 => "index".to_owned(),
        units => format!("index * {units}"),
    };
    // Only a table has elements that are wider than one of its accesses.
    if bytes < element_bytes {
        let words = element_bytes / WORD_BYTES;
        let word = |k| format!("buffer{binding}[at / {words}][at % {words} + {k}]");
        let first = format!("u32({})", scaled(WORD_BYTES));
        return (first, (0..bytes / WORD_BYTES).map(word).collect());
    }
    let first = match program.parameters[access.place].kind {
        ParameterKind::Table => scaled(element_bytes),
        _ => format!("arguments.{} + {}", field(program, access.place), scaled(element_bytes)),
    };
    let element = |k| match k {
        0 => format!("buffer{binding}[at]"),
        _ => format!("buffer{binding}[at + {k}]"),
    };
    (first, (0..bytes / element_bytes).map(element).collect())
}

fn from_words(program: &Program, ty: Type, words: &str) -> String {
    match (ty, program.precision) {
        (Type::Complex, Precision::Double) => format!("complex_from_words({words})"),
        (Type::Real, Precision::Double) => format!("from_words({words})"),
        _ => format!("bitcast<{}>({words})", type_name(ty)),
    }
}

fn to_words(program: &Program, ty: Type) -> String {
    match (ty, program.precision) {
        (Type::Complex, Precision::Double) => "vec4(words_of(value.x), words_of(value.y))".into(),
        (Type::Real, Precision::Double) => "words_of(value)".into(),
        _ => format!("bitcast<{}>(value)", words_type(access_bytes(program, ty))),
    }
}
