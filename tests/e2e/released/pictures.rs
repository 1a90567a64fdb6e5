//! Presets, saved pictures and a zoom's folder give the same bytes.

use sha2::{Digest, Sha256};

use super::{rows, with_stored_files};
use crate::support::Sandbox;

/// Two rows across each preset's whole frame. The golden rows have the dwells of whole frames.
#[test]
fn every_preset_gives_the_same_file() {
    let sandbox = Sandbox::new();
    for [flags, digest] in rows("presets.tsv") {
        sandbox.run(&format!("render {flags} -o preset.png")).ok();
        let png = std::fs::read(sandbox.path("preset.png")).unwrap();
        assert_eq!(hex::encode(Sha256::digest(png)), digest, "{flags}");
    }
}

#[test]
fn a_stored_picture_is_drawn_again() {
    let sandbox = with_stored_files();
    let pictures = sandbox.list("pictures");
    assert!(pictures.len() >= 6, "{pictures:?}");
    for name in pictures {
        sandbox.run(&format!("render --location pictures/{name} -o again.png")).ok();
        sandbox.shell(&format!("cmp pictures/{name} again.png")).ok();
    }
}

#[test]
fn a_stored_palette_gives_the_same_colours() {
    let sandbox = with_stored_files();
    for palette in ["fire.map", "pictures/palette-file.png"] {
        sandbox
            .run(&format!("render --location pictures/palette-file.png --palette {palette} -o again.png"))
            .ok();
        sandbox.shell("cmp pictures/palette-file.png again.png").ok();
    }
}

#[test]
fn a_stored_zoom_is_resumed() {
    let sandbox = with_stored_files();
    sandbox.shell("mv frames/00002.png lost.png").ok();
    let scene = "--center -0.75,0 --span 0.5 --resolution 24x24 --format f32 --max-iter 40";
    let json = sandbox.json(&format!("zoom {scene} --from-span 4 --frames 4 --out frames"));
    assert!(json["kept"] == 3 && json["drawn"] == 1, "{json}");
    sandbox.shell("cmp lost.png frames/00002.png").ok();
}
