//! Checks every clock of a video signal against a timing standard, and collects the picture.
//!
//! The figures are written as the standards have them, and not taken from the circuits' own table.

use std::ops::Range;

/// A timing from VESA's DMT or from CTA-861. Positions count from the first visible pixel and row.
#[derive(Clone, Debug)]
pub(super) struct Standard {
    pub name: &'static str,
    pub size: [u32; 2],
    pub pixel_khz: u32,
    /// The pixel clocks in a line, and the lines in a frame.
    pub totals: [u32; 2],
    hsync: Range<u32>,
    vsync: Range<u32>,
    is_positive: bool,
}

const STANDARDS: [Standard; 5] = [
    standard("DMT 0x04", 25_175, [640, 656, 752, 800], [480, 490, 492, 525], false),
    standard("DMT 0x09", 40_000, [800, 840, 968, 1056], [600, 601, 605, 628], true),
    standard("DMT 0x10", 65_000, [1024, 1048, 1184, 1344], [768, 771, 777, 806], false),
    standard("CTA-861 VIC 4", 74_250, [1280, 1390, 1430, 1650], [720, 725, 730, 750], true),
    standard("CTA-861 VIC 16", 148_500, [1920, 2008, 2052, 2200], [1080, 1084, 1089, 1125], true),
];

/// Each axis has its visible part's end, its sync's start and end, and its total.
const fn standard(
    name: &'static str,
    pixel_khz: u32,
    h: [u32; 4],
    v: [u32; 4],
    is_positive: bool,
) -> Standard {
    Standard {
        name,
        size: [h[0], v[0]],
        pixel_khz,
        totals: [h[3], v[3]],
        hsync: h[1]..h[2],
        vsync: v[1]..v[2],
        is_positive,
    }
}

/// What is on the cable for one pixel clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PinLevels {
    /// The levels of hsync and vsync. DVI has none within the picture.
    pub syncs: Option<[bool; 2]>,
    /// VGA has no data enable.
    pub enable: Option<bool>,
    /// 0xRRGGBB
    pub colour: u32,
}

/// Locks to the first vertical sync, and from then on checks the signals on every clock.
pub(super) struct TimingChecker {
    pub standard: &'static Standard,
    was_between_vsyncs: bool,
    /// Where the next clock lies, once it has locked.
    place: Option<[u32; 2]>,
    drawing: Vec<u32>,
    /// The number of complete frames so far, and the last of them.
    pub frames: u32,
    pub picture: Vec<u32>,
}

impl Standard {
    pub fn of(size: [u32; 2]) -> &'static Self {
        STANDARDS
            .iter()
            .find(|standard| standard.size == size)
            .expect("each mode is tested against its standard")
    }

    /// Whether each pulse is on. The vertical one starts and ends with a horizontal one's start.
    fn pulses(&self, [x, y]: [u32; 2]) -> [bool; 2] {
        [self.hsync.contains(&x), self.vsync.contains(&(y + u32::from(x >= self.hsync.start)))]
    }
}

impl TimingChecker {
    pub fn new(standard: &'static Standard) -> Self {
        Self {
            standard,
            was_between_vsyncs: false,
            place: None,
            drawing: Vec::new(),
            frames: 0,
            picture: Vec::new(),
        }
    }

    /// Checks one pixel clock. The error says how the signal breaks the standard.
    pub fn clock(&mut self, signal: PinLevels) -> Result<(), String> {
        let standard = self.standard;
        let pulses = signal.syncs.map(|levels| levels.map(|level| level == standard.is_positive));
        if let (None, Some([_, vsync])) = (self.place, pulses) {
            self.place = (vsync && self.was_between_vsyncs)
                .then_some([standard.hsync.start, standard.vsync.start - 1]);
            self.was_between_vsyncs = !vsync;
        }
        let Some([x, y]) = self.place else {
            return Ok(());
        };

        let (is_visible, wanted) = (x < standard.size[0] && y < standard.size[1], standard.pulses([x, y]));
        let found = [pulses.map(|both| both[0]), pulses.map(|both| both[1]), signal.enable];
        let signals = ["the horizontal sync", "the vertical sync", "data enable"].into_iter().zip(found);
        let at = || format!("at clock {x} of line {y}, after {} frames", self.frames);
        if let Some(((name, _), wanted)) =
            signals.zip([wanted[0], wanted[1], is_visible]).find(|&((_, is), wanted)| is == Some(!wanted))
        {
            return Err(format!(
                "{name} is not {} {}, as {} has it",
                if wanted { "on" } else { "off" },
                at(),
                standard.name
            ));
        }
        if is_visible {
            self.drawing.push(signal.colour);
        } else if signal.colour != 0 {
            return Err(format!("the blanking is not black {}", at()));
        }

        if [x + 1, y + 1] == standard.size {
            (self.picture, self.frames) = (std::mem::take(&mut self.drawing), self.frames + 1);
        }
        let ends_line = x + 1 == standard.totals[0];
        self.place = Some(if ends_line { [0, (y + 1) % standard.totals[1]] } else { [x + 1, y] });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use mandelpipe_hdl::screen::VideoMode;

    use super::*;

    #[test]
    fn each_of_the_circuits_modes_is_its_standards() {
        for mode in VideoMode::ALL {
            let standard = Standard::of([mode.width, mode.height]);
            let axis = |visible, sync: &Range<u32>, total| {
                [sync.start - visible, sync.end - sync.start, total - sync.end]
            };
            assert_eq!(
                axis(mode.width, &standard.hsync, standard.totals[0]),
                [mode.across.front, mode.across.sync, mode.across.back]
            );
            assert_eq!(
                axis(mode.height, &standard.vsync, standard.totals[1]),
                [mode.down.front, mode.down.sync, mode.down.back]
            );
            assert_eq!(
                (f64::from(standard.pixel_khz) / 1e3, standard.is_positive),
                (mode.pixel_mhz, mode.is_sync_high)
            );
            let refresh_hz = mode.pixel_mhz * 1e6 / f64::from(mode.frame_clocks());
            assert!((59.9..60.4).contains(&refresh_hz), "{mode}: {refresh_hz}");
        }
    }
}
