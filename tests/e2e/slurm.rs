//! `verify --slurm` and `sweep --slurm` on a real Slurm, which runs on this host for as long as the test does.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::suite::{TINY, cases, junit_names};
use crate::support::{Run, Sandbox, root};

/// It stops when it is dropped, since that closes its script's input.
struct Cluster {
    process: Child,
    home: Sandbox,
}

impl Cluster {
    fn start() -> Self {
        let home = Sandbox::new();
        let mut command = home.command(root().join("tests/slurm/cluster.sh"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(process.stdout.take().unwrap()).lines().next().transpose().unwrap();
        assert_eq!(said.as_deref(), Some("ready"), "{}", home.shell("tail *.log").stdout);
        Self { process, home }
    }

    fn shell(&self, sandbox: &Sandbox, script: &str) -> Run {
        sandbox.shell(&format!("export SLURM_CONF='{}'; {script}", self.home.path("slurm.conf").display()))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

/// Waits until Slurm has an array, and puts its number in `$job`.
const ONCE_SUBMITTED: &str = "until job=$(squeue -h -o %F | head -1); [ -n \"$job\" ]; do sleep 0.1; done";

#[test]
#[ignore = "slow: installs and starts Slurm"]
fn shards_run_on_a_real_slurm() {
    let (cluster, sandbox) = (Cluster::start(), Sandbox::new());
    sandbox.shell(&format!("$mandelpipe generate {TINY} --out \"it's \\$mine\"")).ok();
    let verify = "$mandelpipe verify --rtl it*mine --suite --random 20 --json";

    // The shards add up to the whole.
    let whole = sandbox.shell(&format!("{verify} --junit whole.xml")).ok().json();
    let run = cluster
        .shell(&sandbox, &format!("{verify} --slurm 3 --junit merged.xml"))
        .ok()
        .says("an array of 3 shards");
    for key in ["scenes", "pixels", "iterations", "rtl_cycles", "checked"] {
        assert!(!whole[key].is_null() && run.json()[key] == whole[key], "{key}");
    }
    for key in ["points", "lines"] {
        assert!(
            whole["coverage"][key].is_object() && run.json()["coverage"][key] == whole["coverage"][key],
            "{key}"
        );
    }
    assert_eq!(junit_names(&sandbox, "merged.xml"), junit_names(&sandbox, "whole.xml"));

    // One is cancelled before it starts.
    let dying = format!(
        "{verify} --slurm 8 --junit merged.xml --report merged.html & {ONCE_SUBMITTED}; scancel ${{job}}_8; wait $!"
    );
    let run =
        cluster.shell(&sandbox, &dying).exits(3).says("4 NOT RUN").says("shard 8/8 died without a result");
    assert_eq!(
        (cases(&run.json(), "not run"), &run.json()["scenes"]),
        (vec!["counters", "high"], &18.into())
    );
    assert!(sandbox.read("merged.xml").contains(r#"tests="34" failures="0" errors="4""#));
    assert!(sandbox.read("merged.html").contains("NOT RUN"));

    // A failure comes back small, with its pictures.
    sandbox.shell("sed -i 's/julia ? julia_im/julia ? julia_re/' it*mine/rtl/*_calculate.v").ok();
    let failing = "$mandelpipe verify --rtl it*mine --simulator icarus --case edges --case registers --slurm 2 --report failed.html";
    cluster
        .shell(&sandbox, failing)
        .exits(1)
        .says("1 of 2 cases failed")
        .says("to repeat it: mandelpipe verify");
    assert!(sandbox.read("failed.html").contains("As the design wrote it"));

    // A sweep's shards add up too. If one dies, the others' designs are not timed again.
    let sweep = "MANDELPIPE_CACHE=cache $mandelpipe sweep --resolution 64x48 --units 1..8 --dies 1,2 --json";
    let whole = sandbox.shell(&format!("{sweep} --csv whole.csv")).ok().json();
    let dying = format!("{sweep} --slurm 8 & {ONCE_SUBMITTED}; scancel ${{job}}_8; wait $!");
    let run = cluster.shell(&sandbox, &dying).exits(3).says("run the sweep again to resume it");
    assert_eq!(run.json()["designs"][7]["reason"], "shard 8/8 died without a result");
    let run = cluster.shell(&sandbox, &format!("{sweep} --slurm 3 --csv merged.csv")).ok().json();
    assert_eq!((&run["designs"], run["resumed"].as_u64()), (&whole["designs"], Some(13)));
    assert!(sandbox.read("merged.csv") == sandbox.read("whole.csv") && sandbox.list("cache").is_empty());

    // An interrupt cancels the array, and leaves no file.
    let before = sandbox.list("");
    let interrupted = format!(
        "$mandelpipe verify {TINY} --random 100000 --slurm 40 & {ONCE_SUBMITTED}; sleep 3; kill -TERM $!; wait $!; echo status $?; \
         echo waiting: $(squeue -h -t pending,running | wc -l)"
    );
    cluster.shell(&sandbox, &interrupted).says("status 130").says("waiting: 0");
    assert!(
        sandbox.list("") == before && !before.iter().any(|name| name.starts_with('.')),
        "{:?}",
        sandbox.list("")
    );

    cluster
        .shell(&sandbox, "SBATCH_PARTITION=none $mandelpipe verify --slurm 2")
        .exits(3)
        .says("sbatch failed")
        .says("nvalid partition");
}
