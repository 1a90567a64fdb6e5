//! Target files: one part, and perhaps the board around it.

use mandelpipe_hdl::Design;
use serde::de::Error as _;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Spanned;

use crate::platform::{NoKernel, VitisPlatform};
use crate::text::{hidden_cause, line_at, line_of, unknown_key};
use crate::values::{some_frequency, word};
use crate::{Board, Connector, Family, Resources};

macro_rules! built_in {
    ($($name:literal),*) => {
        const BUILT_IN: &[(&str, &str)] = &[$(($name, include_str!(concat!("../targets/", $name, ".toml")))),*];
    };
}

built_in!(
    "arty-a7-35",
    "arty-a7-100",
    "basys3",
    "de10-nano",
    "ulx3s-85f",
    "alveo-u250",
    "de10-agilex",
    "ecp5-85f",
    "pac-d5005",
    "zcu104"
);

const VERSION: u32 = 1;

/// A part that a design can be built for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// What `--target` calls it.
    pub name: String,
    /// What people call it.
    pub description: String,
    /// Its family.
    pub family: Family,
    /// Its part number, as the vendor's tools spell it.
    pub part: String,
    /// The clock that a design runs at unless the user says otherwise.
    pub clock_mhz: Option<f64>,
    /// What the part holds.
    pub capacity: Resources,
    /// The dies that hold it, in equal shares. A card's Vitis platform may take more of one than of another.
    pub dies: u32,
    /// Where the capacity's figures come from.
    pub source: String,
    /// Its pins, if it is a board that the design can drive by itself.
    pub board: Option<Board>,
    /// Its platform, if it is a card that runs Vitis kernels.
    pub(crate) vitis: Option<VitisPlatform>,
    video: Option<Connector>,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct File {
    /// Read beforehand, through [`Versioned`].
    #[serde(default, rename = "version")]
    _version: u32,
    #[serde(default)]
    description: String,
    family: Spanned<Family>,
    #[serde(deserialize_with = "word")]
    part: String,
    #[serde(default, alias = "clock_mhz", deserialize_with = "some_frequency")]
    clock_mhz: Option<f64>,
    capacity: Capacity,
    board: Option<Spanned<Board>>,
    vitis: Option<Spanned<VitisPlatform>>,
    video: Option<Spanned<Connector>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Capacity {
    luts: u32,
    ffs: u32,
    dsps: u32,
    rams: u32,
    dies: Option<Spanned<u32>>,
    #[serde(default)]
    source: String,
}

/// A later version's keys would only confuse, so the version is read first and alone.
#[derive(Deserialize)]
struct Versioned {
    #[serde(default, rename = "version", deserialize_with = "known_version")]
    _version: (),
}

/// A mistake in a target file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct TargetError {
    line: usize,
    message: String,
}

impl Target {
    /// The targets that come with mandelpipe, boards first.
    pub fn built_in() -> Vec<Self> {
        BUILT_IN
            .iter()
            .map(|(name, text)| Self::parse(name, text).expect("the built-in files are tested"))
            .collect()
    }

    /// The built-in target of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::built_in().into_iter().find(|target| target.name.eq_ignore_ascii_case(name))
    }

    /// Whether a design for it gets a board top: it needs pins, and a PLL that we can set.
    pub fn has_board_top(&self) -> bool {
        self.board.is_some() && self.family.record().board_top.is_some()
    }

    /// Whether a design with no screen gets a board top. A stream would have nowhere to go.
    #[doc(hidden)]
    pub fn has_shell_for(&self, design: &Design) -> bool {
        self.has_board_top() && !design.is_stream()
    }

    /// Its video connector, if it has one and a board top.
    #[doc(hidden)]
    pub fn connector(&self) -> Option<&Connector> {
        self.video.as_ref().filter(|_| self.has_board_top())
    }

    /// What the card's Vitis platform leaves on a die, if the design is built as a kernel and the file says.
    #[doc(hidden)]
    pub fn left_for_kernel(&self, design: &Design, die: u32) -> Option<Resources> {
        let platform = self.vitis.as_ref().filter(|_| NoKernel::of(design).is_none())?;
        platform.dies.get(die as usize).map(|&left| left.into())
    }

    /// The longest burst that the AXI3 ports of the part's processor take, if it has such ports and the
    /// design's bursts are longer.
    #[doc(hidden)]
    pub fn burst_limit_passed_by(&self, design: &Design) -> Option<u32> {
        const AXI3_BEATS: u32 = 16;
        let is_axi3 = |start: &&str| self.part.to_ascii_lowercase().starts_with(start);
        let is_long = !design.is_stream() && design.burst_beats() > AXI3_BEATS;
        (is_long && self.family.record().axi3_part_prefixes.iter().any(is_axi3)).then_some(AXI3_BEATS)
    }

    /// The text of the file that it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Reads a target file.
    pub fn parse(name: &str, text: &str) -> Result<Self, TargetError> {
        let read = toml::from_str::<Versioned>(text).and_then(|_| toml::from_str::<File>(text));
        let at = |offset: usize, message: String| TargetError { line: line_at(text, offset), message };
        let File { description, family, part, clock_mhz, capacity, board, vitis, video, .. } =
            read.map_err(|error| {
                let offset = error.span().map_or(0, |span| span.start);
                at(offset, with_nearest(error.message()) + hidden_cause(line_of(text, offset)))
            })?;
        if let Some(own) = Family::of_part(&part).filter(|own| own != family.get_ref()) {
            return Err(at(family.span().start, format!("{part} is a part of the {own}, not the {family}")));
        }
        if let Some((board, pin)) =
            board.as_ref().and_then(|board| Some((board, board.get_ref().shared_pin()?)))
        {
            return Err(at(board.span().start, format!("[board] gives the pin {pin} to two signals")));
        }
        if let Some(video) = &video {
            let mistake = match &board {
                Some(board) => video
                    .get_ref()
                    .mistake(&board.get_ref().pins_beside_video().map(|(_, pin)| pin).collect::<Vec<_>>()),
                None => Some("needs a [board] too".into()),
            };
            if let Some(mistake) = mistake {
                return Err(at(video.span().start, format!("[video] {mistake}")));
            }
        }
        let is_amd = family.get_ref().record().has_vivado();
        if let Some(vitis) = vitis.as_ref().filter(|_| !is_amd) {
            return Err(at(vitis.span().start, format!("[vitis] is for AMD's parts, not the {family}")));
        }
        if let Some(dies) = &capacity.dies {
            let most = if is_amd { *Design::DIES.end() } else { 1 };
            if !(1..=most).contains(dies.get_ref()) {
                let allowed = if is_amd { format!("1 to {most}") } else { format!("1 for the {family}") };
                return Err(at(dies.span().start, format!("dies = {dies}: expected {allowed}")));
            }
        }
        let dies = capacity.dies.map_or(1, Spanned::into_inner);
        if let Some(vitis) =
            vitis.as_ref().filter(|it| ![0, dies as usize].contains(&it.get_ref().dies.len()))
        {
            let listed = vitis.get_ref().dies.len();
            return Err(at(
                vitis.span().start,
                format!("[vitis] lists {listed} dies, and [capacity] has {dies}"),
            ));
        }
        let (family, board) = (family.into_inner(), board.map(Spanned::into_inner));
        let [luts, ffs, dsps, rams] =
            [capacity.luts, capacity.ffs, capacity.dsps, capacity.rams].map(u64::from);
        Ok(Self {
            name: name.into(),
            description,
            family,
            part,
            clock_mhz: clock_mhz.or(board.as_ref().map(|board| board.clock_mhz)),
            capacity: Resources { luts, ffs, dsps, rams },
            dies,
            source: capacity.source,
            board,
            vitis: vitis.map(Spanned::into_inner),
            video: video.map(Spanned::into_inner),
            text: text.into(),
        })
    }
}

/// A summary, as `mandelpipe targets --json` has it: the family as displayed, and only whether it has a board
/// and a video connector.
impl Serialize for Target {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct("Target", 10)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("description", &self.description)?;
        fields.serialize_field("family", self.family.record().name)?;
        fields.serialize_field("part", &self.part)?;
        fields.serialize_field("board", &self.board.is_some())?;
        fields.serialize_field("video", &self.connector().is_some())?;
        fields.serialize_field("clock_mhz", &self.clock_mhz)?;
        fields.serialize_field("capacity", &self.capacity)?;
        fields.serialize_field("dies", &self.dies)?;
        fields.serialize_field("source", &self.source)?;
        fields.end()
    }
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`".
fn with_nearest(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let key = quoted.next().filter(|_| message.starts_with("unknown field"));
    key.map_or(message.into(), |key| unknown_key(key, quoted))
}

fn known_version<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    match u32::deserialize(from)? {
        VERSION => Ok(()),
        other => Err(D::Error::custom(format!("version = {other}: this mandelpipe reads version {VERSION}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_the_folder_is_built_in_and_names_its_sources() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/targets")).unwrap();
        assert_eq!(files.count(), BUILT_IN.len());
        for target in Target::built_in() {
            assert_eq!(Family::of_part(&target.part), Some(target.family));
            assert!(!target.source.is_empty() && target.board.is_none_or(|board| !board.source.is_empty()));
        }
    }

    #[test]
    fn a_mistake_is_located_and_explained() {
        let mistakes = [
            ("version = 1", "version = 2\nnew = 1", "1: version = 2: this mandelpipe reads version 1"),
            ("dsps =", "dsp =", "9: unknown key `dsp`; the nearest is `dsps`"),
            ("\"xilinx7\"", "\"virtex2\"", "3: unknown variant `virtex2`, expected one of `xilinx7`"),
            ("\"E3\"", "\"E3]; exit\"", "15: \"E3]; exit\": expected a name"),
            ("clock-mhz = 100", "clock_mhz = nan", "14: NaN: expected 1 to 2000 MHz"),
            ("dsps =", "dies = 5\ndsps =", "9: dies = 5: expected 1 to 4"),
            ("luts = 20_800", "luts = -1", "7: invalid value: integer `-1`"),
            ("led = \"H5\"\n", "", "13: missing field `led`"),
            ("\"A9\"", "\"d10\"", "13: [board] gives the pin D10 to two signals"),
            (
                "\"xilinx7\"",
                "\"cyclone5\"",
                "3: xc7a35ticsg324-1L is a part of the 7 series, not the Cyclone V",
            ),
        ];
        for (good, bad, expected) in mistakes {
            let error = Target::parse("mine", &BUILT_IN[0].1.replace(good, bad)).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
