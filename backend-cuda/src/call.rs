//! Calls a function of an NVIDIA library, and turns its status into an error.
//!
//! cudarc's bindings give the types of the arguments, but the call goes straight to the library.
//! A binding panics if its function is absent, and returns the status as a Rust enum, for which a
//! code that another version of the library has added or kept is undefined behaviour.

use std::mem;
use std::sync::OnceLock;

use crossfft_core::Error;

use crate::libraries::Symbol;
use crate::status::Status;

/// A call that failed.
pub(crate) struct Failure {
    /// None if the function is absent.
    code: Option<u32>,
    call: &'static str,
    pub status: String,
}

impl Failure {
    pub fn is(&self, status: impl Status) -> bool {
        self.code == Some(status.code())
    }

    #[cold]
    pub fn absent(call: &'static str) -> Self {
        Self { code: None, call, status: "no such function: the library is too old".into() }
    }

    #[cold]
    fn new<S: Status>(call: &'static str, code: u32) -> Self {
        let status = S::name(code).unwrap_or_else(|| format!("status {code}"));
        Self { code: Some(code), call, status }
    }

    /// This is not a `From`, which would spoil the inference of `?` in every dependent crate.
    pub fn into_error(self) -> Error {
        Error::Driver { call: self.call, status: self.status }
    }
}

/// The type of one of cudarc's bindings.
pub(crate) trait Binding: Copy {
    type Status: Status;
    /// The type of the library's own function.
    type Function: Copy;

    /// # Safety
    /// The binding is that of `name`, whose library is there, and `symbol` serves no other name.
    #[inline]
    unsafe fn find(self, name: &str, symbol: &OnceLock<Symbol>) -> Symbol<Self::Function> {
        match *symbol.get_or_init(|| Self::Status::symbol(name)) {
            // SAFETY: both are function pointers, and the second has the function's true type.
            Symbol::Loaded(function) => Symbol::Loaded(unsafe { mem::transmute_copy(&function) }),
            Symbol::Linked => Symbol::Linked,
            Symbol::Absent => Symbol::Absent,
        }
    }

    /// Every library's code for success is zero.
    #[inline]
    fn check(self, call: &'static str, code: u32) -> Result<(), Failure> {
        if code == 0 { Ok(()) } else { Err(Failure::new::<Self::Status>(call, code)) }
    }

    #[inline]
    fn check_linked(self, call: &'static str, status: Self::Status) -> Result<(), Failure> {
        match status.code() {
            0 => Ok(()),
            code => Err(Failure { code: Some(code), call, status: format!("{status:?}") }),
        }
    }
}

macro_rules! bindings {
    ($($first:ident $($rest:ident)*)?) => {
        impl<S: Status $(, $first $(, $rest)*)?> Binding for unsafe fn($($first $(, $rest)*)?) -> S {
            type Status = S;
            type Function = unsafe extern "C" fn($($first $(, $rest)*)?) -> u32;
        }
        $(bindings!($($rest)*);)?
    };
}
bindings!(A B C D E F G H I J K L);

/// Calls a function of the `sys` module in scope. It is `unsafe`, and the library must be there.
macro_rules! attempt {
    (@type_of $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {{
        use $crate::call::{Binding as _, Failure};
        use $crate::libraries::Symbol;
        static SYMBOL: std::sync::OnceLock<Symbol> = std::sync::OnceLock::new();
        let binding: unsafe fn($($crate::call::attempt!(@type_of $argument)),*) -> _ = sys::$name;
        let name = stringify!($name);
        match binding.find(name, &SYMBOL) {
            Symbol::Loaded(function) => binding.check(name, function($($argument),*)),
            Symbol::Linked => binding.check_linked(name, binding($($argument),*)),
            Symbol::Absent => Err(Failure::absent(name)),
        }
    }};
}

/// Like [`attempt`], for a caller to whom every failure is alike.
macro_rules! call {
    ($($call:tt)*) => { $crate::call::attempt!($($call)*).map_err($crate::call::Failure::into_error) };
}
pub(crate) use {attempt, call};

/// The error of one of cudarc's safe calls, which wraps `call`.
pub(crate) fn failed(call: &'static str) -> impl Fn(cudarc::driver::DriverError) -> Error {
    move |error| Error::Driver { call, status: format!("{:?}", error.0) }
}
