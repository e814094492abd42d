//! The kernels of each instruction set, for `f32` and for `f64`.
//!
//! A kernel is inlined whole into an entry point that enables the instruction set. The compiler
//! makes a unit of work of each module, so each type of vector has modules of its own, and they
//! compile side by side.

use crate::Kernels;

/// Defines entry points, each of which passes its arguments on to a kernel.
macro_rules! entry_points {
    ($enable:meta; $(fn $name:ident [$($generics:tt)*] $arguments:tt $(where $($radix:ident),*)? = $kernel:expr;)*) => {$(
        #[$enable]
        pub unsafe fn $name<$($generics)*> $arguments $(where $(Fixed<$radix>: Butterfly),*)? {
            // SAFETY: this function enables the instruction set, and asks of its caller just what
            // the kernel does.
            unsafe { $kernel }
        }
    )*};
}

/// Defines a module whose `KERNELS` are those of one type of vector.
macro_rules! instantiate {
    ($module:ident, $vector:ty, $straight_lines:expr, registers = $registers:literal, $enable:meta) => {
        mod $module {
            use std::ops::Range;

            use crate::across::cells::{self, Factor, Link, Merge};
            use crate::across::matrix::ColumnMatrix;
            use crate::across::stage::{self, Stage};
            use crate::across::tiny_rows::{self, TinyRows};
            use crate::across::transfer::{self, FourStepTwiddles, Lines};
            use crate::across::{Block, Cell, Place};
            use crate::along::cooley_tukey::{self, LineStage};
            use crate::along::in_registers::{self, InRegisters};
            use crate::along::{Batch, direct, elementwise, makhoul, matrix, real};
            use crate::butterfly::{Butterfly, Fixed, Identity};
            use crate::butterfly::any_odd::AnyOdd;
            use crate::butterfly::MAX_FIXED_RADIX;
            use crate::vector::Vector;
            use crate::{Kernels, MAX_ODD_RADIX, Radix, Stream, Table};

            type V = $vector;
            type Address = *mut u8;

            mod across {
                use super::*;

                entry_points! { $enable;
                    fn stage[const R: usize, const TWIDDLED: bool](arguments: &Stage) where R =
                        stage::run::<V, _>(arguments, Fixed::<R>, TWIDDLED);
                    fn odd_stage[](arguments: &Stage) = stage::run::<V, _>(
                        arguments,
                        AnyOdd::new(arguments.radix, arguments.roots),
                        arguments.twiddles.is_some(),
                    );
                    fn copy_stage[](arguments: &Stage) = stage::run::<V, _>(arguments, Identity(arguments.radix), false);
                    fn load_rows[](block: Block, lines: &Lines) = transfer::load_rows::<V>(block, lines);
                    fn store_rows[](block: Block, lines: &Lines) = transfer::store_rows::<V>(block, lines);
                    fn columns[const STORE: bool, const PLANES: bool](block: Block, lines: &Lines) =
                        transfer::columns::<V, STORE, PLANES>(block, lines);
                    fn scattered[const STORE: bool](block: Block, lines: &Lines) =
                        transfer::scattered::<V, STORE>(block, lines);
                    fn store_twiddled[](block: Block, lines: &Lines, by: &FourStepTwiddles, first: usize) =
                        transfer::store_twiddled::<V>(block, lines, by, first);
                    fn zero[](block: Block, list: &[Cell]) = cells::zero::<V>(block, list);
                    fn multiply[](block: Block, list: &[Link], by: &Table) = cells::multiply::<V>(block, list, by);
                    fn add[](block: Block, list: &[Merge]) = cells::add::<V>(block, list);
                    fn repack[](block: Block, list: &[Merge], by: &Table) = cells::repack::<V>(block, list, by);
                    fn split_pairs[](block: Block, list: &[[Link; 2]], by: &Table) =
                        cells::split_pairs::<V>(block, list, by);
                    fn apply_factor[](block: Block, list: &[Link], by: &Factor) =
                        cells::apply_factor::<V>(block, list, by);
                    fn column_matrix[](by: &ColumnMatrix, from: Address, to: Address, batch: &Batch) =
                        crate::across::matrix::run::<V>(by, from, to, batch);
                    fn tiny[const R: usize](rows: &TinyRows, from: Address, to: Address, batch: &Batch) where R =
                        tiny_rows::run::<V, R>(rows, from, to, batch.lines, batch.distances);
                }
            }

            mod along {
                use super::*;

                entry_points! { $enable;
                    fn first[const R: usize](
                        stage: &LineStage, line: Address, tiles: Address, stream: &Stream, lines: usize, distance: isize
                    ) where R = cooley_tukey::first::<V, MAX_TWIDDLED_RADIX>(
                        stage, Fixed::<R>, [line, tiles], stream, (lines, distance)
                    );
                    fn odd_first[](
                        stage: &LineStage, line: Address, tiles: Address, stream: &Stream, lines: usize, distance: isize
                    ) = cooley_tukey::first::<V, MAX_ODD_RADIX>(
                        stage, AnyOdd::new(stage.radix, &stage.roots), [line, tiles], stream, (lines, distance)
                    );
                    fn middle[const R: usize](
                        stage: &LineStage, _: Address, tiles: Address, stream: &Stream, lines: usize, _: isize
                    ) where R = cooley_tukey::middle::<V>(stage, Fixed::<R>, tiles, stream, lines);
                    fn odd_middle[](
                        stage: &LineStage, _: Address, tiles: Address, stream: &Stream, lines: usize, _: isize
                    ) = cooley_tukey::middle::<V>(stage, AnyOdd::new(stage.radix, &stage.roots), tiles, stream, lines);
                    fn last[const R: usize](
                        stage: &LineStage, line: Address, tiles: Address, stream: &Stream, lines: usize, distance: isize
                    ) where R = cooley_tukey::last::<V>(stage, Fixed::<R>, [line, tiles], stream, (lines, distance));
                    fn odd_last[](
                        stage: &LineStage, line: Address, tiles: Address, stream: &Stream, lines: usize, distance: isize
                    ) = cooley_tukey::last::<V>(
                        stage, AnyOdd::new(stage.radix, &stage.roots), [line, tiles], stream, (lines, distance)
                    );
                    fn short[const A: usize, const B: usize](line: &InRegisters, from: Address, to: Address, batch: &Batch) where A, B =
                        in_registers::run::<V, A, B>(line, from, to, batch);
                    fn direct[](sums: &direct::Direct, from: Address, to: Address, batch: &Batch) =
                        direct::run::<V>(sums, from, to, batch);
                    fn row_matrix[](by: &matrix::RowMatrix, from: Address, to: Address, batch: &Batch) =
                        matrix::run::<V>(by, from, to, batch);
                    fn real_split[](split: &real::RealSplit, from: Address, to: Address, batch: &Batch) =
                        real::whole::<V>(split, from, to, batch);
                    fn real_split_part[](split: &real::RealSplit, from: Address, to: Address, range: Range<usize>) =
                        real::part::<V>(split, from, to, range);
                    fn samples[const INVERSE: bool](steps: &makhoul::Makhoul, from: Address, to: Address, batch: &Batch) =
                        makhoul::samples::<V, INVERSE>(steps, from, to, batch);
                    fn coefficients[const INVERSE: bool](steps: &makhoul::Makhoul, from: Address, to: Address, batch: &Batch) =
                        makhoul::coefficients::<V, INVERSE>(steps, from, to, batch);
                    fn multiply[](from: Address, to: Address, by: &Table, range: Range<usize>) =
                        elementwise::multiply::<V>(from, to, by, range);
                    fn gather[](from: Address, to: Address, sources: &[u32]) = elementwise::gather::<V>(from, to, sources);
                    fn interleave[](planes: Place, line: Address, len: usize, ahead: isize) =
                        elementwise::interleave::<V>(planes, line, len, ahead);
                    fn deinterleave[](planes: Place, line: Address, len: usize, ahead: isize) =
                        elementwise::deinterleave::<V>(planes, line, len, ahead);
                    fn to_complex[](from: Address, to: Address, range: Range<usize>) =
                        elementwise::to_complex::<V>(from, to, range);
                    fn to_real[](from: Address, to: Address, range: Range<usize>) =
                        elementwise::to_real::<V>(from, to, range);
                }
            }

            /// The largest radix whose twiddles and points both fit in registers.
            const MAX_TWIDDLED_RADIX: usize = 16;

            pub static KERNELS: Kernels = Kernels {
                width: V::WIDTH,
                lanes: V::LANES,
                registers: $registers,
                radices: radices![2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 20, 25, 32],
                any_odd: Radix {
                    operations: 0,
                    plain: across::odd_stage,
                    twiddled: across::odd_stage,
                    first: Some(along::odd_first),
                    middle: Some(along::odd_middle),
                    last: along::odd_last,
                    tiny_rows: None,
                },
                copy_stage: across::copy_stage,
                load: [
                    across::load_rows,
                    across::columns::<false, false>,
                    across::columns::<false, true>,
                    across::scattered::<false>,
                ],
                store: [
                    across::store_rows,
                    across::columns::<true, false>,
                    across::columns::<true, true>,
                    across::scattered::<true>,
                ],
                store_twiddled: across::store_twiddled,
                zero: across::zero,
                multiply: across::multiply,
                add: across::add,
                repack: across::repack,
                split_pairs: across::split_pairs,
                apply_factor: across::apply_factor,
                column_matrix: across::column_matrix,
                in_registers: in_registers![(2, 4), (4, 4), (4, 6), (4, 8), (4, 9), (4, 12), (8, 8), (8, 16), (16, 16)],
                straight_lines: $straight_lines,
                direct: along::direct,
                row_matrix: along::row_matrix,
                real_split: along::real_split,
                real_split_part: along::real_split_part,
                makhoul_samples: [along::samples::<false>, along::samples::<true>],
                makhoul_coefficients: [along::coefficients::<false>, along::coefficients::<true>],
                multiply_line: along::multiply,
                gather: along::gather,
                interleave: along::interleave,
                deinterleave: along::deinterleave,
                to_complex: along::to_complex,
                to_real: along::to_real,
            };
        }
    };
}

/// [`Kernels::radices`], of those butterflies that suit the vectors. No other is compiled.
macro_rules! radices {
    ($($radix:literal),*) => {{
        let mut radices = [None; MAX_FIXED_RADIX + 1];
        $(
            let radix = $radix;
            let is_small = radix <= MAX_TWIDDLED_RADIX;
            let has_strips = V::STRIP <= radix && radix <= tiny_rows::MAX_POINTS;
            if radix <= V::MAX_RADIX {
                radices[radix] = Some(Radix {
                    operations: Fixed::<$radix>::OPERATIONS,
                    plain: across::stage::<$radix, false>,
                    twiddled: across::stage::<$radix, true>,
                    first: if is_small && radix >= V::LANES { Some(along::first::<$radix>) } else { None },
                    middle: if is_small { Some(along::middle::<$radix>) } else { None },
                    last: along::last::<$radix>,
                    tiny_rows: if has_strips { Some(across::tiny::<$radix>) } else { None },
                });
            }
        )*
        radices
    }};
}

/// [`Kernels::in_registers`], in the same way.
macro_rules! in_registers {
    ($(($first:literal, $last:literal)),*) => {
        [$(if in_registers::suits::<V>($first, $last) {
            Some(([$first, $last], along::short::<$first, $last>))
        } else {
            None
        }),*]
    };
}

/// Defines a module whose `KERNELS` are the [`Kernels::straight_lines`] of a vector with one lane.
#[cfg(target_arch = "x86_64")]
macro_rules! straight_lines {
    ($module:ident, $vector:ty, $enable:meta) => {
        // Those that are left out are as fast by another kernel.
        straight_lines!($module, $vector, $enable;
            Complex by complex: 2 3 4 5 6 7 8 9 10 11 12 13 14 15 18 20 27;
            Pairs by pairs: 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16;
            Samples by samples: 2 3 5 7 9;
            Matrix by matrix: 2 3 4 5 6 7 8 9 10;
        );
    };
    ($module:ident, $vector:ty, $enable:meta; $($form:ident by $kernel:ident: $($radix:literal)*;)*) => {
        mod $module {
            use crate::along::straight_line::{self, Form, StraightLine, StraightLineKernel};
            use crate::butterfly::{Butterfly, Fixed};

            entry_points! { $enable; $(
                fn $kernel[const R: usize](line: &StraightLine, from: *mut u8, to: *mut u8) where R =
                    straight_line::$kernel::<$vector, R>(line, from, to);
            )*}

            pub const KERNELS: &[StraightLineKernel] = &[$($(StraightLineKernel {
                form: Form::$form,
                radix: $radix,
                operations: Fixed::<$radix>::OPERATIONS,
                run: $kernel::<$radix>,
            },)*)*];
        }
    };
}

#[cfg(target_arch = "x86_64")]
straight_lines!(
    fma128_single,
    crate::vector::fma128::Fma128F32,
    target_feature(enable = "avx2,fma")
);
#[cfg(target_arch = "x86_64")]
straight_lines!(
    fma128_double,
    crate::vector::fma128::Fma128F64,
    target_feature(enable = "avx2,fma")
);

/// Defines the kernels of an instruction set, for `f32` and for `f64`.
macro_rules! instruction_set {
    ($(#[$attribute:meta])* $name:ident in $module:ident: $single:ty, $double:ty,
     straight_lines = [$single_lines:expr, $double_lines:expr], $($rest:tt)*) => {
        $(#[$attribute])*
        mod $module {
            instantiate!(single, $single, $single_lines, $($rest)*);
            instantiate!(double, $double, $double_lines, $($rest)*);
            pub(super) use {double::KERNELS as DOUBLE, single::KERNELS as SINGLE};
        }

        $(#[$attribute])*
        pub static $name: [&Kernels; 2] = [&$module::SINGLE, &$module::DOUBLE];
    };
}

instruction_set! {
    /// The kernels that use no vector instructions.
    SCALAR in scalar: crate::vector::scalar::Scalar<f32>, crate::vector::scalar::Scalar<f64>,
    straight_lines = [&[], &[]], registers = 12, cfg(all())
}

instruction_set! {
    /// The kernels that need NEON.
    #[cfg(target_arch = "aarch64")]
    NEON in neon: crate::vector::neon::NeonF32, crate::vector::neon::NeonF64,
    straight_lines = [&[], &[]], registers = 26, target_feature(enable = "neon")
}

instruction_set! {
    /// The kernels that need WebAssembly's SIMD128. An engine may have as few registers as x86.
    #[cfg(target_arch = "wasm32")]
    SIMD128 in simd128: crate::vector::simd128::Simd128F32, crate::vector::simd128::Simd128F64,
    straight_lines = [&[], &[]], registers = 12, target_feature(enable = "simd128")
}

instruction_set! {
    /// The kernels that need AVX2 and FMA.
    #[cfg(target_arch = "x86_64")]
    AVX2 in avx2: crate::vector::avx2::Avx2F32, crate::vector::avx2::Avx2F64,
    straight_lines = [crate::instances::fma128_single::KERNELS, crate::instances::fma128_double::KERNELS],
    registers = 12, target_feature(enable = "avx2,fma")
}

instruction_set! {
    /// The kernels that need those, and AVX-512 F, BW, DQ and VL.
    #[cfg(target_arch = "x86_64")]
    AVX512 in avx512: crate::vector::avx512::Avx512F32, crate::vector::avx512::Avx512F64,
    straight_lines = [&[], &[]], registers = 26, target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")
}
