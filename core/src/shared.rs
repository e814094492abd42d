//! [`Shared`]: a plan that runs through `&self`.

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;

use thread_local::ThreadLocal;

use crate::raw::{Arguments, RawPlan};
use crate::{
    Complex, ComplexPlan, ConvolutionPlan, Element, FftBackend, Input, Output, Real, RealPlan,
    Result, StftPlan, TrigPlan,
};

/// A plan that any number of threads can run at once through `&self`, from a plan's `into_shared`.
///
/// Each thread runs a clone of its own, made on its first call, so no lock is held during a
/// transform, and a thread's later calls of the same sort allocate no more than a plan's do. The
/// clones share their kernels and tables, and each has its own workspace, which is kept until the
/// `Shared` is dropped and passes to a new thread when its own has ended.
///
/// It dereferences to the plan, for its shapes and its device.
pub struct Shared<P: Send> {
    original: P,
    /// Empty while its clone runs, so a call from within a call makes another.
    clones: ThreadLocal<Cell<Option<Box<P>>>>,
}

impl<P: Send> Shared<P> {
    #[inline(always)]
    fn run(
        &self,
        clone: impl FnOnce(&P) -> Result<P>,
        call: impl FnOnce(&mut P) -> Result<()>,
    ) -> Result<()> {
        let own = self.clones.get_or_default();
        let mut plan = match own.take() {
            Some(plan) => plan,
            None => Box::new(clone(&self.original)?),
        };
        let outcome = call(&mut plan);
        own.set(Some(plan));
        outcome
    }
}

impl<P: Send> Deref for Shared<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.original
    }
}

impl<P: Send + fmt::Debug> fmt::Debug for Shared<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shared").field(&self.original).finish()
    }
}

/// Gives a plan its `into_shared`, and the result these methods of the plan's.
macro_rules! shared {
    ($plan:ident$(<$element:ident: $bound:ident>)? {
        $(fn $method:ident($($argument:ident: $type:ty),*);)*
    }) => {
        impl<$($element: $bound,)? B: FftBackend> $plan<$($element,)? B> {
            /// The same plan, for any number of threads to run at once through `&self`.
            pub fn into_shared(self) -> Shared<Self> {
                Shared { original: self, clones: ThreadLocal::new() }
            }
        }

        impl<$($element: $bound,)? B: FftBackend> Shared<$plan<$($element,)? B>> {$(
            #[doc = concat!("See [`", stringify!($plan), "::", stringify!($method), "`].")]
            #[inline]
            pub fn $method(&self, $($argument: $type),*) -> Result<()> {
                self.run($plan::try_clone, |plan| plan.$method($($argument),*))
            }
        )*}
    };
}

shared!(ComplexPlan<T: Real> {
    fn forward(data: &mut (impl Output<Complex<T>, B> + ?Sized));
    fn inverse(data: &mut (impl Output<Complex<T>, B> + ?Sized));
    fn forward_into(
        signal: &(impl Input<Complex<T>, B> + ?Sized),
        spectrum: &mut (impl Output<Complex<T>, B> + ?Sized)
    );
    fn inverse_into(
        spectrum: &(impl Input<Complex<T>, B> + ?Sized),
        signal: &mut (impl Output<Complex<T>, B> + ?Sized)
    );
});

shared!(RealPlan<T: Real> {
    fn forward(data: &mut (impl Output<T, B> + ?Sized));
    fn inverse(data: &mut (impl Output<T, B> + ?Sized));
    fn forward_into(
        signal: &(impl Input<T, B> + ?Sized),
        spectrum: &mut (impl Output<Complex<T>, B> + ?Sized)
    );
    fn inverse_into(
        spectrum: &(impl Input<Complex<T>, B> + ?Sized),
        signal: &mut (impl Output<T, B> + ?Sized)
    );
    fn inverse_destructive(
        spectrum: &mut (impl Output<Complex<T>, B> + ?Sized),
        signal: &mut (impl Output<T, B> + ?Sized)
    );
});

shared!(TrigPlan<T: Real> {
    fn forward(data: &mut (impl Output<T, B> + ?Sized));
    fn inverse(data: &mut (impl Output<T, B> + ?Sized));
    fn forward_into(
        signal: &(impl Input<T, B> + ?Sized),
        spectrum: &mut (impl Output<T, B> + ?Sized)
    );
    fn inverse_into(
        spectrum: &(impl Input<T, B> + ?Sized),
        signal: &mut (impl Output<T, B> + ?Sized)
    );
});

shared!(StftPlan<E: Element> {
    fn forward_into(
        signal: &(impl Input<E, B> + ?Sized),
        spectrum: &mut (impl Output<Complex<E::Real>, B> + ?Sized)
    );
    fn inverse_into(
        spectrum: &(impl Input<Complex<E::Real>, B> + ?Sized),
        signal: &mut (impl Output<E, B> + ?Sized)
    );
});

shared!(ConvolutionPlan<E: Element> {
    fn apply(data: &mut (impl Output<E, B> + ?Sized));
    fn apply_into(
        signal: &(impl Input<E, B> + ?Sized),
        output: &mut (impl Output<E, B> + ?Sized)
    );
});

shared!(RawPlan {
    fn execute(arguments: Arguments<'_, B>);
});
