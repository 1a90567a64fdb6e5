//! The flags that say what to draw.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};

use super::values::{complex, crop, decimal, resolution, view, whole_in};
use crate::error::require;
use crate::setting::{ENTRY, LOCATION};
use crate::{ColourMap, Crop, Decimal, Format, Job, Location, Palette, Preset, Result, Scene, SceneBuilder};

/// A flag's value, or `auto`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OrAuto<T> {
    Auto,
    One(T),
}

impl<T> OrAuto<T> {
    pub fn value(self) -> Option<T> {
        match self {
            Self::Auto => None,
            Self::One(value) => Some(value),
        }
    }

    fn parse<E: Display>(
        text: &str,
        value: impl Fn(&str) -> std::result::Result<T, E>,
    ) -> std::result::Result<Self, String> {
        match text.trim().eq_ignore_ascii_case("auto") {
            true => Ok(Self::Auto),
            false => value(text).map(Self::One).map_err(|cause| format!("{cause}, or auto")),
        }
    }
}

impl FromStr for OrAuto<Format> {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Self::parse(text, Format::from_str)
    }
}

impl FromStr for OrAuto<u32> {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Self::parse(text, whole_in(0..=Job::MAX_ITER))
    }
}

#[derive(Clone, Debug)]
pub(super) enum PaletteChoice {
    Named(Palette),
    File(PathBuf),
}

impl FromStr for PaletteChoice {
    type Err = String;

    /// A file's name has an ending, and no palette's has.
    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let file = Some(PathBuf::from(text)).filter(|path| path.extension().is_some()).map(Self::File);
        Palette::from_str(text, true).ok().map(Self::Named).or(file).ok_or_else(|| {
            let names = Palette::value_variants().iter().filter_map(ValueEnum::to_possible_value);
            let names: Vec<_> = names.map(|name| name.get_name().to_string()).collect();
            format!("expected a .map or .kfr file, or one of: {}", names.join(", "))
        })
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Scene")]
pub(super) struct SceneFlags {
    /// A public program's workload; other flags override it
    #[arg(long, ignore_case = true)]
    pub preset: Option<Preset>,
    /// A place from a .kfr, .f3.toml, .toml, .xpf or .par file, or from a .png of ours; other flags override it
    #[arg(long, value_name = "FILE")]
    pub location: Option<PathBuf>,
    /// The name or number of one entry of a .par file; without it they are listed
    #[arg(long, value_name = "NAME|NUMBER")]
    pub entry: Option<String>,
    /// The frame's size [default: 1024x1024]
    #[arg(long, value_name = "WxH", value_parser = resolution)]
    pub resolution: Option<(u32, u32)>,
    /// The point at the top left and the point just past the bottom right
    #[arg(long, value_name = "RE,IM,RE,IM", value_parser = view)]
    pub view: Option<[Decimal; 4]>,
    /// The point in the middle, with +i upwards [default: -0.75,0, or 0,0 for a Julia set]
    #[arg(long, alias = "centre", value_name = "RE,IM", value_parser = complex)]
    pub center: Option<[Decimal; 2]>,
    /// The view's width [default: 3, or 3.2 for a Julia set, or more to show the whole set]
    #[arg(long, value_parser = decimal)]
    pub span: Option<Decimal>,
    /// Put +i downwards, in a view that is set by its centre
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub flip: Option<bool>,
    /// Compute only this part of the frame
    #[arg(long, value_name = "X,Y,W,H", value_parser = crop)]
    pub crop: Option<Crop>,
    /// Draw the Julia set of this constant
    #[arg(long, value_name = "RE,IM", value_parser = complex)]
    pub julia: Option<[Decimal; 2]>,
    /// The most steps a pixel takes, 0 to 16777216, or auto for enough that more would change under 1% of the pixels [default: 256; auto in zoom and view, and in render where 256 is far too few]
    #[arg(long, value_name = "N")]
    pub max_iter: Option<OrAuto<u32>>,
    /// The escape radius, 2 to 65536, or to 4 in fixed point [default: 2]
    #[arg(long, value_parser = decimal)]
    pub radius: Option<Decimal>,
    /// Count a point on the radius as inside
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    pub inclusive: Option<bool>,
    /// The numbers: f32, f64, fixed point q4.8 to q4.508, or auto for the fastest that gets at most 2% of the pixels wrong [default: auto, which is f32 unless the view is too fine for that]
    #[arg(long)]
    pub format: Option<OrAuto<Format>>,
    /// The colours of pictures: default, gray, blue, stripes, ultra, or a .map, .kfr, .kfp or .png file
    #[arg(long, value_name = "NAME|FILE")]
    pub palette: Option<PaletteChoice>,
}

impl SceneFlags {
    /// Reads the files that they name.
    pub fn builder(&self) -> Result<SceneBuilder> {
        let scene = Scene::builder()
            .preset(self.preset)
            .resolution(self.resolution)
            .exact_view(self.view.clone())
            .exact_center(self.center.clone())
            .exact_span(self.span.clone())
            .flip(self.flip)
            .crop(self.crop)
            .exact_julia(self.julia.clone())
            .max_iter(self.max_iter.and_then(OrAuto::value))
            .auto_max_iter((self.max_iter == Some(OrAuto::Auto)).then_some(true))
            .exact_radius(self.radius.clone())
            .inclusive(self.inclusive)
            .format(self.format.and_then(OrAuto::value))
            .auto_format((self.format == Some(OrAuto::Auto)).then_some(true));
        let scene = match &self.palette {
            Some(PaletteChoice::Named(palette)) => scene.palette(*palette),
            Some(PaletteChoice::File(path)) => scene.colour_map(ColourMap::load(path)?),
            None => scene,
        };
        require!(self.entry.is_none() || self.location.is_some(), ENTRY, "needs {LOCATION}");
        let location =
            self.location.as_ref().map(|path| Location::load(path, self.entry.as_deref())).transpose()?;
        Ok(location.iter().fold(scene, SceneBuilder::located))
    }
}
