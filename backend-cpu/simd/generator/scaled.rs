//! A vector with a constant factor that has not been applied yet. The next addition applies it as
//! part of a fused multiply-add, which saves a butterfly about an eighth of its operations.

use crate::code::{Code, Value};

/// `value`, with its real parts times `re` and its imaginary parts times `im`. The two factors have
/// the same magnitude, which is at most one.
#[derive(Clone, Copy)]
pub struct Scaled {
    value: Value,
    re: f64,
    im: f64,
}

impl From<Value> for Scaled {
    fn from(value: Value) -> Self {
        Self { value, re: 1.0, im: 1.0 }
    }
}

impl Scaled {
    /// The value of a sum whose first term had no factor. Every output of a butterfly is one.
    pub fn settled(self) -> Value {
        assert_eq!((self.re, self.im), (1.0, 1.0), "an output has a factor left");
        self.value
    }

    pub fn pin(self, code: &mut Code) {
        code.pin(self.value);
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value, re: self.re * factor, im: self.im * factor }
    }

    pub fn times_minus_i(self, code: &mut Code) -> Self {
        Self { value: code.operation(self.value, "swap", &[]), re: self.im, im: -self.re }
    }

    /// The sum, which keeps the larger of the two factors. Dividing by the smaller would make the
    /// value up to 16 times its true size, and overflow that much sooner.
    pub fn plus(self, code: &mut Code, other: Self) -> Self {
        let (kept, applied) =
            if other.re.abs() > self.re.abs() { (other, self) } else { (self, other) };
        let (re, im) = (applied.re / kept.re, applied.im / kept.im);
        let value = if re == im && re.abs() == 1.0 {
            code.operation(kept.value, if re > 0.0 { "add" } else { "sub" }, &[applied.value])
        } else {
            // A constant and its negative share a register.
            let by = code.constant(re.abs(), im * re.signum());
            let method = if re > 0.0 { "mul_add" } else { "mul_sub_from" };
            code.operation(applied.value, method, &[by, kept.value])
        };
        Self { value, ..kept }
    }

    pub fn minus(self, code: &mut Code, other: Self) -> Self {
        self.plus(code, other.times(-1.0))
    }
}
