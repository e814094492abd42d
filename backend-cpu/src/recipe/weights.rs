//! The constants of the cost model: how long each thing that an algorithm counts takes.

/// Defines [`Weights`], and its view as a list for the program that fits it.
macro_rules! weights {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The times of one instruction set, in nanoseconds on the machine that they were fitted on.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub(crate) struct Weights {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Weights {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// In the order of [`NAMES`](Self::NAMES).
            pub fn each_mut(&mut self) -> impl Iterator<Item = &mut f64> {
                [$(&mut self.$name),*].into_iter()
            }
        }
    };
}

weights! {
    /// Starting a pass that has loops.
    pass,
    /// A call of a kernel along lines.
    line_call,
    /// A call of a kernel on a block.
    block_call,

    /// One vector operation of a butterfly along lines.
    line_operation,
    /// The loop round one such butterfly.
    line_butterfly,
    /// Starting one run of neighbouring butterflies there.
    line_run,
    /// One vector through a first stage: its load, twiddle, transposition and store.
    first_stage_vector,
    /// One vector through a middle stage: its load, twiddle and store.
    middle_stage_vector,
    /// One vector through a last stage: its load and store.
    last_stage_vector,
    /// What a vector of a line adds if it does not start on a multiple of its size.
    misaligned_vector,
    /// One vector of a line that stays in registers, besides its butterflies.
    in_registers_vector,
    /// One vector of lines that are transposed in registers, besides its butterfly.
    butterfly_rows_vector,
    /// A call of a straight-line kernel.
    straight_line,
    /// One of its vector operations, with its share of the loads and stores.
    straight_line_operation,

    /// One vector operation of a butterfly across lines.
    block_operation,
    /// The loop round one such butterfly.
    block_butterfly,
    /// The load and store of one vector in a stage across lines.
    block_stage_vector,
    /// The twiddle of one.
    block_twiddle,
    /// Starting the butterflies of one site, or the moves of one row, for all the vectors of a block.
    block_site,
    /// What a vector of adjacent columns adds if it does not start on a multiple of its size.
    misaligned_column,
    /// One vector through a kernel that follows a list of cells.
    cell_vector,
    /// Moving one vector between rows and a block.
    rows_vector,
    /// The same for columns, where no stage does it.
    columns_vector,
    /// The same for planes.
    planes_vector,
    /// Moving one pair of numbers by itself.
    scattered_pair,
    /// The four-step twiddle of one vector.
    four_step_twiddle,

    /// One point of a butterfly that does not fit in the registers.
    spilled_point,
    /// One of the `(r/2)²` terms of a butterfly of any odd radix `r`.
    odd_radix_term,
    /// One point of such a butterfly.
    odd_radix_point,
    /// One vector of a butterfly whose points overfill a set of the first-level cache.
    conflict_vector,
    /// The same where they just fill one.
    full_set_vector,
    /// One vector through one stage, where the stages work on more than the first-level cache.
    l2_stage_vector,
    /// What that adds where they work on more than the second-level cache.
    l3_stage_vector,
    /// One cache line of a pass's data, where that is larger than the first-level cache.
    l2_data_line,
    /// What that adds where it is larger than the second-level cache.
    l3_data_line,
    /// What such a line adds when it goes through a block as a part of a row.
    far_rows_line,
    /// The same for a part of a column.
    far_columns_line,

    /// One point of a butterfly past the eighth, whose address no register is left for.
    spilled_address,

    /// One line by direct summation, besides its terms.
    direct_line,
    /// One term of those sums, for one vector of bins.
    direct_term,
    /// One step of a chain of multiply-adds that nothing overlaps.
    dependent_step,
    /// One multiply-add of a vector with a matrix.
    matrix_term,
    /// One vector of such a product's result.
    matrix_vector,
    /// What a load or store of a part of a vector adds.
    partial_vector,

    /// One vector of a real line's post-processing.
    real_split_vector,
    /// One line's, besides its vectors.
    real_split_line,
    /// One pair of samples of a line that is too short for that to use vectors.
    real_split_pair,
    /// One element that is left over after a line's whole vectors.
    leftover_element,
    /// One vector through both of Makhoul's steps.
    makhoul_vector,
    /// One vector of a product with a table, or of a change of layout.
    product_vector,
    /// One element of Rader's permutation.
    gathered_element,
    /// What that adds where the line is larger than the second-level cache.
    far_gathered_element,
    /// One line of Rader's or Bluestein's algorithm, besides its elements.
    convolution_line,
    /// Copying one line that is not packed, besides its elements.
    copied_line,
    /// One of its elements.
    copied_element,
    /// What that adds where each element has a cache line of its own.
    strided_element,

    /// One line of rustfft, besides its points.
    rustfft_line,
    /// One element that is gathered for it, or scattered from it.
    rustfft_moved_element,
    /// One of `n·log2 n` points of `f32` there, where `n` has no prime factor above 3.
    rustfft_smooth_point,
    /// The same where it has none above 11.
    rustfft_mixed_point,
    /// The same for any other `n`.
    rustfft_rough_point,
}

/// The weights of each instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Model {
    pub scalar: Weights,
    /// NEON and SIMD128 have not been fitted, and take these too.
    pub avx2: Weights,
    pub avx512: Weights,
}
