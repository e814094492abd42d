//! The items of [`Vector`](super::Vector) that are the same for every vector of one complex number.

/// Defines them. It needs `inlined`, `read` and `write` in scope.
macro_rules! one_lane {
    () => {
        #[inline(always)]
        unsafe fn load_complex(from: *const u8) -> Self {
            // SAFETY: the vector is one complex number.
            unsafe { Self::load(from) }
        }

        #[inline(always)]
        unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
            // SAFETY: each plane has a number for the one lane.
            unsafe { Self::splat_complex(read(re), read(im)) }
        }

        #[inline(always)]
        unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
            let [real, imag] = self.first();
            // SAFETY: each plane has a number for the one lane.
            unsafe { (write(re, real), write(im, imag)) };
        }

        #[inline(always)]
        unsafe fn load_first(from: *const u8, _: usize) -> Self {
            // SAFETY: a count below two is one number.
            unsafe { Self::splat_complex(read(from), $crate::vector::Real::ZERO) }
        }

        #[inline(always)]
        unsafe fn store_first(self, to: *mut u8, _: usize) {
            // SAFETY: a count below two is one number.
            unsafe { write(to, self.first()[0]) }
        }

        #[inline(always)]
        unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
            // SAFETY: the strip is one complex number.
            put(0, unsafe { Self::load(row(0)) });
        }

        #[inline(always)]
        unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8) {
            // SAFETY: the strip is one complex number.
            unsafe { column(0).store(row(0)) }
        }

        #[inline(always)]
        fn transpose(row: impl Fn(usize) -> Self, mut put: impl FnMut(usize, Self)) {
            put(0, row(0));
        }

        inlined! {
            fn reverse(self) -> Self = self;
            fn reverse_from(self, next: Self) -> Self = next;
        }
    };
}
pub(super) use one_lane;
