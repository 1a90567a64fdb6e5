//! Choosing a back end, and opening it.

use mandelpipe_hdl::choice;

use super::target::DEFAULT_BAUD;
use crate::board::SerialBoard;
use crate::error::require;
use crate::events::Reporter;
use crate::schema::syntax::{flag, some_choices, whole_in};
use crate::schema::{Field, Syntax, field, settings};
use crate::setting::{BACKEND, REFERENCE, SERIAL, SIMD, SLICES, SUBDIVIDE};
use crate::{Backend, Cpu, Error, Gpu, Hybrid, Job, Result, Scene, Subdivided};

choice! {
    /// What computes a frame.
    BackendKind = Cpu {
        /// This machine's cores
        Cpu = "cpu",
        /// An NVIDIA card
        Gpu = "gpu",
        /// Both, sharing the frame in slices
        Hybrid = "hybrid",
        /// An FPGA board on a serial port
        Board = "board",
    }
}

pub(crate) type OpenBackend = Box<dyn Backend + Send>;

/// A board's serial port. Other back ends ignore it, since a settings file may hold it for `verify`.
#[derive(Clone, Default)]
pub(crate) struct BoardPort {
    pub name: Option<String>,
    pub baud: Option<u32>,
}

settings! {
    /// How a back end works. A setting that the chosen kind would ignore is an error.
    #[derive(Clone, Copy, Debug)]
    #[non_exhaustive]
    pub struct BackendSettings {
        /// Fill squares whose border has one dwell: faster, but it can miss thin detail.
        ///
        /// See [`Subdivided`].
        #[setting(field(SUBDIVIDE, flag()))]
        pub subdivide: bool,
        /// The slices that `hybrid` cuts the frame into. Default: one for each row or 4096 pixels.
        #[setting(field(SLICES, whole_in("N", 1..=Job::MAX_SIDE)))]
        pub slices: Option<u32>,
        /// The CPU's instruction set: `avx512`, `avx2`, `sse2`, `neon`, or `scalar` for the plain loop. Default: the fastest.
        #[setting(field(SIMD, Syntax::new("NAME", instruction_set, Cpu::to_string)))]
        pub simd: Option<Cpu>,
    }
    under "Back end"
}

fn instruction_set(name: &str) -> std::result::Result<Cpu, String> {
    let names: Vec<_> = Cpu::available().iter().map(Cpu::to_string).collect();
    let found = Cpu::available().into_iter().find(|cpu| cpu.to_string().eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("this processor has: {}", names.join(", ")))
}

/// The row of a request's `reference`.
pub(crate) fn reference_row() -> Field<BackendKind> {
    field(REFERENCE, some_choices("BACKEND", BackendKind::is_local)).under("Check")
}

impl BackendKind {
    /// Whether it is a part of this machine, and so needs no port and computes any scene.
    pub(crate) fn is_local(self) -> bool {
        self != Self::Board
    }

    /// The back end, ready for a scene, as a reference to check against.
    pub(crate) fn open_for(self, scene: &Scene, reporter: &Reporter) -> Result<OpenBackend> {
        BackendSettings::default().open_for(self, scene, reporter)
    }
}

impl BackendSettings {
    /// Refuses the settings that this kind of back end would ignore. `None` is the simulator.
    pub(crate) fn require_suited_to(&self, kind: Option<BackendKind>) -> Result<()> {
        use BackendKind::{Cpu, Gpu, Hybrid};
        require!(!self.subdivide || matches!(kind, Some(Cpu | Gpu)), SUBDIVIDE, "needs {BACKEND} cpu or gpu");
        require!(self.slices.is_none() || kind == Some(Hybrid), SLICES, "needs {BACKEND} hybrid");
        require!(
            self.simd.is_none() || matches!(kind, Some(Cpu | Hybrid)),
            SIMD,
            "needs {BACKEND} cpu or hybrid"
        );
        Ok(())
    }

    pub(crate) fn open(&self, kind: BackendKind, port: &BoardPort) -> Result<OpenBackend> {
        let cpu = self.simd.unwrap_or_else(Cpu::best);
        Ok(match kind {
            BackendKind::Cpu if self.subdivide => Box::new(Subdivided(cpu)),
            BackendKind::Cpu => Box::new(cpu),
            BackendKind::Gpu if self.subdivide => Box::new(Subdivided(Gpu::open()?)),
            BackendKind::Gpu => Box::new(Gpu::open()?),
            BackendKind::Hybrid => Box::new(Hybrid::new(cpu, Gpu::open()?, self.slices)),
            BackendKind::Board => {
                let missing = || Error::about(BACKEND, format!("board needs {SERIAL}, such as /dev/ttyUSB0"));
                let name = port.name.as_deref().ok_or_else(missing)?;
                Box::new(SerialBoard::open(name, port.baud.unwrap_or(DEFAULT_BAUD))?)
            }
        })
    }

    /// A back end of this machine, ready for a scene.
    pub(crate) fn open_for(
        &self,
        kind: BackendKind,
        scene: &Scene,
        reporter: &Reporter,
    ) -> Result<OpenBackend> {
        require!(
            kind.is_local(),
            BACKEND,
            "{kind} only renders: it is not a reference, and can't be benchmarked"
        );
        let open = || self.open(kind, &BoardPort::default()).and_then(|it| it.prepare(scene).map(|()| it));
        if kind == BackendKind::Cpu { open() } else { reporter.task("starting the back end", 0, |_| open()) }
    }
}
