//! What a user's own Verilog needs to hold the core: instantiation templates, and the starter.

use mandelpipe_constraints::text::fill;
use mandelpipe_hdl::{Hierarchy, Port};
use serde::Serialize;

use crate::{Design, Job, Scene};

/// No project of ours reads this folder.
pub(super) const FOLDER: &str = "integration";

const TEMPLATE: &str = include_str!("../../../templates/handoff/integration/instance.vh");

#[derive(Serialize)]
struct InstanceValues<'a> {
    module: &'a str,
    /// The template that declares the wires which this one only uses.
    follows: Option<String>,
    ports: Vec<PortValues>,
}

#[derive(Serialize)]
struct PortValues {
    name: String,
    is_input: bool,
    wire: String,
    is_declared: bool,
    /// Its bits, padded so that the wires' names line up.
    range: String,
    /// Spaces that line up what follows the wire's name.
    wire_padding: String,
}

/// `ports` are the core's. With a scene and its job, there is a starter that draws it.
pub(super) fn files(design: &Design, ports: &[Port], scene: Option<(&Scene, &Job)>) -> Vec<(String, String)> {
    let core = design.name().as_str();
    let mut files = vec![instance(core, core, ports)];
    if let Some((scene, job)) = scene {
        let starter = Hierarchy::starter(design, job, &scene.to_string());
        files.push(instance(core, &format!("{core}_starter"), &starter.ports()));
        files.extend(starter.verilog().into_iter().map(|file| (file.name, file.text)));
    }
    files.into_iter().map(|(name, text)| (format!("{FOLDER}/{name}"), text)).collect()
}

/// The template for the core or its starter. Wires start with the core's name, so two cores' templates can share a module.
fn instance(core: &str, module: &str, ports: &[Port]) -> (String, String) {
    let file_of = |module: &str| format!("{module}_instance.vh");
    let is_starter = module != core;
    // The wire's name, if it is declared elsewhere.
    let existing_wire = |port: &Port| match port.name.strip_prefix("m_axi_") {
        Some(signal) if is_starter => Some(format!("{core}_s_axi_{signal}")),
        _ => ["aclk", "aresetn"].contains(&port.name.as_str()).then(|| port.name.clone()),
    };
    let range = |port: &Port| if port.bits > 1 { format!("[{}:0] ", port.bits - 1) } else { String::new() };
    let declared = || ports.iter().filter(|port| existing_wire(port).is_none());
    let range_width = declared().map(|port| range(port).len()).max().unwrap_or(0);
    let name_width = declared().map(|port| port.name.len()).max().unwrap_or(0);
    let port_values = |port: &Port| PortValues {
        name: port.name.clone(),
        is_input: port.is_input,
        wire: existing_wire(port).unwrap_or_else(|| format!("{core}_{}", port.name)),
        is_declared: existing_wire(port).is_none(),
        range: format!("{:range_width$}", range(port)),
        wire_padding: " ".repeat(name_width.saturating_sub(port.name.len())),
    };
    let values = InstanceValues {
        module,
        follows: is_starter.then(|| file_of(core)),
        ports: ports.iter().map(port_values).collect(),
    };
    (file_of(module), fill("instance.vh", TEMPLATE, &values))
}
