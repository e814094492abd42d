//! An expression that a problem applies to each element as it is loaded, or as it is stored.
//!
//! Only crossfft's own backends are given such problems. This may change in any release.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Domain, Problem};
use crate::formula::{Counter, Format, Operand, Step};

/// A function of an element of the caller's array, and of its *place*: its number in row-major order.
///
/// On the input it applies to what is stored, so padding stays zero. On the output it applies after
/// the scaling. A transform that has a map which [uses places](Self::uses_places) has a packed
/// array on that side. A copy that has one covers the whole array, and is packed on its other side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Map {
    /// The numbers of the caller's array.
    pub format: Format,
    /// The type of the element that it is given.
    pub takes: Domain,
    /// As a formula's. Array 0 is that element, and the others are the tables.
    pub steps: Vec<Step>,
    /// The steps that give the real part and any imaginary part.
    pub results: Vec<usize>,
    /// The value of each [`Step::Scalar`].
    pub scalars: Numbers,
    /// Constant arrays, whose layouts are walks over places.
    pub tables: Vec<Table>,
    /// What [`Step::Index`] counts, as walks over places too.
    pub counters: Vec<Counter>,
    /// The place of the element at the operand's origin.
    pub origin: usize,
}

impl Map {
    /// The type of its result.
    pub fn gives(&self) -> Domain {
        if self.results.len() == 1 { Domain::Real } else { Domain::Complex }
    }

    /// Whether its result depends on where an element is.
    pub fn uses_places(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index(_) | Step::Load { array: 1.., .. }))
    }
}

/// A constant array of a [`Map`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Its elements, and which of them each place uses.
    pub operand: Operand,
    /// Their parts, in turn.
    pub numbers: Numbers,
}

/// Shared real numbers that can be a key. They are compared by their bits, and hashed by their count.
#[derive(Clone, Debug)]
pub struct Numbers(pub Arc<[f64]>);

impl PartialEq for Numbers {
    fn eq(&self, other: &Self) -> bool {
        let bits = bytemuck::cast_slice::<f64, u64>;
        Arc::ptr_eq(&self.0, &other.0) || bits(&self.0) == bits(&other.0)
    }
}

impl Eq for Numbers {}

impl Hash for Numbers {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.len().hash(state);
    }
}

impl Problem {
    /// The maps of the input and of the output.
    #[doc(hidden)]
    pub fn maps(&self) -> [Option<&Arc<Map>>; 2] {
        self.maps.each_ref().map(Option::as_ref)
    }

    pub(crate) fn has_maps(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    /// Gives a map to the input, if `side` is 0, or to the output. That side is not split, and
    /// shares no memory with the other.
    ///
    /// # Safety
    /// Kernels follow a map unchecked. Its steps and tables must be those of a traced expression,
    /// and each element of that side must have a place in the array that it was traced for.
    #[doc(hidden)]
    pub unsafe fn set_map(&mut self, side: usize, map: Map) {
        self.maps[side] = Some(Arc::new(map));
    }

    /// The type of the input's elements and of the output's, as they are stored.
    #[doc(hidden)]
    pub fn stored_types(&self) -> [(Format, Domain); 2] {
        let [before, after] = self.maps();
        [
            before
                .map_or((Format::Native, self.kind.input_domain()), |map| (map.format, map.takes)),
            after.map_or((Format::Native, self.kind.output_domain()), |map| {
                (map.format, map.gives())
            }),
        ]
    }

    /// The bytes that a stride of the input counts, and those that one of the output does.
    #[doc(hidden)]
    pub fn stride_bytes(&self) -> [usize; 2] {
        let bytes = |(format, domain): (Format, Domain), is_split: bool| {
            format.bytes(self.precision) * if is_split { 1 } else { domain.parts() }
        };
        let [input, output] = self.stored_types();
        [bytes(input, self.split_input), bytes(output, self.split_output)]
    }
}
