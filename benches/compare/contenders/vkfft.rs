//! VkFFT's OpenCL back end, called directly on the device's queue with its default options.

use crossfft::opencl::objects::Buffer;
use crossfft::opencl::{OpenCl, PlainVkFft};

use super::{Plan, Planned};
use crate::arrays::{Array, Arrays};
use crate::rows::{Kind, Row};
use crate::{Result, Setup};

/// VkFFT allocates its scratch memory as it plans, and the plans of all rows are held at once. So
/// one is made ahead only to fill the driver's cache of kernels, and made again for its first run.
struct VkFft {
    device: OpenCl,
    row: Row,
    planned: Option<PlainVkFft>,
}

pub fn plan(setup: &Setup, row: &Row) -> Planned {
    if !matches!(row.kind, Kind::C2c | Kind::R2c) {
        return Ok(None);
    }
    let device = setup.device.backend::<OpenCl>().ok_or("the device is not OpenCL's")?.clone();
    let contender = VkFft { device, row: row.clone(), planned: None };
    contender.plan()?;
    Ok(Some(Box::new(contender)))
}

impl VkFft {
    fn plan(&self) -> Result<PlainVkFft> {
        let Row { problem, precision, shape, batch, .. } = &self.row;
        Ok(PlainVkFft::new(self.device.queue(), problem.kind(), *precision, shape, *batch)?)
    }
}

impl Plan for VkFft {
    fn run(&mut self, arrays: &mut Arrays) -> Result<()> {
        let planned = match &mut self.planned {
            Some(planned) => planned,
            None => self.planned.insert(self.plan()?),
        };
        // SAFETY: the two arrays are apart, and each holds the row.
        Ok(unsafe { planned.run(&buffer(&arrays.input)?, &buffer(&arrays.output)?) }?)
    }

    fn explain(&self) -> String {
        let version = PlainVkFft::version();
        format!("VkFFT {}.{}.{}\n", version / 10000, version / 100 % 100, version % 100)
    }
}

fn buffer(array: &Array) -> Result<Buffer<u8>> {
    let view = array.view::<f32>(0);
    Ok(crossfft::interop::to_backend::<OpenCl, f32>(&view)?.as_raw().memory.clone())
}
