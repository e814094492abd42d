//! The conformance suite that every crossfft backend passes.
