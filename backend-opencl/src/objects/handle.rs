//! The ownership rule of every object: a handle holds exactly one of the driver's references.

/// Defines a counted handle. OpenCL keeps an object, and those it depends on, until its last
/// reference and its last command are gone, which is what makes any drop order sound.
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $retain:ident, $release:ident, $call:literal) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        $visibility struct $name(pub(super) *mut std::ffi::c_void);

        // SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, which `Kernel` locks for.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for $name {}

        impl $name {
            /// The driver's handle, which is valid while `self` lives.
            pub fn as_raw(&self) -> *mut std::ffi::c_void {
                self.0
            }

            /// Takes a new reference to an object made elsewhere. The caller keeps its own.
            ///
            /// # Safety
            /// `raw` is a live object of this kind.
            pub unsafe fn from_raw(raw: *mut std::ffi::c_void) -> crossfft_core::Result<Self> {
                // SAFETY: the caller's promise.
                super::status::Status::during(unsafe { super::cl::$retain(raw) }, $call)?;
                Ok(Self(raw))
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                // SAFETY: the object is live, so this only counts, and cannot fail.
                let _ = unsafe { super::cl::$retain(self.0) };
                Self(self.0)
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this gives up the one reference that `self` holds.
                let _ = unsafe { super::cl::$release(self.0) };
            }
        }

        impl super::query::Decode for Option<$name> {
            fn decode(bytes: &[u8]) -> Option<Self> {
                match <usize as super::query::Decode>::decode(bytes)? {
                    0 => Some(None),
                    // SAFETY: the driver gave this handle for an object that keeps it alive.
                    raw => unsafe { $name::from_raw(raw as _) }.ok().map(Some),
                }
            }
        }

        impl super::query::Decode for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                <Option<Self> as super::query::Decode>::decode(bytes)?
            }
        }
    };
}
