//! What a request says of a design, and of where its frame lies in memory.

use std::ops::{Deref, DerefMut};

use mandelpipe_hdl::{Domain, LayoutError, Parameter};

use super::target::{TargetChoice, target_row};
use crate::error::require;
use crate::resources::model::{Model, ResourceBudget};
use crate::schema::syntax::{bits, switch, whole, whole_in};
use crate::schema::{Field, Syntax, Table, field, parse, settings};
use crate::setting::{BASE, DIES, FORMAT, OPERATORS, PORT, STRIDE, Setting, TARGET, TILING};
use crate::{
    Design, DesignBuilder, Error, Family, FramePort, Layout, Operators, Result, Scene, Target, Tiling,
};

settings! {
    /// A design's parameters, and its target.
    ///
    /// It dereferences to a [`DesignBuilder`], so `request.design.units = Some(2)` sets a parameter. Those that are
    /// `None` are left to the command. The format is the scene's: if one is set here, the scene must have it too.
    #[derive(Clone, Debug)]
    #[non_exhaustive]
    pub struct DesignSettings {
        #[setting(parameter_rows())]
        pub(crate) parameters: DesignBuilder,
        /// A part or a board from `mandelpipe targets`, or your own TOML file. Default: none, for portable Verilog.
        #[setting(target_row())]
        pub target: Option<TargetChoice>,
    }
    under "Design"
}

impl Deref for DesignSettings {
    type Target = DesignBuilder;

    fn deref(&self) -> &DesignBuilder {
        &self.parameters
    }
}

impl DerefMut for DesignSettings {
    fn deref_mut(&mut self) -> &mut DesignBuilder {
        &mut self.parameters
    }
}

/// Every parameter as the design has it, and no target. The request's scene must have its format.
impl From<&Design> for DesignSettings {
    fn from(design: &Design) -> Self {
        Self { parameters: design.to_builder(), target: None }
    }
}

/// The settings of those design parameters that pass a test.
pub(crate) fn parameters_that(have: fn(&Parameter) -> bool) -> Vec<Setting> {
    Design::TABLE.iter().filter(|parameter| have(parameter)).map(Setting::of_parameter).collect()
}

/// A row for each parameter but the format, which is among the scene's.
fn parameter_rows() -> Table<DesignBuilder> {
    let row = |parameter: &'static Parameter| {
        let (setting, name) = (Setting::of_parameter(parameter), parameter.field);
        let syntax = match &parameter.domain {
            Domain::Whole(value_name, range) => whole_in(value_name, range.clone()).into_text(),
            Domain::Bits(range) => bits(*range.end()).into_text(),
            Domain::Switch => switch().into_text(),
            Domain::Word(value_name) => {
                let parse = move |text: &str| Design::builder().set(name, text).map(|()| text.into());
                Syntax::new(value_name, parse, String::clone)
            }
        };
        let set =
            move |design: &mut DesignBuilder, text: String| design.set(name, &text).map_err(Error::input);
        let row = Field::new(setting, syntax, move |design: &DesignBuilder| design.get(name), set);
        // Their defaults follow the target, so a file's values are for the file's own target.
        row.help(parameter.help).overridden_by(if [TILING, DIES].contains(&setting) {
            &[TARGET]
        } else {
            &[]
        })
    };
    Table::from_iter(Design::TABLE.iter().map(row)).without(&[FORMAT])
}

impl DesignSettings {
    /// The same target, with changed parameters.
    pub(crate) fn changed(&self, change: impl FnOnce(DesignBuilder) -> DesignBuilder) -> Self {
        Self { parameters: change(self.parameters.clone()), target: self.target.clone() }
    }

    /// The design, with the defaults that depend on the scene or the target filled in, and the target.
    pub(crate) fn resolve(&self, scene: &Scene, layout: LayoutSettings) -> Result<(Design, Option<Target>)> {
        let target = self.target.as_ref().map(TargetChoice::load).transpose()?;
        if let Some(format) = self.format {
            let given = scene.format();
            require!(
                given == format,
                FORMAT,
                "{given}: the design is for {format}, so the scene must be too"
            );
        }
        let is_stream = self.port == Some(FramePort::Stream);
        for (setting, is_given) in [(BASE, layout.base.is_some()), (STRIDE, layout.stride.is_some())] {
            require!(!(is_stream && is_given), setting, "is a place in memory, and {PORT} stream has none");
        }
        let whole_row = is_stream.then(|| scene.width().next_power_of_two().max(Design::USUAL_ROW_BUFFER));
        let builder = (self.parameters.clone())
            .row_buffer(self.row_buffer.filter(|&dwells| dwells > 0).or(whole_row))
            .format(scene.format())
            .dwell_bits(self.dwell_bits.or((scene.max_iter() > 0xffff).then_some(32)))
            .tiling(self.tiling_on(target.as_ref())?);
        let design = builder.build()?;
        let fault = LayoutError::of(&design, layout.of(&design, scene), scene.width(), scene.height());
        let is_large = matches!(fault, Some(LayoutError::End(_)));
        let design =
            if is_large && self.addr_bits.is_none() { builder.addr_bits(64).build()? } else { design };
        match target {
            Some(target) => Ok((self.on_dies_of(&target, design)?, Some(target))),
            None => Ok((design, None)),
        }
    }

    /// Chooses the tiling. Hard operators use the tiling to identify the family's DSPs, so a family has one tiling for
    /// them and one for portable operators. Either is replaced by the one that suits the operators.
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

    /// Spreads the design over the target's dies. If no number of them holds it within the guideline, it gets them all.
    fn on_dies_of(&self, target: &Target, design: Design) -> Result<Design> {
        let (dies, name, most) = (design.dies(), &target.name, target.dies);
        let has = if most == 1 { "one die".into() } else { format!("{most} dies") };
        require!(dies <= most, DIES, "{dies}: {name} has only {has}");
        if self.dies.is_some() || most == 1 {
            return Ok(design);
        }
        match ResourceBudget::new(target, &Model::built_in(target.family), design.format(), None)
            .place_on_dies(&design)
        {
            Some((spread, _)) => Ok(spread),
            None => Ok(design.to_builder().dies(most.min(design.units())).build()?),
        }
    }
}

settings! {
    /// Where a frame lies in memory.
    #[derive(Clone, Copy, Debug)]
    #[non_exhaustive]
    pub struct LayoutSettings {
        /// The address of row 0, a multiple of the bus width in bytes. Default: 0.
        #[setting(field(BASE, Syntax::new("ADDRESS", parse::whole::<u64>, |base| format!("{base:#x}"))))]
        pub base: Option<u64>,
        /// The bytes from row to row, a multiple of the bus width in bytes. Default: the least that holds a row.
        #[setting(field(STRIDE, whole::<u32>("BYTES")))]
        pub stride: Option<u32>,
    }
    under "Frame in memory"
}

impl LayoutSettings {
    pub(crate) fn of(self, design: &Design, scene: &Scene) -> Layout {
        let packed = Layout::packed(design, scene.width());
        Layout { base: self.base.unwrap_or(packed.base), stride: self.stride.unwrap_or(packed.stride) }
    }
}
