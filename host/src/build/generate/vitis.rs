//! What goes with a Vitis kernel: a program that runs it, and the README of its folder.

use mandelpipe_constraints::{Kernel, NoKernel, Project};
use serde::Serialize;

use super::firmware::HeaderValues;
use super::templates::{filled, templates};
use crate::{Design, Scene};

#[derive(Serialize)]
struct KernelValues<'a> {
    #[serde(flatten)]
    header: HeaderValues,
    kernel: &'a Kernel,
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
) -> Vec<(String, String)> {
    let values = KernelValues {
        header: HeaderValues::of(design),
        kernel,
        is_spread: design.dies() > 1,
        scene: scene.to_string(),
        scene_flags,
    };
    let files =
        templates! { "vitis/host.cpp" from "vitis/host.cpp", "vitis/README.md" from "vitis/README.md", };
    filled(files, design, &values)
}

/// The flag that would give the project a kernel, if its target takes one and it has none.
pub(crate) fn flag_for_kernel(project: &Project) -> Option<String> {
    project.why_no_kernel().map(|cause| match cause {
        NoKernel::Stream => "--port memory".into(),
        NoKernel::NarrowAddresses => "--addr-bits 64".into(),
        NoKernel::LongName(longest) => format!("a --name of at most {longest} characters"),
    })
}
