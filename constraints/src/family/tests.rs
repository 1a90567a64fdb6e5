//! What the compiler can't check in a record. A new family is held to all of it without a word here.

use mandelpipe_hdl::Design;

use super::fabric::Fabric;
use super::*;
use crate::{Project, Target};

#[test]
fn names_and_part_numbers_tell_the_families_apart() {
    for &family in Family::ALL {
        let namesakes = Family::ALL.iter().filter(|other| other.to_string() == family.to_string());
        assert_eq!(namesakes.count(), 1, "{family}");
        for prefix in family.record().part_prefixes {
            assert_eq!(Family::of_part(prefix), Some(family), "{prefix}");
        }
    }
}

#[test]
fn a_project_is_made_only_for_a_whole_part_number_of_its_family() {
    let design = Design::builder().units(1).unroll(1).build().unwrap();
    let parts = [
        (Some(Family::Xilinx7), "xc7z020clg400-1 xc7z007sclg400-1 xc7s50csga324-1IL XC7VX485TFFG1761-2"),
        (Some(Family::Xilinx7), "xa7a35tcpg236-1Q xc7k325t-ffg900-2"),
        (Some(Family::UltrascalePlus), "xck26-sfvc784-2LV-c xcu55c-fsvh2892-2L-e xcvu9p_CIV-flgb2104-2-e"),
        (Some(Family::UltrascalePlus), "xcau25p-ffvb676-2-e xcu280-fsvh2892-2L-e-es1 xcku040-ffva1156-2-e"),
        (Some(Family::Cyclone5), "5CEBA4F23C7 5CSEMA4U23C6 5CGXFC7C7F23C8 5CSXFC6D6F31C6 5CSEBA6U23I7DK"),
        (Some(Family::Stratix10), "1SG280LU2F50E2VG 1SM21BHU2F53E2VGS1 1ST280EY2F55E1VG"),
        (Some(Family::Agilex7), "AGIB027R29A1E2VR3 AGMF039R47A2E2VR0"),
        (Some(Family::Ecp5), "LFE5U-12F-6TG144C lfe5um5g-45f-8mg285i LFE5UM-25F-7BG381"),
        // The MAX 10, the Cyclone IV, the Arria V and 10, the Agilex 5, the Spartan-6, the Versal and the ECP3.
        (None, "10M50DAF484C7G EP4CE22F17C6 5AGXFB3H4F35C4 10AX115S2F45I1SG A5ED065BB32AE6SR0"),
        (None, "xc6slx9-csg324-2 xcvc1902-vsva2197-2MP-e-S LFE3-35EA-8FN484C"),
        (None, "banana xc7a35t xc7a35tcpg236 xczu7ev 5CSEBA6 1SX280 AGFB014 LFE5U-85F"),
    ];
    let mut target = Target::named("zcu104").unwrap();
    for (own, part) in parts.iter().flat_map(|&(own, parts)| parts.split(' ').map(move |part| (own, part))) {
        for &family in Family::ALL {
            (target.family, target.part) = (family, part.into());
            let project = Project::new(&design, &target, 100.0, Project::SURE_BAUD);
            assert_eq!(project.is_ok(), own == Some(family), "{part} as a part of the {family}");
        }
    }
}

#[test]
fn a_family_borrows_only_from_one_of_its_tiling_that_borrows_nothing() {
    for &family in Family::ALL {
        let fabric = Fabric::of(family);
        let (counted, estimated) = (fabric.stand_in().unwrap_or(family), fabric.estimated_from);
        assert_eq!([counted, estimated].map(Family::tiling), [family.tiling(); 2], "{family}");
        assert_eq!([counted, estimated].map(|other| Fabric::of(other).stand_in()), [None; 2], "{family}");
        assert_eq!(Fabric::of(estimated).estimated_from, estimated, "{family}");
        assert!(!fabric.lut_rams.is_empty() && !fabric.block_rams.is_empty(), "{family}");
    }
}

#[test]
fn each_tiling_has_one_usual_target() {
    for &tiling in Tiling::ALL.iter().filter(|&&tiling| tiling != Tiling::Portable) {
        let families = Family::ALL.iter().filter(|family| family.tiling() == tiling);
        let hard = Family::ALL.iter().filter(|family| family.hard_tiling() == Some(tiling));
        assert_eq!(
            families.filter_map(|family| family.record().usual_target).count() + hard.count(),
            1,
            "{tiling}"
        );
        let family = Project::usual_target(tiling, false).family;
        assert!([Some(family.tiling()), family.hard_tiling()].contains(&Some(tiling)), "{tiling}");
    }
    let usual = |tiling, is_routed| Project::usual_target(tiling, is_routed).name;
    assert_eq!(
        [false, true].map(|is_routed| usual(Tiling::Portable, is_routed)),
        ["arty-a7-100", "ecp5-85f"]
    );
    assert_eq!([Tiling::Xilinx7, Tiling::Intel].map(|tiling| usual(tiling, true)), ["ecp5-85f", "de10-nano"]);
}

#[test]
fn every_family_fills_its_templates_with_and_without_a_board() {
    let design = Design::builder().units(1).unroll(1).build().unwrap();
    let board = Target::named("ulx3s-85f").unwrap();
    for (&family, has_pins) in Family::ALL.iter().flat_map(|family| [(family, false), (family, true)]) {
        let mut target = board.clone();
        (target.family, target.board) = (family, board.board.clone().filter(|_| has_pins));
        target.part = family.record().part_number.example.into();
        let files = Project::new(&design, &target, 100.0, Project::SURE_BAUD).unwrap().files();
        let top = files.iter().find(|(path, _)| path == "board/mandelpipe_board.v");
        assert_eq!(top.is_some(), target.has_board_top(), "{family}");
        assert!(top.is_none_or(|(_, text)| text.contains("(oscillator)") && text.contains("(locked)")));
    }
}

#[test]
fn every_clock_in_a_plls_range_gets_a_legal_setting_just_below_it() {
    for &family in Family::ALL {
        let Some(BoardTop { pll: limits, .. }) = &family.record().board_top else { continue };
        let boards = Target::built_in().into_iter().filter(|target| target.family == family);
        let input = boards.filter_map(|target| target.board).next().map_or(100.0, |board| board.clock_mhz);
        for wanted in *limits.range().start() as u32..=*limits.range().end() as u32 {
            let wanted = f64::from(wanted);
            let pll = limits.solve(input, wanted).unwrap();
            let detector = input / f64::from(pll.divide_in);
            let vco = detector * f64::from(pll.multiply);
            assert!(limits.detector.contains(&detector), "{pll:?}");
            assert!((limits.vco.start() - 1e-9..=limits.vco.end() + 1e-9).contains(&vco));
            assert!((vco / f64::from(pll.divide_out) - pll.mhz).abs() < 1e-9, "{pll:?}");
            assert!((0.97..=1.0001).contains(&(pll.mhz / wanted)), "{wanted}: {pll:?}");
            assert_eq!(limits.solve(input, pll.mhz).unwrap().mhz, pll.mhz);
        }
        assert_eq!(limits.solve(input, 100.0).unwrap().mhz, 100.0);
    }
}
