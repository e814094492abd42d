//! `+`, `-`, `*` and `/` between expressions and numbers, real and complex.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Expr, Number};
use crate::{Complex, Complex32, Complex64, Element, Real};

/// What can meet an [`Expr<E>`]: a number or an expression, real or complex, of the same precision.
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number or an expression with the precision of `{E}`"
)]
pub trait Term<E: Element>: Copy {
    /// The type of their sum: complex if either is.
    type Common: Element<Real = E::Real>;
    #[doc(hidden)]
    fn number(self) -> Number;
}

macro_rules! term {
    ($parameter:ident: $bound:ident, $own:ty, meets $other:ty, as $common:ty) => {
        impl<$parameter: $bound> Term<$other> for $own {
            type Common = $common;

            fn number(self) -> Number {
                Number::scalar(self)
            }
        }

        impl<$parameter: $bound> Term<$other> for Expr<$own> {
            type Common = $common;

            fn number(self) -> Number {
                self.number
            }
        }
    };
}
term!(E: Element, E, meets E, as E);
term!(T: Real, T, meets Complex<T>, as Complex<T>);
term!(T: Real, Complex<T>, meets T, as Complex<T>);

/// The same number for every element.
impl<E: Element> From<E> for Expr<E> {
    fn from(value: E) -> Self {
        Self::new(Number::scalar(value))
    }
}

impl<E: Element> Neg for Expr<E> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(self.number.each_part(Neg::neg))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<E: Element, R: Term<E>> $name<R> for Expr<E> {
            type Output = Expr<R::Common>;

            fn $method(self, other: R) -> Self::Output {
                Expr::new(self.number.$method(other.number()))
            }
        }

        number_on_the_left!($name $method:
            f32, f32 => f32; f32, Complex32 => Complex32;
            Complex32, f32 => Complex32; Complex32, Complex32 => Complex32;
            f64, f64 => f64; f64, Complex64 => Complex64;
            Complex64, f64 => Complex64; Complex64, Complex64 => Complex64
        );
    )*};
}

/// The rules of coherence allow these only type by type.
macro_rules! number_on_the_left {
    ($name:ident $method:ident: $($left:ty, $right:ty => $common:ty);*) => {$(
        impl $name<Expr<$right>> for $left {
            type Output = Expr<$common>;

            fn $method(self, other: Expr<$right>) -> Self::Output {
                Expr::new(Number::scalar(self).$method(other.number))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
