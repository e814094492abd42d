//! The CPU backend of crossfft.
