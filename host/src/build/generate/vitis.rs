//! What goes with a Vitis kernel: a program that runs it, and the README of its folder.

use mandelpipe_constraints::text::fill;
use mandelpipe_constraints::{Kernel, NoKernel, Project};
use mandelpipe_hdl::registers as reg;
use serde::Serialize;

use super::firmware::Prefixes;
use crate::{Design, Scene};

#[derive(Serialize)]
struct KernelValues<'a> {
    #[serde(flatten)]
    prefixes: Prefixes,
    kernel: &'a Kernel,
    identity: [&'static str; 4],
    status_flags: Vec<&'static str>,
    is_spread: bool,
    scene: String,
    scene_flags: &'a str,
}

/// `scene_flags` make `render` draw the scene.
pub(super) fn files(
    design: &Design,
    kernel: &Kernel,
    scene: &Scene,
    scene_flags: &str,
) -> [(String, String); 2] {
    let values = KernelValues {
        prefixes: Prefixes::of(design),
        kernel,
        identity: reg::identity(design).map(|(register, _)| register.name),
        status_flags: reg::STATUS.fields.iter().map(|field| field.name).collect(),
        is_spread: design.dies() > 1,
        scene: scene.to_string(),
        scene_flags,
    };
    [
        ("vitis/host.cpp", include_str!("../../../templates/handoff/vitis/host.cpp")),
        ("vitis/README.md", include_str!("../../../templates/handoff/vitis/README.md")),
    ]
    .map(|(path, template)| (path.into(), fill(path, template, &values)))
}

/// The flag that would give the project a kernel, if its target takes one and it has none.
pub(crate) fn flag_for_kernel(project: &Project) -> Option<String> {
    project.why_no_kernel().map(|cause| match cause {
        NoKernel::Stream => "--port memory".into(),
        NoKernel::NarrowAddresses => "--addr-bits 64".into(),
        NoKernel::LongName(longest) => format!("a --name of at most {longest} characters"),
    })
}
