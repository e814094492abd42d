//! Faults planted in the generated kernels.
