//! Cosine and sine transforms of types II and III, as a real transform of the same length.
//!
//! With `v` the even samples followed by the odd ones reversed, and `z[k] = exp(-πi·k/2n)·V[k]`,
//! the type II cosine coefficients are `y[k] = 2·Re z[k]` and `y[n-k] = -2·Im z[k]` (Makhoul).
//! Type III runs the same steps backward. A sine transform negates the odd samples and reverses
//! the coefficients.

use std::f64::consts::SQRT_2;

use super::Emitter;
use super::index::Index;
use super::memory::Operand;
use super::value::Value;
use crate::generator::layout::Trig;
use crate::tree::Expr;

/// The length of the transformed coordinate, and the index along it.
fn along<'a>(operand: Operand, at: &'a [Index]) -> (usize, &'a Index) {
    (operand.layout.coordinates[at.len() - 1].len, &at[at.len() - 1])
}

fn with_last(at: &[Index], index: Index) -> Vec<Index> {
    [&at[..at.len() - 1], &[index]].concat()
}

/// The places of coefficients `k` and `n - k`.
fn coefficients(operand: Operand, at: &[Index], trig: Trig) -> [Vec<Index>; 2] {
    let (n, k) = along(operand, at);
    [k.clone(), Index::from(n) - k]
        .map(|k| with_last(at, if trig.sine { Index::from(n - 1) - &k } else { k }))
}

impl Emitter<'_, '_> {
    /// The place of element `at` of `v`, and its sign.
    pub(super) fn trig_sample(
        &mut self,
        operand: Operand,
        at: &[Index],
        trig: Trig,
    ) -> (Vec<Index>, Expr) {
        let (n, j) = along(operand, at);
        let even = self.code.below(j, n.div_ceil(2));
        let place = self.code.select(&even, &(j * 2), &(Index::from(2 * n - 1) - &(j * 2)));
        (with_last(at, place), even.or(&Expr::Bool(!trig.sine)).select(1.0, -1.0))
    }

    /// `usual`, but √2 for the first coefficient of an orthogonal transform.
    fn trig_weight(&mut self, k: &Index, trig: Trig, usual: f64) -> Expr {
        self.code.equals(k, 0).and(&Expr::Bool(trig.orthogonal)).select(SQRT_2, usual)
    }

    /// `exp(-πi·k/2n)`. Bluestein's padding may put `k` past `n`, where any value will do.
    fn trig_twiddle(&mut self, k: &Index, n: usize) -> Expr {
        let k = self.code.clamp(k, n);
        self.power(4 * n, 1, &k, n)
    }

    pub(super) fn load_trig_spectrum(
        &mut self,
        operand: Operand,
        at: &[Index],
        wanted: &Expr,
        trig: Trig,
    ) -> Value {
        let (n, k) = along(operand, at);
        let [own, image] = coefficients(operand, at, trig);
        let has_image = wanted.and(&!self.code.equals(k, 0));
        let (re, im) = (self.load(operand, &own, wanted), self.load(operand, &image, &has_image));
        let weight = self.trig_weight(k, trig, 1.0);
        let z = self.code.complex(Expr::pair(weight * re.expr.re(), -im.expr.re()));
        let twiddle = self.trig_twiddle(k, n);
        self.code.multiply(&z, &twiddle, true)
    }

    /// Stores coefficients `k` and `n - k`, each where it is `wanted`.
    pub(super) fn store_trig_spectrum(
        &mut self,
        operand: Operand,
        at: &[Index],
        wanted: [Expr; 2],
        value: &Value,
        trig: Trig,
    ) {
        let (n, k) = along(operand, at);
        let [own, image] = coefficients(operand, at, trig);
        let twiddle = self.trig_twiddle(k, n);
        let z = self.code.multiply(value, &twiddle, false).expr;
        let weight = self.trig_weight(k, trig, 2.0);
        self.store(operand, &own, &wanted[0], &Value::real(z.re() * weight));
        self.store(operand, &image, &wanted[1], &Value::real(z.im() * -2.0));
    }
}
