//! Typed queries: the bytes of a `clGet*Info` answer, decoded by the type that is asked for.

use crossfft_core::{Error, Result};

use super::status::Status;

pub(super) trait Decode: Sized {
    /// `None` if the bytes are not a value of this type.
    fn decode(bytes: &[u8]) -> Option<Self>;
}

pub(super) fn answer<T: Decode>(call: &'static str, bytes: Result<Vec<u8>, i32>) -> Result<T> {
    let bytes = bytes.during(call)?;
    T::decode(&bytes).ok_or_else(|| Error::Driver {
        call,
        status: format!("{} bytes that are no {}", bytes.len(), std::any::type_name::<T>()),
    })
}

/// Defines one method for each query, given how to ask the driver.
macro_rules! queries {
    (
        $call:literal, |$this:ident, $key:ident| $ask:expr;
        $($(#[$doc:meta])* $name:ident: $type:ty = $constant:ident,)+
    ) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\n`", stringify!($constant), "`.")]
        pub fn $name(&self) -> crossfft_core::Result<$type> {
            let ($this, $key) = (self, super::cl::$constant);
            super::query::answer($call, $ask)
        }
    )+};
}

macro_rules! plain {
    ($($type:ty),+) => {$(
        impl Decode for $type {
            fn decode(bytes: &[u8]) -> Option<Self> {
                bytemuck::try_pod_read_unaligned(bytes).ok()
            }
        }
    )+};
}
plain!(i32, u32, u64, usize, [usize; 3]);

impl Decode for bool {
    fn decode(bytes: &[u8]) -> Option<Self> {
        u32::decode(bytes).map(|value| value != 0)
    }
}

impl Decode for String {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let text = bytes.split(|&byte| byte == 0).next()?;
        Some(String::from_utf8_lossy(text).into_owned())
    }
}

/// A list of names, which OpenCL separates by spaces or by semicolons.
impl Decode for Vec<String> {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let text = String::decode(bytes)?;
        Some(text.split([' ', ';']).filter(|name| !name.is_empty()).map(Into::into).collect())
    }
}

impl Decode for Vec<usize> {
    fn decode(bytes: &[u8]) -> Option<Self> {
        bytes.chunks(size_of::<usize>()).map(usize::decode).collect()
    }
}
