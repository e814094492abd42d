//! What a reduction knows of the terms so far, and how two such states become one.
//!
//! A state is a list of values: the parts of a sum; an extreme; or a greatest value and its position.

use crossfft_core::formula::{Function, POSITION_BASE, Reduction};
use crossfft_core::problem::Domain;

use super::Draft;
use super::steps::unary;
use crate::tree::Expr;

pub(super) type State = Vec<Expr>;

impl Draft<'_> {
    /// One state from a power of two of them, by a balanced tree.
    pub fn merge_all(&mut self, reduction: Reduction, mut states: Vec<State>) -> State {
        while states.len() > 1 {
            let (pairs, _) = states.as_chunks();
            let merge = |[a, b]: &[State; 2]| {
                merged(reduction, a, b).into_iter().map(|value| self.named("s", value)).collect()
            };
            states = pairs.iter().map(merge).collect();
        }
        states.swap_remove(0)
    }

    /// The parts of the output's element, from the state of all its terms.
    pub fn conclusion(&self, reduction: Reduction, state: State) -> Vec<Expr> {
        match reduction {
            Reduction::Sum | Reduction::Min | Reduction::Max => state,
            Reduction::RootOfSum => vec![unary(Function::Sqrt, &state[0])],
            Reduction::ArgMax if self.formula.arrays[0].domain == Domain::Real => {
                vec![state[1].to_real()]
            }
            Reduction::ArgMax => {
                vec![(&state[1] % POSITION_BASE).to_real(), (&state[1] / POSITION_BASE).to_real()]
            }
        }
    }
}

fn merged(reduction: Reduction, a: &State, b: &State) -> State {
    let is_nan = |value: &Expr| !value.equals(value);
    let (first, second) = (&a[0], &b[0]);
    let keeps_first = match reduction {
        Reduction::Sum | Reduction::RootOfSum => {
            return a.iter().zip(b).map(|(a, b)| a + b).collect();
        }
        Reduction::Min => first.less(second).or(&is_nan(first)),
        Reduction::Max => second.less(first).or(&is_nan(first)),
        Reduction::ArgMax => {
            let is_tie = first.equals(second).or(&is_nan(first).and(&is_nan(second)));
            is_tie.select(a[1].less(&b[1]), second.less(first).or(&is_nan(first)))
        }
    };
    a.iter().zip(b).map(|(a, b)| keeps_first.select(a, b)).collect()
}
