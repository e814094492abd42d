//! Vectors of interleaved complex numbers, for each instruction set.
//!
//! A vector can only come from an `unsafe` function, whose caller vouches for the instruction set.
//! So holding one proves that its operations exist.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
#[cfg(target_arch = "x86_64")]
pub(crate) mod fma128;
#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
mod one_lane;
pub(crate) mod scalar;
#[cfg(target_arch = "wasm32")]
pub(crate) mod simd128;

use std::ops::{Add, Mul, Neg, Sub};

use crate::bounds;

/// The most lanes of any vector.
pub(crate) const MAX_LANES: usize = 8;

/// `f32` or `f64`.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    const ZERO: Self;
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// # Safety
/// Every `unsafe` method needs the instruction set, and pointers that cover what it moves. None
/// needs more alignment than one real number has.
pub(crate) trait Vector: Copy {
    type Real: Real;
    /// The complex numbers in a vector.
    const LANES: usize;
    /// The largest radix that the registers make worth its code.
    const MAX_RADIX: usize;
    /// The columns of a strip, which has a row for each lane.
    const STRIP: usize = Self::LANES.div_ceil(2);
    /// The bytes of a real number, of a complex one and of a vector.
    const WIDTH: usize = size_of::<Self::Real>();
    const ELEMENT: usize = 2 * Self::WIDTH;
    const BYTES: usize = size_of::<Self>();

    /// `value` in both parts of every lane.
    unsafe fn splat(value: Self::Real) -> Self;
    /// `re + i·im` in every lane.
    unsafe fn splat_complex(re: Self::Real, im: Self::Real) -> Self;
    /// The complex number at `from`, in every lane.
    unsafe fn load_complex(from: *const u8) -> Self;
    /// Loads from `LANES` real parts and `LANES` imaginary parts.
    unsafe fn load_planes(re: *const u8, im: *const u8) -> Self;
    unsafe fn store_planes(self, re: *mut u8, im: *mut u8);
    /// Loads `count` real numbers, which are fewer than the vector has, and zeros after them.
    unsafe fn load_first(from: *const u8, count: usize) -> Self;
    /// Stores as many.
    unsafe fn store_first(self, to: *mut u8, count: usize);
    /// Loads the strip whose rows start at `row(0..LANES)`, and gives `put` each of its columns.
    unsafe fn load_strip(row: impl Fn(usize) -> *mut u8, put: impl FnMut(usize, Self));
    /// Stores `column(0..STRIP)` as the strip whose rows start at `row(0..LANES)`.
    unsafe fn store_strip(column: impl Fn(usize) -> Self, row: impl Fn(usize) -> *mut u8);

    /// Gives `put` each column of the square whose rows are `row(0..LANES)`.
    fn transpose(row: impl Fn(usize) -> Self, put: impl FnMut(usize, Self));
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    /// The product part by part, as are the next three.
    fn mul(self, other: Self) -> Self;
    /// `self * by + to`.
    fn mul_add(self, by: Self, to: Self) -> Self;
    /// `from - self * by`.
    fn mul_sub_from(self, by: Self, from: Self) -> Self;
    /// `self * by - other` in the real parts, and `self * by + other` in the imaginary ones.
    fn mul_sub_add(self, by: Self, other: Self) -> Self;
    /// Exchanges the two parts.
    fn swap(self) -> Self;
    /// The real part in both places.
    fn real(self) -> Self;
    /// The imaginary part in both places.
    fn imag(self) -> Self;
    /// The real parts of `self` with the imaginary parts of `other`.
    fn blend(self, other: Self) -> Self;
    /// The lanes in the opposite order.
    fn reverse(self) -> Self;
    /// The first lane of `next`, then all but the first of `self` in the opposite order: the
    /// elements of a line that count down from the start of the vector that follows `self`.
    fn reverse_from(self, next: Self) -> Self;
    /// The number in the first lane.
    fn first(self) -> [Self::Real; 2];

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: `from` covers a vector, and any bits are one.
        unsafe { read(from) }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: `to` covers a vector.
        unsafe { write(to, self) }
    }

    /// The real number at `from`, in both parts of every lane.
    #[inline(always)]
    unsafe fn load_real(from: *const u8) -> Self {
        // SAFETY: `from` covers a real number.
        unsafe { Self::splat(read(from)) }
    }

    /// Loads the square whose rows start at `row(0..LANES)`, and gives `put` each of its columns.
    #[inline(always)]
    unsafe fn load_transposed(row: impl Fn(usize) -> *mut u8, mut put: impl FnMut(usize, Self)) {
        let mut rows = [std::ptr::null_mut(); MAX_LANES];
        unrolled!(lane < Self::LANES => { rows[lane] = row(lane); });
        unrolled!(strip < Self::LANES / Self::STRIP => {
            let first = strip * Self::STRIP;
            // SAFETY: the strip is a part of the square.
            unsafe {
                Self::load_strip(
                    #[inline(always)] |lane| rows[lane].wrapping_add(first * Self::ELEMENT),
                    #[inline(always)] |column, x| put(first + column, x),
                );
            }
        });
    }

    /// Does nothing, but has to have the value in a register at this point of the code.
    #[inline(always)]
    fn pin(self) {}

    /// A constant, in every lane.
    #[inline(always)]
    fn constant(self, re: f64, im: f64) -> Self {
        // SAFETY: `self` proves the instruction set.
        unsafe { Self::splat_complex(Real::from_f64(re), Real::from_f64(im)) }
    }

    /// The complex product with the numbers whose parts fill `re` and `im`.
    #[inline(always)]
    fn times_parts(self, re: Self, im: Self) -> Self {
        self.mul_sub_add(re, self.swap().mul(im))
    }

    /// The complex product, lane by lane.
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.times_parts(other.real(), other.imag())
    }

    /// The complex product with the vector at `by`, which one more real number has to follow. Two
    /// loads spread its parts with no shuffle.
    #[inline(always)]
    unsafe fn times_vector_at(self, by: *const u8) -> Self {
        // SAFETY: the second load ends with the number that follows the vector.
        let (re, im) = unsafe { (Self::load(by), Self::load(by.wrapping_add(Self::WIDTH))) };
        self.times_parts(re.real(), im.real())
    }

    /// The complex product with the one number at `by`.
    #[inline(always)]
    unsafe fn times_number_at(self, by: *const u8) -> Self {
        let im = by.wrapping_add(Self::WIDTH);
        // SAFETY: these are the two parts of the number.
        unsafe { self.times_parts(Self::load_real(by), Self::load_real(im)) }
    }
}

#[repr(C, packed)]
struct Unaligned<E>(E);

/// `read_unaligned` with its [`bounds`] checked, and without the layers of calls that every kernel
/// would have to inline.
#[inline(always)]
pub(crate) unsafe fn read<E: Copy>(from: *const u8) -> E {
    bounds::check_read(from, size_of::<E>());
    // SAFETY: `from` covers an `E`, and a packed struct needs no alignment.
    unsafe { (*(from as *const Unaligned<E>)).0 }
}

/// The same for `write_unaligned`.
#[inline(always)]
pub(crate) unsafe fn write<E: Copy>(to: *mut u8, value: E) {
    bounds::check_write(to, size_of::<E>());
    // SAFETY: `to` covers an `E`, and a packed struct needs no alignment.
    unsafe { (*(to as *mut Unaligned<E>)).0 = value }
}

/// The address of entry `index`, in an array whose entries lie `stride` bytes apart.
#[inline(always)]
pub(crate) fn entry(start: *const u8, index: usize, stride: isize) -> *mut u8 {
    start.wrapping_offset(stride.wrapping_mul(index as isize)).cast_mut()
}

/// The address of vector `index` of a packed array.
#[inline(always)]
pub(crate) fn vector_at<V: Vector>(start: *const u8, index: usize) -> *mut u8 {
    entry(start, index, V::BYTES as isize)
}

/// The address of complex number `index` of a packed array.
#[inline(always)]
pub(crate) fn element_at<V: Vector>(start: *const u8, index: usize) -> *mut u8 {
    entry(start, index, V::ELEMENT as isize)
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    let _ = address;
}

/// Defines methods that are one expression each, and always inlined.
macro_rules! inlined {
    ($($(@$unsafe:tt)? fn $name:ident $arguments:tt -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] $($unsafe)? fn $name $arguments -> $result { $body })*
    };
}
use inlined;

/// Defines methods of a vector that are one expression of intrinsics each.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($(fn $name:ident $arguments:tt -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name $arguments -> $result {
            // SAFETY: `self` proves the instruction set, and no memory is touched.
            unsafe { $body }
        }
    )*};
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use intrinsics;

/// The items of [`Vector`] that differ between x86's vectors only in the names of instructions.
#[cfg(target_arch = "x86_64")]
macro_rules! x86_arithmetic {
    ($real:ty, $splat:ident, $add:ident, $sub:ident, $mul:ident, $fmadd:ident, $fnmadd:ident,
     $fmaddsub:ident) => {
        type Real = $real;
        const LANES: usize = size_of::<Self>() / size_of::<[$real; 2]>();

        #[inline(always)]
        unsafe fn splat(value: $real) -> Self {
            // SAFETY: the caller vouches for the instruction set.
            Self(unsafe { $splat(value) })
        }

        #[inline(always)]
        unsafe fn splat_complex(re: $real, im: $real) -> Self {
            // SAFETY: a vector is its lanes and nothing else.
            unsafe { transmute([[re, im]; Self::LANES]) }
        }

        #[inline(always)]
        unsafe fn load_planes(re: *const u8, im: *const u8) -> Self {
            // SAFETY: each plane is half a vector.
            unsafe { Self::load_halves(re, im) }.interleave()
        }

        #[inline(always)]
        unsafe fn store_planes(self, re: *mut u8, im: *mut u8) {
            // SAFETY: each plane is half a vector.
            unsafe { self.deinterleave().store_halves(re, im) }
        }

        #[inline(always)]
        fn pin(self) {
            // SAFETY: `self` proves the instruction set.
            unsafe { pin(transmute::<Self, Bits>(self)) }
        }

        intrinsics! {
            fn add(self, other: Self) -> Self = Self($add(self.0, other.0));
            fn sub(self, other: Self) -> Self = Self($sub(self.0, other.0));
            fn mul(self, other: Self) -> Self = Self($mul(self.0, other.0));
            fn mul_add(self, by: Self, to: Self) -> Self = Self($fmadd(self.0, by.0, to.0));
            fn mul_sub_from(self, by: Self, from: Self) -> Self = Self($fnmadd(self.0, by.0, from.0));
            fn mul_sub_add(self, by: Self, other: Self) -> Self = Self($fmaddsub(self.0, by.0, other.0));
            fn first(self) -> [$real; 2] = transmute::<Self, [[$real; 2]; Self::LANES]>(self)[0];
        }
    };
}
#[cfg(target_arch = "x86_64")]
use x86_arithmetic;

/// Repeats `body` for each `index` below a constant `count` of at most 8. Whether arrays of vectors
/// stay in registers must not hang on the optimiser's limits for unrolling.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:block) => {
        $crate::vector::unrolled!(@each $index, $count, $body, 0 1 2 3 4 5 6 7)
    };
    (@each $index:ident, $count:expr, $body:block, $($value:literal)*) => {{
        const { assert!($count <= 8) };
        $(if const { $value < $count } {
            // The remainder keeps indices in range in the copies that never run.
            let $index: usize = const { $value % $count };
            $body
        })*
    }};
}
pub(crate) use unrolled;
