//! AXI4 and AXI4-Lite ports, as five bundles each.

use crate::netlist::{Builder, Bundle, Endpoint, Instance};

/// What a port's channels carry.
pub(crate) struct Protocol {
    name: &'static str,
    address: Bundle,
    write_data: Bundle,
    response: Bundle,
    read_data: Bundle,
}

const RESPONSES: &str = "0 OKAY, 2 SLVERR, 3 DECERR.";
const PROTECTION: &str = "Privilege and security.";
const STROBES: &str = "A bit for each byte that is to be written.";

impl Protocol {
    /// AXI4, with one bit of ID.
    pub fn full(address_bits: u32, data_bits: u32) -> Self {
        let with_id = || Bundle::default().forward("id", 1, "The transaction's ID.");
        Self {
            name: "AXI4",
            address: with_id()
                .forward("addr", address_bits, "The first beat's byte address.")
                .forward("len", 8, "Beats, less one.")
                .forward("size", 3, "log2 of the bytes in a beat.")
                .forward("burst", 2, "0 FIXED, 1 INCR, 2 WRAP.")
                .forward("lock", 1, "Exclusive access.")
                .forward("cache", 4, "The type of memory.")
                .forward("prot", 3, PROTECTION)
                .forward("qos", 4, "Priority.")
                .with_handshake(),
            write_data: Bundle::default()
                .forward("data", data_bits, "One beat.")
                .forward("strb", data_bits / 8, STROBES)
                .forward("last", 1, "The beat ends its burst.")
                .with_handshake(),
            response: with_id().forward("resp", 2, RESPONSES).with_handshake(),
            read_data: with_id()
                .forward("data", data_bits, "One beat.")
                .forward("resp", 2, RESPONSES)
                .forward("last", 1, "The beat ends its burst.")
                .with_handshake(),
        }
    }

    /// AXI4-Lite, with 32 bits of data.
    pub fn lite(address_bits: u32) -> Self {
        let word = || Bundle::default().forward("data", 32, "One word.");
        Self {
            name: "AXI4-Lite",
            address: Bundle::default()
                .forward("addr", address_bits, "A byte address.")
                .forward("prot", 3, PROTECTION)
                .with_handshake(),
            write_data: word().forward("strb", 4, STROBES).with_handshake(),
            response: Bundle::default().forward("resp", 2, RESPONSES).with_handshake(),
            read_data: word().forward("resp", 2, RESPONSES).with_handshake(),
        }
    }
}

/// One side of a port.
pub(crate) struct Axi<'m> {
    pub aw: Endpoint<'m>,
    pub w: Endpoint<'m>,
    pub b: Endpoint<'m>,
    pub ar: Endpoint<'m>,
    pub r: Endpoint<'m>,
}

impl<'m> Axi<'m> {
    /// Declares the ports `<name>_awaddr` and so on.
    pub fn master(m: &'m Builder, name: &str, protocol: &Protocol) -> Self {
        Self::declare(m, name, protocol, true)
    }

    pub fn slave(m: &'m Builder, name: &str, protocol: &Protocol) -> Self {
        Self::declare(m, name, protocol, false)
    }

    /// A child's port, from outside.
    pub fn of(child: Instance<'m>, name: &str) -> Self {
        let [aw, w, b, ar, r] =
            ["aw", "w", "b", "ar", "r"].map(|channel| child.endpoint(&format!("{name}_{channel}")));
        Self { aw, w, b, ar, r }
    }

    pub fn connect(&self, other: &Self) {
        self.channels().into_iter().zip(other.channels()).for_each(|(ours, theirs)| ours.connect(theirs));
    }

    fn channels(&self) -> [&Endpoint<'m>; 5] {
        [&self.aw, &self.w, &self.b, &self.ar, &self.r]
    }

    fn declare(m: &'m Builder, name: &str, protocol: &Protocol, is_master: bool) -> Self {
        let side = if is_master { "master" } else { "slave" };
        let channel = |channel: &str, bundle: &Bundle, is_from_master: bool, what: &str| {
            let (prefix, title) = (format!("{name}_{channel}"), format!("{} {side}: {what}", protocol.name));
            match is_from_master == is_master {
                true => m.sends(&prefix, bundle, &title),
                false => m.receives(&prefix, bundle, &title),
            }
        };
        Self {
            aw: channel("aw", &protocol.address, true, "write address"),
            w: channel("w", &protocol.write_data, true, "write data"),
            b: channel("b", &protocol.response, false, "write response"),
            ar: channel("ar", &protocol.address, true, "read address"),
            r: channel("r", &protocol.read_data, false, "read data"),
        }
    }
}
