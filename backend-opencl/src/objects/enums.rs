//! The enumerations of OpenCL. A value that a newer driver reports is kept as `Other`.

use super::cl;
use super::query::Decode;

macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident: $raw:ty { $($variant:ident = $constant:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", stringify!($constant), "`.")] $variant,)+
            /// A value with no name here.
            Other($raw),
        }

        impl $name {
            /// The value that the driver's integer stands for.
            pub fn from_raw(raw: $raw) -> Self {
                match raw {
                    $(cl::$constant => Self::$variant,)+
                    other => Self::Other(other),
                }
            }

            /// The driver's integer.
            pub fn to_raw(self) -> $raw {
                match self {
                    $(Self::$variant => cl::$constant,)+
                    Self::Other(raw) => raw,
                }
            }
        }

        impl Decode for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                <$raw>::decode(bytes).map(Self::from_raw)
            }
        }
    };
}

enumeration! {
    /// The cache in front of a device's global memory.
    CacheType: u32 {
        None = CL_NONE,
        ReadOnly = CL_READ_ONLY_CACHE,
        ReadWrite = CL_READ_WRITE_CACHE,
    }
}

enumeration! {
    /// Whether a device's local memory is its own, or a part of its global memory.
    LocalMemoryType: u32 {
        None = CL_NONE,
        Local = CL_LOCAL,
        Global = CL_GLOBAL,
    }
}

enumeration! {
    /// The sort of a memory object.
    MemoryType: u32 {
        Buffer = CL_MEM_OBJECT_BUFFER,
        Image1d = CL_MEM_OBJECT_IMAGE1D,
        Image1dArray = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Image1dBuffer = CL_MEM_OBJECT_IMAGE1D_BUFFER,
        Image2d = CL_MEM_OBJECT_IMAGE2D,
        Image2dArray = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        Image3d = CL_MEM_OBJECT_IMAGE3D,
        Pipe = CL_MEM_OBJECT_PIPE,
    }
}

enumeration! {
    /// The channels of a pixel, in their order in memory.
    ChannelOrder: u32 {
        R = CL_R,
        A = CL_A,
        Rg = CL_RG,
        Ra = CL_RA,
        Rgb = CL_RGB,
        Rgba = CL_RGBA,
        Bgra = CL_BGRA,
        Argb = CL_ARGB,
        Abgr = CL_ABGR,
        Intensity = CL_INTENSITY,
        Luminance = CL_LUMINANCE,
        Rx = CL_Rx,
        Rgx = CL_RGx,
        Rgbx = CL_RGBx,
        Depth = CL_DEPTH,
        Srgb = CL_sRGB,
        Srgbx = CL_sRGBx,
        Srgba = CL_sRGBA,
    }
}

enumeration! {
    /// How each channel of a pixel is stored.
    ChannelType: u32 {
        SnormInt8 = CL_SNORM_INT8,
        SnormInt16 = CL_SNORM_INT16,
        UnormInt8 = CL_UNORM_INT8,
        UnormInt16 = CL_UNORM_INT16,
        UnormShort565 = CL_UNORM_SHORT_565,
        UnormShort555 = CL_UNORM_SHORT_555,
        UnormInt101010 = CL_UNORM_INT_101010,
        SignedInt8 = CL_SIGNED_INT8,
        SignedInt16 = CL_SIGNED_INT16,
        SignedInt32 = CL_SIGNED_INT32,
        UnsignedInt8 = CL_UNSIGNED_INT8,
        UnsignedInt16 = CL_UNSIGNED_INT16,
        UnsignedInt32 = CL_UNSIGNED_INT32,
        HalfFloat = CL_HALF_FLOAT,
        Float = CL_FLOAT,
    }
}

enumeration! {
    /// How a sampler reads between pixels.
    FilterMode: u32 {
        Nearest = CL_FILTER_NEAREST,
        Linear = CL_FILTER_LINEAR,
    }
}

enumeration! {
    /// What a sampler reads outside an image.
    AddressingMode: u32 {
        None = CL_ADDRESS_NONE,
        ClampToEdge = CL_ADDRESS_CLAMP_TO_EDGE,
        Clamp = CL_ADDRESS_CLAMP,
        Repeat = CL_ADDRESS_REPEAT,
        MirroredRepeat = CL_ADDRESS_MIRRORED_REPEAT,
    }
}

enumeration! {
    /// The command that an event stands for.
    CommandType: u32 {
        NdRangeKernel = CL_COMMAND_NDRANGE_KERNEL,
        Task = CL_COMMAND_TASK,
        NativeKernel = CL_COMMAND_NATIVE_KERNEL,
        ReadBuffer = CL_COMMAND_READ_BUFFER,
        WriteBuffer = CL_COMMAND_WRITE_BUFFER,
        CopyBuffer = CL_COMMAND_COPY_BUFFER,
        FillBuffer = CL_COMMAND_FILL_BUFFER,
        ReadBufferRect = CL_COMMAND_READ_BUFFER_RECT,
        WriteBufferRect = CL_COMMAND_WRITE_BUFFER_RECT,
        CopyBufferRect = CL_COMMAND_COPY_BUFFER_RECT,
        ReadImage = CL_COMMAND_READ_IMAGE,
        WriteImage = CL_COMMAND_WRITE_IMAGE,
        CopyImage = CL_COMMAND_COPY_IMAGE,
        FillImage = CL_COMMAND_FILL_IMAGE,
        CopyImageToBuffer = CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        CopyBufferToImage = CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        MapBuffer = CL_COMMAND_MAP_BUFFER,
        MapImage = CL_COMMAND_MAP_IMAGE,
        Unmap = CL_COMMAND_UNMAP_MEM_OBJECT,
        Migrate = CL_COMMAND_MIGRATE_MEM_OBJECTS,
        Marker = CL_COMMAND_MARKER,
        Barrier = CL_COMMAND_BARRIER,
        AcquireGlObjects = CL_COMMAND_ACQUIRE_GL_OBJECTS,
        ReleaseGlObjects = CL_COMMAND_RELEASE_GL_OBJECTS,
        User = CL_COMMAND_USER,
    }
}

enumeration! {
    /// How the last build of a program went.
    BuildStatus: i32 {
        Success = CL_BUILD_SUCCESS,
        None = CL_BUILD_NONE,
        Error = CL_BUILD_ERROR,
        InProgress = CL_BUILD_IN_PROGRESS,
    }
}

/// How far a command has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExecutionStatus {
    /// It is in its queue.
    Queued,
    /// It has been sent to the device.
    Submitted,
    /// The device is running it.
    Running,
    /// It has finished.
    Complete,
    /// It failed, with this negative status.
    Error(i32),
    /// A value with no name here.
    Other(i32),
}

impl ExecutionStatus {
    /// The value that the driver's integer stands for.
    pub fn from_raw(raw: i32) -> Self {
        match raw {
            cl::CL_QUEUED => Self::Queued,
            cl::CL_SUBMITTED => Self::Submitted,
            cl::CL_RUNNING => Self::Running,
            cl::CL_COMPLETE => Self::Complete,
            ..0 => Self::Error(raw),
            _ => Self::Other(raw),
        }
    }
}

impl Decode for ExecutionStatus {
    fn decode(bytes: &[u8]) -> Option<Self> {
        i32::decode(bytes).map(Self::from_raw)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_from_a_newer_driver_is_kept() {
        let order = ChannelOrder::decode(&0x4242u32.to_ne_bytes()).unwrap();
        assert_eq!((order, order.to_raw()), (ChannelOrder::Other(0x4242), 0x4242));
        assert_eq!(ExecutionStatus::from_raw(9), ExecutionStatus::Other(9));
        assert_eq!(ExecutionStatus::from_raw(-5), ExecutionStatus::Error(-5));
        let flags = crate::objects::FpConfig::decode(&(1u64 << 40).to_ne_bytes()).unwrap();
        assert_eq!(flags.bits(), 1 << 40);
    }
}
