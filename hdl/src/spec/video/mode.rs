//! The timings that a screen can have, from VESA's DMT and CTA-861.

use std::fmt;

/// What lies between one visible part and the next, in pixels or in lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blanking {
    /// Before the sync pulse.
    pub front: u32,
    /// The pulse.
    pub sync: u32,
    /// After it.
    pub back: u32,
}

impl Blanking {
    /// All three.
    pub const fn total(self) -> u32 {
        self.front + self.sync + self.back
    }
}

/// A standard timing, at about 60 frames a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VideoMode {
    /// The visible pixels in a row.
    pub width: u32,
    /// The visible rows.
    pub height: u32,
    /// The pixel clock.
    pub pixel_mhz: f64,
    /// In pixels.
    pub across: Blanking,
    /// In lines.
    pub down: Blanking,
    /// Whether both sync pulses are high, and not low.
    pub is_sync_high: bool,
}

const fn mode(
    [width, height]: [u32; 2],
    pixel_mhz: f64,
    across: [u32; 3],
    down: [u32; 3],
    is_sync_high: bool,
) -> VideoMode {
    const fn blanking([front, sync, back]: [u32; 3]) -> Blanking {
        Blanking { front, sync, back }
    }
    VideoMode { width, height, pixel_mhz, across: blanking(across), down: blanking(down), is_sync_high }
}

impl VideoMode {
    /// Every mode, the smallest first.
    pub const ALL: [Self; 5] = [
        mode([640, 480], 25.175, [16, 96, 48], [10, 2, 33], false),
        mode([800, 600], 40.0, [40, 128, 88], [1, 4, 23], true),
        mode([1024, 768], 65.0, [24, 136, 160], [3, 6, 29], false),
        mode([1280, 720], 74.25, [110, 40, 220], [5, 5, 20], true),
        mode([1920, 1080], 148.5, [88, 44, 148], [4, 5, 36], true),
    ];
    /// The share by which both standards let a pixel clock be off.
    pub const TOLERANCE: f64 = 0.005;

    /// The mode of this size, if there is one.
    pub fn of(size: (u32, u32)) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| (mode.width, mode.height) == size)
    }

    /// The pixel clocks in a line.
    pub fn line_clocks(self) -> u32 {
        self.width + self.across.total()
    }

    /// The pixel clocks in a frame.
    pub fn frame_clocks(self) -> u32 {
        self.line_clocks() * (self.height + self.down.total())
    }
}

impl fmt::Display for VideoMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
