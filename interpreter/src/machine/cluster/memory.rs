//! A cluster's loads and stores.

use bytemuck::Pod;
use crossfft_core::Real;
use crossfft_core::formula::Format;
use crossfft_kernels::tree::{Address, Array, Expr, Type};
use half::{bf16, f16};

use super::Machine;
use crate::machine::Fault;
use crate::machine::arithmetic::Value;
use crate::machine::history::Action;
use crate::machine::lanes::{Lanes, Mask, span};

impl<T: Real> Machine<'_, T> {
    /// An element in each active lane, and zero in the rest of the first `span`.
    pub(super) fn load(
        &mut self,
        from: &Address,
        ty: Type,
        mask: &Mask,
        span: usize,
    ) -> Result<Value<T>, Fault> {
        if mask.is_empty() {
            return Ok(self.value(&Expr::zero(ty), span));
        }
        let starts = self.reach(from, ty, Action::Read, mask)?;
        let bytes = match from.array {
            Array::Device(parameter) => &self.device.contents(parameter).bytes,
            Array::Shared(shared) | Array::Cluster { shared, .. } => &self.shared[shared].bytes,
        };
        let gather = Gather { bytes, mask, starts: &starts, span };
        Ok(match ty {
            Type::Bool => panic!("a condition is never in memory"),
            Type::Int => Value::Int(gather.part(0)),
            Type::Long => Value::Long(gather.part(0)),
            Type::Real => Value::Real(gather.widened(0, from.format)),
            Type::Complex => {
                Value::Complex(gather.widened(0, from.format), gather.widened(1, from.format))
            }
        })
    }

    pub(super) fn store(&mut self, to: &Address, value: &Expr, mask: &Mask) -> Result<(), Fault> {
        if mask.is_empty() {
            return Ok(());
        }
        let value = self.value(value, span(mask));
        let starts = self.reach(to, value.ty(), Action::Write, mask)?;
        let places = mask.iter().copied().zip(starts);
        match &value {
            Value::Bool(_) => panic!("a condition is never in memory"),
            Value::Int(values) => self.scatter(to.array, places, |lane| values.get(lane)),
            Value::Long(values) => self.scatter(to.array, places, |lane| values.get(lane)),
            Value::Real(values) => self.scatter_rounded(to, places, |lane| [values.get(lane)]),
            Value::Complex(re, im) => {
                self.scatter_rounded(to, places, |lane| [re.get(lane), im.get(lane)]);
            }
        }
        Ok(())
    }

    fn scatter_rounded<const PARTS: usize>(
        &mut self,
        to: &Address,
        places: impl Iterator<Item = (usize, usize)>,
        element: impl Fn(usize) -> [T; PARTS],
    ) where
        [T; PARTS]: Pod,
        [f16; PARTS]: Pod,
        [bf16; PARTS]: Pod,
    {
        let single = |lane| element(lane).map(|part| part.into_f64() as f32);
        match to.format {
            Format::Native => self.scatter(to.array, places, element),
            Format::F16 => self.scatter(to.array, places, |lane| single(lane).map(f16::from_f32)),
            Format::Bf16 => self.scatter(to.array, places, |lane| single(lane).map(bf16::from_f32)),
            _ => panic!("integers are only read"),
        }
    }

    /// Writes each lane's element at the byte that `places` pairs it with.
    fn scatter<E: Pod>(
        &mut self,
        array: Array,
        places: impl Iterator<Item = (usize, usize)>,
        element: impl Fn(usize) -> E,
    ) {
        match array {
            Array::Device(parameter) => {
                let contents = self.device.contents(parameter);
                for (lane, start) in places {
                    contents.write(start, bytemuck::bytes_of(&element(lane)));
                }
            }
            Array::Shared(shared) | Array::Cluster { shared, .. } => {
                for (lane, start) in places {
                    let bytes = &mut self.shared[shared].bytes[start..start + size_of::<E>()];
                    bytes.copy_from_slice(bytemuck::bytes_of(&element(lane)));
                }
            }
        }
    }

    /// Checks and records the access of each active lane, and finds the first byte of its element.
    fn reach(
        &mut self,
        address: &Address,
        ty: Type,
        action: Action,
        mask: &Mask,
    ) -> Result<Vec<usize>, Fault> {
        self.order.tick();
        let indices = self.value(&address.index, span(mask));
        if let Array::Cluster { rank, .. } = address.array
            && let Some(&lane) = mask.iter().find(|&&lane| self.order.rank(lane) != rank)
        {
            let access = self.describe(lane, action.verb(), address.array, indices.index(lane));
            if !self.order.has_cluster_met() {
                return Err(format!("{access} before the cluster's first barrier"));
            }
            self.unfenced = Some(access);
        }
        let (order, size) = (&self.order, address.element_bytes(ty, T::PRECISION));
        let mut starts = Vec::with_capacity(mask.len());
        for &lane in mask {
            let index = indices.index(lane);
            let start = match address.array {
                Array::Device(place) => {
                    self.device.reach((place, index), size, action, lane, order)
                }
                Array::Shared(shared) => {
                    self.shared[shared].reach((order.rank(lane), index), ty, action, lane, order)
                }
                Array::Cluster { shared, rank } => {
                    self.shared[shared].reach((rank, index), ty, action, lane, order)
                }
            };
            starts.push(start.map_err(|what| {
                format!("{} {what}", self.describe(lane, action.verb(), address.array, index))
            })?);
        }
        Ok(starts)
    }

    /// Such as "thread 3 of group 0 reads `tile[7]`".
    pub(super) fn describe(&self, lane: usize, verb: &str, array: Array, index: i64) -> String {
        let element = match array {
            Array::Device(place) => format!("`{}[{index}]`", self.program.parameters[place].name),
            Array::Shared(shared) => format!("`{}[{index}]`", self.program.shared[shared].name),
            Array::Cluster { shared, rank } => {
                format!("`{}[{index}]` of rank {rank}", self.program.shared[shared].name)
            }
        };
        format!("{} {verb} {element}", self.order.access(lane))
    }
}

/// The elements that the active lanes load.
struct Gather<'a> {
    bytes: &'a [u8],
    mask: &'a Mask,
    /// The first byte of each active lane's element.
    starts: &'a [usize],
    span: usize,
}

impl Gather<'_> {
    /// The real number at this place in each element.
    fn widened<T: Real>(&self, place: usize, format: Format) -> Lanes<T> {
        match format {
            Format::Native => self.part(place),
            Format::F16 => self.converted::<f16, T>(place),
            Format::Bf16 => self.converted::<bf16, T>(place),
            Format::I8 => self.converted::<i8, T>(place),
            Format::U8 => self.converted::<u8, T>(place),
            Format::I16 => self.converted::<i16, T>(place),
            Format::U16 => self.converted::<u16, T>(place),
        }
    }

    fn converted<N: Pod + Default + Into<f64>, T: Real>(&self, place: usize) -> Lanes<T> {
        self.part::<N>(place).map(self.span, |number| T::from_f64(number.into()))
    }

    /// The number at this place in each element.
    fn part<N: Pod + Default>(&self, place: usize) -> Lanes<N> {
        let number = |start: &usize| {
            let start = start + place * size_of::<N>();
            bytemuck::pod_read_unaligned(&self.bytes[start..start + size_of::<N>()])
        };
        Lanes::scattered(self.span, self.mask.iter().copied().zip(self.starts.iter().map(number)))
    }
}
