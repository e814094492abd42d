//! Buffers, sub-buffers, mapped views, images and samplers.

use crossfft_core::Result;
use crossfft_opencl::OpenCl;
use crossfft_opencl::objects::*;

use crate::refused;

crate::tests![
    buffers_hold_what_is_written,
    a_fill_far_into_a_buffer_covers_just_its_range,
    bad_sizes_and_ranges_are_errors,
    a_sub_buffer_aliases_and_outlives_its_parent,
    a_mapped_view_is_exclusive,
    a_mapped_view_waits_for_other_queues,
    images_of_every_shape_round_trip,
    a_kernel_samples_an_image,
];

const RW: MemoryFlags = MemoryFlags::READ_WRITE;
const RGBA: ImageFormat =
    ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::Float };

fn buffers_hold_what_is_written(cl: &OpenCl) -> Result<()> {
    let queue = cl.queue();
    let from = Buffer::from_slice(cl.context(), MemoryFlags::READ_ONLY, &[1i16, 2, 3, 4])?;
    let to = Buffer::<i16>::zeroed(queue, RW, 7)?;
    from.copy_to(queue, 1..=2, &to, 4, &[])?;
    to.fill(queue, ..2, -9, &[])?;
    to.write(queue, 6, &[8], &[])?;
    to.write(queue, 7, &[], &[])?;
    let mut host = [0; 6];
    to.read(queue, 1, &mut host, &[])?;
    assert_eq!(host, [-9, 0, 0, 2, 3, 8]);
    assert_eq!((to.len(), to.cast::<u32>().len()), (7, 3));

    let memory = from.memory();
    assert_eq!((memory.memory_type()?, memory.size()?), (MemoryType::Buffer, 8));
    assert_eq!(memory.flags()?, MemoryFlags::READ_ONLY | MemoryFlags::COPY_HOST_PTR);
    assert!(memory.context() == cl.context() && memory.reference_count()? >= 1);
    Ok(())
}

fn a_fill_far_into_a_buffer_covers_just_its_range(cl: &OpenCl) -> Result<()> {
    let (queue, start, len) = (cl.queue(), 1 << 28, 5_000_000);
    let buffer = Buffer::<u32>::zeroed(queue, RW, start + len + 1)?;
    buffer.fill(queue, start..start + len, 7, &[])?;
    let mut host = vec![1; len + 2];
    buffer.read(queue, start - 1, &mut host, &[])?;
    assert_eq!((host[0], host[len + 1]), (0, 0));
    assert!(host[1..=len].iter().all(|&value| value == 7));
    Ok(())
}

fn bad_sizes_and_ranges_are_errors(cl: &OpenCl) -> Result<()> {
    let queue = cl.queue();
    refused(Buffer::<f64>::zeroed(queue, RW, usize::MAX / 8 + 2), "no buffer holds");
    refused(Buffer::<f64>::zeroed(queue, RW, 0), "no buffer holds 0");
    refused(Buffer::<u8>::zeroed(queue, RW, isize::MAX as usize), "failed with CL_");
    refused(Buffer::from_slice(cl.context(), MemoryFlags::USE_HOST_PTR, &[1u8]), "USE_HOST_PTR");
    let buffer = Buffer::<u32>::zeroed(queue, RW, 4)?;
    refused(buffer.write(queue, 3, &[1, 2], &[]), "3..5 is not within 4");
    refused(buffer.read(queue, usize::MAX, &mut [0], &[]), "not within 4");
    refused(buffer.copy_to(queue, .., &buffer, 1, &[]), "1..5 is not within 4");
    refused(buffer.copy_to(queue, ..3, &buffer, 1, &[]), "12 bytes from 0 and from 4");
    refused(buffer.cast::<[u8; 3]>().fill(queue, .., [0; 3], &[]), "pattern of 3 bytes");
    let stranger = Queue::new(&Context::new(&[cl.device().clone()])?, cl.device())?;
    refused(buffer.fill(&stranger, .., 1, &[]), "belongs to");
    Ok(())
}

fn a_sub_buffer_aliases_and_outlives_its_parent(cl: &OpenCl) -> Result<()> {
    let (queue, step) = (cl.queue(), cl.device().base_address_align_bits()? as usize / 32);
    let parent = Buffer::<u32>::zeroed(queue, RW, 2 * step)?;
    let part = parent.sub_buffer(step..step + 2)?;
    refused(parent.sub_buffer(1..), "not at byte 4");
    refused(parent.copy_to(queue, step + 1..step + 3, &part, 0, &[]), "overlap");
    assert!(part.memory().is_sub_buffer()? && !parent.memory().is_sub_buffer()?);
    assert_eq!((part.len(), part.memory().offset()?), (2, 4 * step));
    parent.write(queue, step - 1, &[5, 6, 7, 8], &[])?;
    // SAFETY: the sub-buffer is live, and is mapped only after this copy.
    let adopted = unsafe { Buffer::<u32>::from_raw(part.memory().as_raw()) }?;
    parent.copy_to(queue, step + 2..step + 3, &adopted, 1, &[])?;
    drop((parent, adopted));
    assert_eq!(*part.map(queue, ..)?, [6, 8]);
    Ok(())
}

fn a_mapped_view_is_exclusive(cl: &OpenCl) -> Result<()> {
    let queue = cl.queue();
    let buffer = Buffer::from_slice(cl.context(), RW, &[1u32, 2, 3, 4])?;
    let part = buffer.sub_buffer(..2)?;
    let mut view = buffer.map_mut(queue, 1..3, MapFlags::READ | MapFlags::WRITE)?;
    view[1] += view[0];
    assert_eq!(buffer.memory().map_count()?, 1);
    refused(part.fill(queue, .., 0, &[]), "is mapped");
    refused(buffer.clone().map(queue, ..), "mapped already");
    drop(view);
    assert_eq!(*buffer.map_mut(queue, 3.., MapFlags::WRITE_INVALIDATE_REGION)?, [0]);
    refused(buffer.map_mut(queue, .., MapFlags::READ), "READ");
    // SAFETY: the buffer is live.
    refused(
        unsafe { Buffer::<u32>::from_raw(buffer.memory().as_raw()) }?.map(queue, ..),
        "elsewhere",
    );
    let view = buffer.map(queue, ..)?;
    drop((buffer, part));
    assert_eq!(*view, [1, 2, 5, 0]);
    Ok(())
}

fn a_mapped_view_waits_for_other_queues(cl: &OpenCl) -> Result<()> {
    let (other, gate) = (Queue::new(cl.context(), cl.device())?, UserEvent::new(cl.context())?);
    let buffer = Buffer::<u32>::zeroed(cl.queue(), RW, 2)?;
    buffer.fill(&other, .., 7, &[gate.event()])?;
    drop(other);
    let opener = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        gate.complete()
    });
    assert_eq!(*buffer.map(cl.queue(), ..)?, [7, 7]);
    opener.join().unwrap()
}

fn images_of_every_shape_round_trip(cl: &OpenCl) -> Result<()> {
    let (queue, pixels) = (cl.queue(), (0..24).map(|k| [k as f32; 4]).collect::<Vec<_>>());
    if !cl.device().has_images()? {
        refused(Image::from_slice(queue, RW, RGBA, ImageShape::D1(24), &pixels), "");
        return Ok(());
    }
    assert!(cl.context().image_formats(RW, MemoryType::Image2d)?.contains(&RGBA));
    for (shape, sort, sizes) in [
        (ImageShape::D1(24), MemoryType::Image1d, [24, 0, 0, 0]),
        (ImageShape::D2(6, 4), MemoryType::Image2d, [6, 4, 0, 0]),
        (ImageShape::D3(4, 3, 2), MemoryType::Image3d, [4, 3, 2, 0]),
        (ImageShape::D1Array(8, 3), MemoryType::Image1dArray, [8, 0, 0, 3]),
        (ImageShape::D2Array(4, 3, 2), MemoryType::Image2dArray, [4, 3, 0, 2]),
    ] {
        let image = Image::from_slice(queue, RW, RGBA, shape, &pixels)?;
        assert_eq!((image.memory().memory_type()?, image.format()?), (sort, RGBA));
        assert_eq!([image.width()?, image.height()?, image.depth()?, image.array_size()?], sizes);
        assert_eq!(image.pixel_size()?, 16);
        assert!(image.row_pitch()? % 16 == 0 && image.slice_pitch()? % 16 == 0);
        let mut back = vec![[0.0; 4]; 24];
        image.read(queue, &mut back, &[])?;
        assert_eq!(back, pixels);
        refused(image.read(queue, &mut back[1..], &[]), "23 pixels");
    }
    let shape = ImageShape::D2(6, 4);
    for flags in [MemoryFlags::HOST_READ_ONLY, MemoryFlags::COPY_HOST_PTR] {
        let mut back = vec![[0.0; 4]; 24];
        Image::from_slice(queue, RW | flags, RGBA, shape, &pixels)?.read(queue, &mut back, &[])?;
        assert_eq!(back, pixels);
    }
    let hidden = Image::from_slice(queue, RW | MemoryFlags::HOST_NO_ACCESS, RGBA, shape, &pixels)?;
    assert!(hidden.memory().flags()?.contains(MemoryFlags::HOST_NO_ACCESS));
    refused(Image::from_slice(queue, RW, RGBA, ImageShape::D1(2), &[0f32; 2]), "16 bytes, not 4");
    let odd = ImageFormat { order: ChannelOrder::Other(7), ..RGBA };
    refused(Image::from_slice(queue, RW, odd, ImageShape::D1(24), &pixels), "Other(7)");
    Ok(())
}

fn a_kernel_samples_an_image(cl: &OpenCl) -> Result<()> {
    let (context, queue) = (cl.context(), cl.queue());
    let sampler = Sampler::new(context, false, AddressingMode::ClampToEdge, FilterMode::Linear);
    if !cl.device().has_images()? {
        refused(sampler, "clCreateSampler");
        return Ok(());
    }
    let sampler = sampler?;
    assert!(&sampler.context()? == context && !sampler.is_normalized()?);
    assert_eq!(sampler.addressing_mode()?, AddressingMode::ClampToEdge);
    assert_eq!((sampler.filter_mode()?, sampler.reference_count()?), (FilterMode::Linear, 1));

    let source = "kernel void sample(read_only image2d_t image, sampler_t how, global float *out) {
        const int i = get_global_id(0);
        out[i] = read_imagef(image, how, (float2)(0.5f * i, 0.5f)).x;
    }";
    let kernel = Kernel::new(&Program::build(context, source, "")?, "sample")?;
    let (shape, pixels) = (ImageShape::D2(2, 1), [[2f32; 4], [6.0; 4]]);
    let image = Image::from_slice(queue, MemoryFlags::READ_ONLY, RGBA, shape, &pixels)?;
    let out = Buffer::<f32>::zeroed(queue, RW, 6)?;
    let args = [Arg::image(&image), Arg::sampler(&sampler), Arg::buffer(&out)];
    // SAFETY: the types match, and each work item writes one of the six elements.
    unsafe { kernel.launch(queue, NdRange::new([6]), &args, &[]) }?;
    assert_eq!(*out.map(queue, ..)?, [2.0, 2.0, 4.0, 6.0, 6.0, 6.0]);
    Ok(())
}
