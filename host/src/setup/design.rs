//! What a request says of a design, and of where its frame lies in memory.

use mandelpipe_hdl::Misplacement;

use super::target::TargetChoice;
use crate::error::require;
use crate::resources::model::{Model, Room};
use crate::setting::{self, BASE, DIES, OPERATORS, PORT, STRIDE, Setting, TARGET, TILING};
use crate::{
    Design, DesignBuilder, Error, Family, Format, FramePort, Layout, Name, Operators, Partition, Result,
    Scene, Schedule, Skip, Target, Tiling,
};

/// Declares each parameter once: its field, and the setting that it is.
macro_rules! parameters {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $setting:ident,)*) => {
        /// The parameters of a [`Design`], with `None` for those that are left to the command. Their
        /// defaults are those of a [`DesignBuilder`], except where they follow the scene or the
        /// target. The format is the scene's.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct DesignSettings {
            $($(#[$doc])* pub $field: Option<$type>,)*
            /// The part or board. Default: none, for portable Verilog.
            pub target: Option<TargetChoice>,
            /// If they were taken from a design: its format, which the scene must have too.
            pub(crate) format: Option<Format>,
        }

        /// Every parameter as the design has it, and no target. The request's scene must have its format.
        impl From<&Design> for DesignSettings {
            fn from(design: &Design) -> Self {
                Self { $($field: Some(design.$field().to_owned()),)* target: None, format: Some(design.format()) }
            }
        }

        impl DesignSettings {
            /// Each parameter, with its value if it was given.
            pub(crate) fn given(&self) -> Vec<(Setting, Option<String>)> {
                vec![$((setting::$setting, self.$field.as_ref().map(ToString::to_string)),)*]
            }

            /// Sets a parameter from its text, and says whether that could be done.
            pub(crate) fn set(&mut self, setting: Setting, text: &str) -> bool {
                match setting {
                    $(setting::$setting => text.parse().map(|value| self.$field = Some(value)).is_ok(),)*
                    _ => false,
                }
            }

            fn into_builder(self) -> DesignBuilder {
                Design::builder()$(.$field(self.$field))*
            }
        }
    };
}

parameters! {
    /// Compute units. Default: 4, or fewer if the target has no room for them.
    units: u32 = UNITS,
    /// Iterations in a row in each unit. Default: 4, or fewer if the target has no room for them.
    unroll: u32 = UNROLL,
    /// Line or ring.
    schedule: Schedule = SCHEDULE,
    /// Pixels that each pipe holds.
    pipe_depth: u32 = PIPE_DEPTH,
    /// Pixels in flight in each unit.
    reorder_depth: u32 = REORDER_DEPTH,
    /// Which rows each unit takes.
    partition: Partition = PARTITION,
    /// The width of a dwell in memory. Default: 16, or 32 if the scene's max_iter needs it.
    dwell_bits: u32 = DWELL_BITS,
    /// The width of the memory bus.
    bus_bits: u32 = BUS_BITS,
    /// The longest burst.
    burst_beats: u32 = BURST_BEATS,
    /// The width of a memory address. Default: 32, or 64 if the frame needs it.
    addr_bits: u32 = ADDR_BITS,
    /// The multiplier that products are cut up for. Default: the target's.
    tiling: Tiling = TILING,
    /// The short cuts for pixels that never escape.
    skip: Skip = SKIP,
    /// What the iterations' operators are built from. Hard ones need a target that has them.
    operators: Operators = OPERATORS,
    /// The dies that the units are spread over. Default: as few of the target's as hold the design.
    dies: u32 = DIES,
    /// Where a frame leaves the core.
    port: FramePort = PORT,
    /// The dwells that each unit of a stream holds. Default: 2,048, or a power of two that holds the scene's rows.
    row_buffer: u32 = ROW_BUFFER,
    /// Whether it counts its stages' stalls.
    counters: bool = COUNTERS,
    /// The clocks between two pixels in a stage of a wide format.
    fold: u32 = FOLD,
    /// The AWCACHE of every burst.
    awcache: u32 = AWCACHE,
    /// The AWPROT of every burst.
    awprot: u32 = AWPROT,
    /// What the core is called.
    name: Name = NAME,
}

impl DesignSettings {
    /// The design, with the defaults that depend on the scene or the target filled in, and the target.
    pub(crate) fn build(&self, scene: &Scene, layout: LayoutSettings) -> Result<(Design, Option<Target>)> {
        let target = self.target.as_ref().map(TargetChoice::load).transpose()?;
        if let Some(format) = self.format {
            let given = scene.format();
            require!(
                given == format,
                "{} {given}: the design is for {format}, so the scene must be too",
                setting::FORMAT
            );
        }
        let is_stream = self.port == Some(FramePort::Stream);
        for (setting, is_given) in [(BASE, layout.base.is_some()), (STRIDE, layout.stride.is_some())] {
            require!(!(is_stream && is_given), setting, "is a place in memory, and {PORT} stream has none");
        }
        let whole_row = is_stream.then(|| scene.width().next_power_of_two().max(Design::USUAL_ROW_BUFFER));
        let builder = (self.clone().into_builder())
            .row_buffer(self.row_buffer.filter(|&dwells| dwells > 0).or(whole_row))
            .format(scene.format())
            .dwell_bits(self.dwell_bits.or((scene.max_iter() > 0xffff).then_some(32)))
            .tiling(self.tiling_on(target.as_ref())?);
        let design = builder.build()?;
        let fault = Misplacement::of(&design, layout.of(&design, scene), scene.width(), scene.height());
        let is_large = matches!(fault, Some(Misplacement::End(_)));
        let design =
            if is_large && self.addr_bits.is_none() { builder.addr_bits(64).build()? } else { design };
        match target {
            Some(target) => Ok((self.on_dies_of(&target, design)?, Some(target))),
            None => Ok((design, None)),
        }
    }

    /// The tiling tells hard operators whose DSPs they are, so it follows them from the family's one to its other.
    fn tiling_on(&self, target: Option<&Target>) -> Result<Option<Tiling>> {
        let families = || Family::ALL.iter().copied();
        let named = || families().find(|family| self.tiling.is_some() && family.hard_tiling() == self.tiling);
        let family = target.map(|target| target.family);
        let is_own = |family: &Family| {
            self.tiling.is_none_or(|it| it == family.tiling() || Some(it) == family.hard_tiling())
        };
        if self.operators != Some(Operators::Hard) {
            return Ok(family.filter(is_own).map(Family::tiling).or(self.tiling));
        }
        let family = family.or_else(named);
        let Some((family, tiling)) = family.and_then(|family| Some((family, family.hard_tiling()?))) else {
            let hard = Target::built_in().into_iter().filter(|target| target.family.hard_tiling().is_some());
            let hard: Vec<_> =
                hard.map(|target| format!("{} ({TARGET} {})", target.family, target.name)).collect();
            let why = family.map_or("it needs a part".into(), |family| {
                format!("the {family} has no floating-point DSPs")
            });
            return Err(Error::about(
                OPERATORS,
                format!("hard: {why}; these have them: {}", hard.join(", ")),
            ));
        };
        let given = self.tiling.unwrap_or(tiling);
        require!(is_own(&family), TILING, "{given}: hard operators on the {family} need {tiling}");
        Ok(Some(tiling))
    }

    /// If no number of dies holds the design within the guideline, it gets them all.
    fn on_dies_of(&self, target: &Target, design: Design) -> Result<Design> {
        let (dies, name, most) = (design.dies(), &target.name, target.dies);
        let has = if most == 1 { "one die".into() } else { format!("{most} dies") };
        require!(dies <= most, DIES, "{dies}: {name} has only {has}");
        if self.dies.is_some() || most == 1 {
            return Ok(design);
        }
        match Room::new(target, &Model::built_in(target.family), None).spread(&design) {
            Some((spread, _)) => Ok(spread),
            None => Ok(design.to_builder().dies(most.min(design.units())).build()?),
        }
    }
}

/// Where a frame lies in memory. Both numbers must be multiples of the bus width in bytes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LayoutSettings {
    /// The address of row 0. Default: 0.
    pub base: Option<u64>,
    /// The bytes from one row to the next. Default: the least that holds a row.
    pub stride: Option<u32>,
}

impl LayoutSettings {
    pub(crate) fn of(self, design: &Design, scene: &Scene) -> Layout {
        let packed = Layout::packed(design, scene.width());
        Layout { base: self.base.unwrap_or(packed.base), stride: self.stride.unwrap_or(packed.stride) }
    }
}
