//! Images: memory that kernels read through a sampler. The host sees one as packed rows of pixels.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use bytemuck::Pod;
use crossfft_core::{Error, Result};

use super::memory::RawMemory;
use super::query::Decode;
use super::status::Status;
use super::{
    ChannelOrder, ChannelType, Context, Event, Memory, MemoryFlags, MemoryType, Queue, cl,
};

/// How a pixel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    /// Its channels.
    pub order: ChannelOrder,
    /// The type of each.
    pub channel_type: ChannelType,
}

impl Decode for ImageFormat {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (order, channel_type) = bytes.split_at_checked(4)?;
        Some(Self { order: Decode::decode(order)?, channel_type: Decode::decode(channel_type)? })
    }
}

/// The sort and the size of an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageShape {
    /// A width.
    D1(usize),
    /// A width and a height.
    D2(usize, usize),
    /// A width, a height and a depth.
    D3(usize, usize, usize),
    /// A width and a number of layers.
    D1Array(usize, usize),
    /// A width, a height and a number of layers.
    D2Array(usize, usize, usize),
}

impl ImageShape {
    fn region(self) -> [usize; 3] {
        match self {
            Self::D1(x) => [x, 1, 1],
            Self::D2(x, y) | Self::D1Array(x, y) => [x, y, 1],
            Self::D3(x, y, z) | Self::D2Array(x, y, z) => [x, y, z],
        }
    }

    fn descriptor(self) -> cl::cl_image_desc {
        let (sort, [width, height, depth, layers]) = match self {
            Self::D1(x) => (MemoryType::Image1d, [x, 0, 0, 0]),
            Self::D2(x, y) => (MemoryType::Image2d, [x, y, 0, 0]),
            Self::D3(x, y, z) => (MemoryType::Image3d, [x, y, z, 0]),
            Self::D1Array(x, layers) => (MemoryType::Image1dArray, [x, 0, 0, layers]),
            Self::D2Array(x, y, layers) => (MemoryType::Image2dArray, [x, y, 0, layers]),
        };
        // SAFETY: the descriptor is integers and a pointer, for which zero means "none".
        let mut descriptor: cl::cl_image_desc = unsafe { std::mem::zeroed() };
        descriptor.image_type = sort.to_raw();
        (descriptor.image_width, descriptor.image_height) = (width, height);
        (descriptor.image_depth, descriptor.image_array_size) = (depth, layers);
        descriptor
    }

    /// A small image of the same sort. Some drivers take no depth of 1.
    fn sample(self) -> Self {
        match self {
            Self::D1(_) => Self::D1(2),
            Self::D2(..) => Self::D2(2, 2),
            Self::D3(..) => Self::D3(2, 2, 2),
            Self::D1Array(..) => Self::D1Array(2, 2),
            Self::D2Array(..) => Self::D2Array(2, 2, 2),
        }
    }

    fn check(self, pixels: usize) -> Result<()> {
        if pixels > 0 && self.region().into_iter().try_fold(1, usize::checked_mul) == Some(pixels) {
            return Ok(());
        }
        Err(Error::Invalid(format!("{pixels} pixels do not make an image of shape {self:?}")))
    }
}

/// An image whose pixels are `T`, such as `[f32; 4]`. A clone refers to the same memory.
#[derive(Clone, Debug)]
pub struct Image<T> {
    memory: Memory,
    shape: ImageShape,
    pixel: PhantomData<fn() -> T>,
}

impl<T: Pod> Image<T> {
    /// An image that starts as a copy of `pixels`, in the context of `queue`.
    pub fn from_slice(
        queue: &Queue,
        flags: MemoryFlags,
        format: ImageFormat,
        shape: ImageShape,
        pixels: &[T],
    ) -> Result<Self> {
        shape.check(pixels.len())?;
        super::buffer::check_flags(flags)?;
        let context = queue.context()?;
        let sort = MemoryType::from_raw(shape.descriptor().image_type);
        let access =
            flags & (MemoryFlags::READ_WRITE | MemoryFlags::READ_ONLY | MemoryFlags::WRITE_ONLY);
        // PoCL aborts on some formats that it does not know.
        if !context.image_formats(access, sort)?.contains(&format) {
            return Err(Error::Unsupported(format!("the device has no {sort:?} of {format:?}")));
        }
        // The driver reads the pixels as it makes the image, so their size is checked on another.
        // SAFETY: no host memory is given.
        let sample =
            unsafe { Self::create(&context, access, format, shape.sample(), ptr::null()) }?;
        let (needed, size) = (sample.pixel_size()?, size_of::<T>());
        if needed != size {
            let message = format!("a pixel of {format:?} has {needed} bytes, not {size}");
            return Err(Error::Invalid(message));
        }
        let flags = flags | MemoryFlags::COPY_HOST_PTR;
        // SAFETY: the pixels have the format's size and the shape's count, and are only copied.
        unsafe { Self::create(&context, flags, format, shape, pixels.as_ptr()) }
    }

    /// # Safety
    /// `pixels` is null or covers the packed image, and the flags do not let the driver keep it.
    unsafe fn create(
        context: &Context,
        flags: MemoryFlags,
        format: ImageFormat,
        shape: ImageShape,
        pixels: *const T,
    ) -> Result<Self> {
        let raw_format = cl::cl_image_format {
            image_channel_order: format.order.to_raw(),
            image_channel_data_type: format.channel_type.to_raw(),
        };
        let (descriptor, host) = (shape.descriptor(), pixels as *mut c_void);
        // SAFETY: both descriptions are live; the rest is the caller's promise.
        let raw = unsafe {
            cl::create_image(context.as_raw(), flags.bits(), &raw_format, &descriptor, host)
        };
        let raw = RawMemory::owning(raw.during("clCreateImage")?);
        Ok(Self { memory: Memory::new(raw, context.clone(), false), shape, pixel: PhantomData })
    }

    /// Replaces every pixel, after `wait`. `pixels` is free again on return.
    pub fn write(&self, queue: &Queue, pixels: &[T], wait: &[Event]) -> Result<Event> {
        self.shape.check(pixels.len())?;
        let _claim = self.memory.claim(queue)?;
        let (raw, origin, region) = (self.memory.as_raw(), [0; 3], self.shape.region());
        queue.transfer("clEnqueueWriteImage", wait, |count, events| {
            let (at, size, host) = (origin.as_ptr(), region.as_ptr(), pixels.as_ptr() as *mut _);
            // SAFETY: the call blocks, and only reads `pixels`, which cover the packed image.
            unsafe {
                cl::enqueue_write_image(queue.as_raw(), raw, 1, at, size, 0, 0, host, count, events)
            }
        })
    }

    /// Copies every pixel to the host, after `wait`, and waits for them.
    pub fn read(&self, queue: &Queue, pixels: &mut [T], wait: &[Event]) -> Result<Event> {
        self.shape.check(pixels.len())?;
        let _claim = self.memory.claim(queue)?;
        let (raw, origin, region) = (self.memory.as_raw(), [0; 3], self.shape.region());
        queue.transfer("clEnqueueReadImage", wait, |count, events| {
            let (at, size, host) = (origin.as_ptr(), region.as_ptr(), pixels.as_mut_ptr().cast());
            // SAFETY: the call blocks, `pixels` cover the packed image, and any bytes are a `T`.
            unsafe {
                cl::enqueue_read_image(queue.as_raw(), raw, 1, at, size, 0, 0, host, count, events)
            }
        })
    }

    /// The memory object, for its queries and its raw handle.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    queries! {
        "clGetImageInfo", |this, key| cl::get_image_data(this.memory.as_raw(), key);
        /// How a pixel is stored.
        format: ImageFormat = CL_IMAGE_FORMAT,
        /// The bytes in a pixel.
        pixel_size: usize = CL_IMAGE_ELEMENT_SIZE,
        /// The bytes between rows on the device.
        row_pitch: usize = CL_IMAGE_ROW_PITCH,
        /// The bytes between slices or layers on the device.
        slice_pitch: usize = CL_IMAGE_SLICE_PITCH,
        /// Its width.
        width: usize = CL_IMAGE_WIDTH,
        /// Its height; zero in 1-D.
        height: usize = CL_IMAGE_HEIGHT,
        /// Its depth; zero but in 3-D.
        depth: usize = CL_IMAGE_DEPTH,
        /// Its layers; zero but in an array.
        array_size: usize = CL_IMAGE_ARRAY_SIZE,
    }
}
