//! The core as a Vitis kernel: the names that Vitis wants for its ports, and its registers as arguments.

use mandelpipe_hdl::registers::{self as reg, Access, Register};
use mandelpipe_hdl::{Design, Port, Tree};
use serde::Serialize;

use crate::flow::templates;
use crate::platform::{INSTANCE, KERNEL_SUFFIX, NoKernel, VitisPlatform};

pub(super) const TEMPLATES: &[(&str, &str)] =
    templates!("vitis/NAME_kernel.v", "vitis/kernel.xml", "vitis/package.tcl", "vitis/link.cfg");
pub(super) const BINARY: &str = "vitis/out/NAME.xclbin";

const CONTROL_PORT: &str = "s_axi_control";
const MEMORY_PORT: &str = "m_axi_gmem";
/// XRT has types for scalars of 4 and 8 bytes, so a wider register is several arguments.
const WIDEST_ARGUMENT: u32 = 64;

/// The core as a Vitis kernel, for templates.
#[derive(Clone, Debug, Serialize)]
pub struct Kernel {
    /// The kernel's, and its module's.
    name: String,
    instance: &'static str,
    #[serde(flatten)]
    platform: VitisPlatform,
    /// The bank that holds the frame: that of the die with the ports.
    memory: Option<String>,
    control_port: &'static str,
    memory_port: &'static str,
    control_bytes: u32,
    bus_bits: u32,
    ports: Vec<KernelPort>,
    /// The registers that XRT itself drives, by the names that Vitis has for them, with their offsets.
    handshake: [(&'static str, u32); 4],
    /// In the order of their indices.
    arguments: Vec<KernelArgument>,
}

#[derive(Clone, Debug, Serialize)]
struct KernelPort {
    name: String,
    in_core: String,
    bits: u32,
    is_input: bool,
}

#[derive(Clone, Debug, Serialize)]
struct KernelArgument {
    name: String,
    offset: u32,
    bytes: u32,
    /// Whether it is the frame's buffer, and not a number.
    is_buffer: bool,
}

impl Kernel {
    pub(super) fn new(design: &Design, ports: &[Port], platform: &VitisPlatform) -> Result<Self, NoKernel> {
        NoKernel::of(design).map_or(Ok(()), Err)?;
        let registers = reg::ALL.iter().filter(|register| register.access == Access::Argument);
        Ok(Self {
            name: format!("{}{KERNEL_SUFFIX}", design.name()),
            instance: INSTANCE,
            platform: platform.clone(),
            memory: platform.bank_for(Tree::of(design).home_die()).cloned(),
            control_port: CONTROL_PORT,
            memory_port: MEMORY_PORT,
            control_bytes: 1 << reg::ADDRESS_BITS,
            bus_bits: design.bus_bits(),
            ports: ports.iter().map(KernelPort::of).collect(),
            handshake: [
                ("CTRL", reg::CONTROL.address),
                ("GIER", reg::GLOBAL_INTERRUPT.address),
                ("IP_IER", reg::INTERRUPT_ENABLE.address),
                ("IP_ISR", reg::INTERRUPT_STATUS.address),
            ],
            arguments: registers.flat_map(|register| KernelArgument::all_of(register, design)).collect(),
        })
    }
}

impl KernelPort {
    fn of(port: &Port) -> Self {
        let name = match port.name.as_str() {
            "aclk" => "ap_clk".into(),
            "aresetn" => "ap_rst_n".into(),
            "irq" => "interrupt".into(),
            on_bus => on_bus.replace("s_axi", CONTROL_PORT).replace("m_axi", MEMORY_PORT),
        };
        Self { name, in_core: port.name.clone(), bits: port.bits, is_input: port.is_input }
    }
}

impl KernelArgument {
    /// None for a register that the format lacks, and `limit_0` and `limit_1` for a wide one, low bits first.
    fn all_of(register: &Register, design: &Design) -> Vec<Self> {
        let (bits, name) = (register.bits(design), register.name.to_lowercase());
        let count = bits.div_ceil(WIDEST_ARGUMENT);
        let piece = |n: u32| Self {
            name: if count == 1 { name.clone() } else { format!("{name}_{n}") },
            offset: register.address + n * WIDEST_ARGUMENT / 8,
            bytes: (bits - n * WIDEST_ARGUMENT).min(WIDEST_ARGUMENT).div_ceil(32) * 4,
            is_buffer: register.address == reg::BASE.address,
        };
        (0..count).map(piece).collect()
    }
}
