//! Long sums of products, as a tree of short ones.
//!
//! A backend adds the terms of a summed axis one after another. When they are alike, as those of a
//! steady signal are, the roundings all lean one way and the error grows with their count. In groups
//! of a few, and then in groups of those groups, it grows with the logarithm.

use std::iter::zip;

use super::composition::{Composition, Location, packed_strides};
use crate::Result;
use crate::problem::{Dim, Domain, Kind, Op, Pointwise, Problem};

/// The most terms that are added one after another.
const GROUP: usize = 8;

/// `output[i] = Σ input[i, t] · factor[i, t]`, for `t` along `terms`.
pub(crate) struct SumOfProducts {
    /// The type of the input and of the output.
    pub(crate) domain: Domain,
    pub(crate) factor_domain: Domain,
    /// The dimensions of `i`.
    pub(crate) batch: Vec<Dim>,
    pub(crate) terms: Dim,
    pub(crate) input: Location,
    pub(crate) factor: Location,
}

impl SumOfProducts {
    /// Adds the steps that leave the sum at `output`.
    pub(crate) fn write(mut self, steps: &mut Composition, output: Location) -> Result<()> {
        if self.terms.len <= GROUP {
            return self.write_groups(steps, output, 0);
        }
        let (strides, len) = packed_strides(&self.batch.iter().map(|d| d.len).collect::<Vec<_>>());
        let (groups, parts) = (self.terms.len.div_ceil(GROUP), self.domain.parts() as isize);
        let partial_sums = steps.scratch(groups * len, self.domain);
        let mut numbers = vec![Dim::new(parts as usize, 1, 1)];
        for (dim, packed) in zip(&mut self.batch, strides).filter(|(dim, _)| dim.len != 1) {
            numbers.insert(
                numbers.len() - 1,
                Dim::new(dim.len, packed * parts, dim.output.stride * parts),
            );
            dim.output.stride = packed;
        }
        self.write_groups(steps, partial_sums, len)?;
        let of_groups = Self {
            domain: Domain::Real,
            factor_domain: Domain::Real,
            batch: numbers,
            terms: Dim::new(groups, len as isize * parts, 0),
            input: partial_sums,
            // Only a product has a summed axis.
            factor: steps.real_table(1, |_| 1.0)?,
        };
        of_groups.write(steps, output)
    }

    /// Sums each group of terms, the last of which may be short, into arrays `distance` apart.
    fn write_groups(
        &self,
        steps: &mut Composition,
        output: Location,
        distance: usize,
    ) -> Result<()> {
        let &Self { domain, factor_domain, terms, .. } = self;
        let (stride, factor_stride) =
            (terms.input.stride * GROUP as isize, terms.factor_stride * GROUP as isize);
        let multiply = Pointwise::new(Op::Multiply, domain, domain).with_factor(factor_domain);
        let whole = terms.len / GROUP;
        for (first, count, size) in [(0, whole, GROUP), (whole as isize, 1, terms.len % GROUP)] {
            if count == 0 || size == 0 {
                continue;
            }
            let groups =
                Dim::new(count, stride, distance as isize).with_factor_stride(factor_stride);
            let product = Problem::builder(Kind::Pointwise(multiply), steps.precision)
                .batch(self.batch.iter().copied().chain((count > 1).then_some(groups)))
                .axes([
                    Dim::new(size, terms.input.stride, 0).with_factor_stride(terms.factor_stride)
                ]);
            let (from, to) = (
                self.input.moved(first * stride, domain),
                output.moved(first * distance as isize, domain),
            );
            steps
                .push(product.build()?, from, to)
                .factor(self.factor.moved(first * factor_stride, factor_domain));
        }
        Ok(())
    }
}
