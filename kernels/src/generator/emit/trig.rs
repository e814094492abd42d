//! Cosine and sine transforms of types II and III, as a real transform of the same length.
//!
//! With `v` the even samples followed by the odd ones reversed, and `z[k] = exp(-πi·k/2n)·V[k]`,
//! the type II cosine coefficients are `y[k] = 2·Re z[k]` and `y[n-k] = -2·Im z[k]` (Makhoul).
//! Type III runs the same steps backward. A sine transform negates the odd samples and reverses
//! the coefficients.

use std::f64::consts::SQRT_2;

use super::Emitter;
use super::code::{Known, Value};
use super::dialect::literal;
use super::hermitian::Mirror;
use super::index::{Condition, Index};
use super::memory::Array;
use crate::generator::pass::Trig;

/// The length of the transformed coordinate, and the index along it.
fn along<'a>(array: Array, at: &'a [Index]) -> (usize, &'a Index) {
    (array.access.coordinates[at.len() - 1].len, &at[at.len() - 1])
}

fn with_last(at: &[Index], index: Index) -> Vec<Index> {
    [&at[..at.len() - 1], &[index]].concat()
}

/// The places of coefficients `k` and `n - k`.
fn coefficients(array: Array, at: &[Index], trig: Trig) -> [Vec<Index>; 2] {
    let (n, k) = along(array, at);
    [k.clone(), Index::from(n) - k]
        .map(|k| with_last(at, if trig.sine { Index::from(n - 1) - &k } else { k }))
}

impl Emitter<'_> {
    /// The place of element `at` of `v`, and its sign.
    pub(super) fn trig_sample(
        &mut self,
        array: Array,
        at: &[Index],
        trig: Trig,
    ) -> (Vec<Index>, String) {
        let (n, j) = along(array, at);
        let even = self.code.below(j, n.div_ceil(2));
        let place = self.code.select(&even, &(j * 2), &(Index::from(2 * n - 1) - &(j * 2)));
        let sign = even.or(&Condition::Known(!trig.sine)).choose("(real)1", "(real)-1");
        (with_last(at, place), sign)
    }

    /// `usual`, but √2 for the first coefficient of an orthogonal transform.
    fn trig_weight(&mut self, k: &Index, trig: Trig, usual: f64) -> String {
        let first = self.code.equals(k, 0).and(&Condition::Known(trig.orthogonal));
        first.choose(&literal(SQRT_2, self.pass.precision), &literal(usual, self.pass.precision))
    }

    /// `exp(-πi·k/2n)`. Bluestein's padding may put `k` past `n`, where any value will do.
    fn trig_turn(&mut self, k: &Index, n: usize) -> String {
        let k = self.clamp(k, n);
        self.power(4 * n, 1, &k, n)
    }

    pub(super) fn load_trig_spectrum(
        &mut self,
        array: Array,
        at: &[Index],
        wanted: &Condition,
        trig: Trig,
    ) -> Value {
        let (n, k) = along(array, at);
        let [own, image] = coefficients(array, at, trig);
        let has_image = wanted.and(&self.code.equals(k, 0).not());
        let (re, im) = (self.load(array, &own, wanted), self.load(array, &image, &has_image));
        let weight = self.trig_weight(k, trig, 1.0);
        let z = format!("pair({weight} * {}.x, -{}.x)", re.name, im.name);
        let z = self.code.value(&z, Known::Nothing);
        let turn = self.trig_turn(k, n);
        self.code.multiply(&z, &turn, true)
    }

    pub(super) fn store_trig_spectrum(
        &mut self,
        array: Array,
        at: &[Index],
        wanted: &Condition,
        value: &Value,
        (trig, mirror): (Trig, &Mirror),
    ) {
        let (n, k) = along(array, at);
        let [own, image] = coefficients(array, at, trig);
        let turn = self.trig_turn(k, n);
        let z = self.code.multiply(value, &turn, false);
        let weight = self.trig_weight(k, trig, 2.0);
        let re = self.code.stretch(&z, &weight, "0");
        self.store(array, &own, wanted, &re);
        let im = self.code.value(&format!("pair(-2 * {}.y, 0)", z.name), Known::Real);
        self.store(array, &image, &wanted.and(&mirror.implied), &im);
    }
}
