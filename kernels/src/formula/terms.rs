//! A formula's steps, as statements.

use std::collections::BTreeMap;

use crossfft_core::formula::{Counter, Step};

use super::memory::Site;
use super::{Argument, Draft, steps};
use crate::tree::{Expr, ParameterKind, Type};

impl Draft<'_> {
    /// The parts of the term at each site. Every load comes before any arithmetic.
    pub fn terms(&mut self, sites: &[Site]) -> Vec<Vec<Expr>> {
        let formula = self.formula;
        let mut loaded = BTreeMap::new();
        for step in &formula.steps {
            if let Step::Load { array, .. } = *step {
                loaded.entry(array).or_insert_with(|| self.load(array, sites));
            }
        }
        let term = |(place, site): (usize, &Site)| {
            let mut values: Vec<Expr> = Vec::new();
            for step in &formula.steps {
                let value = match *step {
                    Step::Scalar(scalar) => self.scalar(scalar),
                    Step::Load { array, part } => loaded[&array][place][part].clone(),
                    Step::Index(counter) => {
                        let Counter { layout, period } = &formula.counters[counter];
                        steps::position(self.offset(layout, site), *period)
                    }
                    other => steps::computed(other, &values),
                };
                values.push(self.named("v", value));
            }
            formula.results.iter().map(|&result| values[result].clone()).collect()
        };
        sites.iter().enumerate().map(term).collect()
    }

    fn scalar(&mut self, scalar: usize) -> Expr {
        let (name, kind) = (format!("scalar{scalar}"), ParameterKind::Scalar(Type::Real));
        Expr::Parameter(self.parameter(name, kind, Argument::Scalar(scalar)), Type::Real)
    }
}
