//! How `synth --route` follows nextpnr.

use crate::support::Sandbox;

#[test]
fn a_router_that_makes_no_headway_is_stopped_and_leaves_no_bitstream() {
    let sandbox = Sandbox::new();
    let router = r#"#!/bin/sh
echo Version 0.9
[ $1 = --version ] && exit
echo 'Info: Routing 9000 arcs.'
for n in $(seq 1000 1000 200000); do echo "Info:  $n |  1  2 |  500  500 |  4321|  2.50  1.00|"; done
sleep 999"#;
    sandbox.write("bin/nextpnr-ecp5", router);
    let synth =
        "synth --target ulx3s-85f --format q4.8 --units 1 --unroll 1 --addr-bits 16 --route --out build";
    let run = sandbox.shell(&format!("chmod +x bin/*; PATH=$PWD/bin:$PATH $mandelpipe {synth}")).exits(1);
    run.says("too congested to route: 4,321 of its 9,000 connections")
        .says("fallen by less than 5% in over 5 minutes")
        .says("or try another --seed");
    assert_eq!(sandbox.list(""), ["bin"]);
}
