//! The methods by which each builder becomes a [`Mapped`].

use super::{Mapped, Operation};
use crate::expr::Expr;
use crate::problem::Domain;
use crate::{Complex, Convolution, Element, Fft, Real, Stft, mode};

/// `before` and `after`, for a builder whose `$start` goes from `$input` to `$output`.
macro_rules! expressions {
    ($start:ident, <$own:ident: $bound:ident>, $input:ty => $output:ty, in $real:ty) => {
        /// Applies an [expression](crate::expr) to each element of the signal. See [`Mapped`].
        pub fn before<$own: $bound, W: Element<Real = $real>>(
            self,
            f: impl FnOnce(Expr<W>) -> Expr<$input>,
        ) -> Mapped<W, $output> {
            self.$start::<$own>().before(f)
        }

        /// Applies an [expression](crate::expr) to each element of the signal's transform. See
        /// [`Mapped`].
        pub fn after<$own: $bound, W: Element<Real = $real>>(
            self,
            f: impl FnOnce(Expr<$output>) -> Expr<W>,
        ) -> Mapped<$input, W> {
            self.$start::<$own>().after(f)
        }
    };
}

/// All four methods, for a builder with two directions.
macro_rules! directions {
    ($builder:ty, <$own:ident: $bound:ident>, $sample:ty => $bin:ty, in $real:ty, $operation:expr) => {
        impl $builder {
            /// The forward transform alone, which can take expressions and narrow types.
            pub fn forward<$own: $bound>(self) -> Mapped<$sample, $bin> {
                Mapped::new($operation(self, false))
            }

            /// The inverse transform alone, which can take expressions and narrow types.
            pub fn inverse<$own: $bound>(self) -> Mapped<$bin, $sample> {
                Mapped::new($operation(self, true))
            }

            expressions!(forward, <$own: $bound>, $sample => $bin, in $real);
        }
    };
}

directions!(Fft<mode::Complex>, <T: Real>, Complex<T> => Complex<T>, in T, fourier);
directions!(Fft<mode::Real>, <T: Real>, T => Complex<T>, in T, fourier);
directions!(Fft<mode::Trig>, <T: Real>, T => T, in T, fourier);
directions!(Stft, <E: Element>, E => Complex<E::Real>, in E::Real, short_time::<E>);

impl Convolution {
    fn mapped<E: Element>(self) -> Mapped<E, E> {
        Mapped::new(Operation::Convolution { builder: self, domain: Domain::of::<E>() })
    }

    expressions!(mapped, <E: Element>, E => E, in E::Real);
}

fn fourier<M>(fft: Fft<M>, inverse: bool) -> Operation {
    Operation::Fourier { description: fft.description.into(), options: fft.options, inverse }
}

fn short_time<E: Element>(builder: Stft, inverse: bool) -> Operation {
    Operation::ShortTime { builder, domain: Domain::of::<E>(), inverse }
}
