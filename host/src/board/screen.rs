//! Setting the scene of a board that has a screen.

use crc::{CRC_32_ISO_HDLC, Crc};
use mandelpipe_hdl::link::WRITE;
use mandelpipe_hdl::screen::registers as reg;

use super::link::Link;
use super::packet;
use crate::scene::ScreenView;
use crate::setting::{BACKEND, SERIAL, VIDEO};
use crate::{Design, Error, Progress, Result};

/// The host's side of such a board.
pub(crate) struct RemoteScreen {
    link: Link,
    /// As far as its identity registers tell it.
    pub design: Design,
    pub size: (u32, u32),
    palette_tag: u32,
}

impl RemoteScreen {
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        let (design, size) = (link.identify()?, link.read(reg::SIZE)?);
        if size == 0 {
            return Err(Error::about(
                SERIAL,
                format!(
                    "{port}: the board was generated without {VIDEO}, so it has no screen; `render` with {BACKEND} board \
                 fetches its frames"
                ),
            ));
        }
        let palette_tag = link.read(reg::PALETTE_TAG)?;
        Ok(Self { link, design, size: (size & 0xffff, size >> 16), palette_tag })
    }

    /// The register writes that make this board show a view.
    pub fn writes_for(&self, view: &ScreenView) -> Result<Vec<(u32, u32)>> {
        writes(&self.design, view, self.palette_tag)
    }

    pub fn send(&mut self, writes: &[(u32, u32)], progress: Progress<'_>) -> Result<()> {
        writes.iter().try_for_each(|&(address, word)| self.link.write(address, word).map(|()| progress(1)))
    }
}

/// The packets that make a board which has just started show a view.
pub(crate) fn packets_for(design: &Design, view: &ScreenView) -> Result<Vec<Vec<u8>>> {
    let packet = |(address, word)| packet::encode(&[u32::from(WRITE) << 24 | address, word]);
    Ok(writes(design, view, 0)?.into_iter().map(packet).collect())
}

/// A palette's tag is its checksum, and is 0 while it is being written, so one that was cut short is never shown
/// or taken for whole.
fn writes(design: &Design, view: &ScreenView, held_tag: u32) -> Result<Vec<(u32, u32)>> {
    let (mut writes, palette) = (Vec::new(), view.palette());
    let bytes: Vec<_> = palette.iter().flat_map(|colour| colour.unwrap_or(!0).to_le_bytes()).collect();
    let tag = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&bytes).max(1);
    if tag != held_tag {
        writes.push((reg::PALETTE_TAG, 0));
        writes.extend(
            (reg::PALETTE..).step_by(4).zip(palette).filter_map(|(address, colour)| Some((address, colour?))),
        );
        writes.push((reg::PALETTE_TAG, tag));
    }
    writes.extend(view.writes(design)?);
    Ok(writes)
}
