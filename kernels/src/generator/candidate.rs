//! One complete way to run a problem, as plain data.

use super::fusion::{Fused, Fusion};
use super::schedule::{Schedule, Workspace};
use super::tile::TiledPass;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub schedule: Schedule,
    pub workspace: Workspace,
    pub launches: Vec<Fused<TiledPass>>,
}

impl Candidate {
    pub fn new(
        schedule: Schedule,
        mut workspace: Workspace,
        launches: Vec<Fused<TiledPass>>,
    ) -> Self {
        if matches!(launches[0].fusion, Fusion::OnChip { .. }) {
            workspace = Workspace::default();
        }
        Self { schedule, workspace, launches }
    }
}
