//! Runs one launch of a kernel.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`lanes`], [`arithmetic`] | A value for each thread of a cluster, and operations on such values |
//! | [`cluster`] | Steps a cluster's threads through statements, under a mask |
//! | [`device`], [`shared`] | The two sorts of memory, and the checks on each access |
//! | [`history`] | The accesses to each element, which a new one may race with |
//! | [`order`], [`counters`] | Which accesses happen before which |

mod arithmetic;
mod cluster;
mod counters;
mod device;
mod history;
mod lanes;
mod order;
mod shared;

use crossfft_core::{Precision, Real};
use crossfft_kernels::runtime::Value as Argument;
use crossfft_kernels::tree::{ParameterKind, Program, Type};

use self::cluster::Machine;
use self::device::DeviceArrays;
use crate::memory::Memory;

/// What a kernel did wrong, in words.
pub(crate) type Fault = String;

/// One run of a kernel.
pub(crate) struct Launch<'a> {
    pub program: &'a Program,
    pub groups: usize,
    pub args: Vec<Argument<'a, Memory>>,
    /// The run of a plan that it is part of, or zero.
    pub run: u64,
    /// Decides the order of its clusters.
    pub seed: u64,
}

impl Launch<'_> {
    pub fn run(&self) -> Result<(), Fault> {
        self.check_shape()?;
        match self.program.precision {
            Precision::Single => self.run_as::<f32>(),
            _ => self.run_as::<f64>(),
        }
    }

    fn check_shape(&self) -> Result<(), Fault> {
        let (program, groups) = (self.program, self.groups);
        if groups == 0 || !groups.is_multiple_of(program.group.cluster) {
            return Err(format!(
                "a grid of {groups} groups in clusters of {}",
                program.group.cluster
            ));
        }
        let (given, taken) = (self.args.len(), program.parameters.len());
        if given != taken {
            return Err(format!("{given} arguments for {taken} parameters"));
        }
        for (argument, parameter) in self.args.iter().zip(&program.parameters) {
            let is_real = parameter.kind == ParameterKind::Scalar(Type::Real);
            let fits = match argument {
                Argument::Pointer(_) => !matches!(parameter.kind, ParameterKind::Scalar(_)),
                Argument::Long(_) => parameter.kind == ParameterKind::Scalar(Type::Long),
                Argument::Float(_) => is_real && program.precision == Precision::Single,
                Argument::Double(_) => is_real && program.precision == Precision::Double,
            };
            if !fits {
                return Err(format!("the argument {argument:?} for `{}`", parameter.name));
            }
        }
        Ok(())
    }

    fn run_as<T: Real>(&self) -> Result<(), Fault> {
        let mut clusters: Vec<_> = (0..self.groups / self.program.group.cluster).collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut clusters);
        let mut machine = Machine::<T>::new(self, DeviceArrays::bind(self)?);
        clusters.into_iter().try_for_each(|cluster| machine.run_cluster(cluster))?;
        machine.finish()
    }
}
