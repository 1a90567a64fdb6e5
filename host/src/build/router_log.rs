//! Following nextpnr's router by its log, which never ends if the design is too congested.
//!
//! An arc is a connection from a net's driver to one of its loads. The router takes one from its queue in each
//! iteration, and puts back any whose wires it takes.

use crate::text::grouped;

/// The router has stalled if it shortens its queue by less than this share within a window of iterations.
const LEAST_GAIN: f64 = 0.05;
/// The window is this share of the arcs. Designs that went on to route have needed up to 0.14.
const WINDOW: f64 = 0.4;
/// Short queues come and go, so the window is never shorter than this.
const LEAST_WINDOW: u64 = 30_000;

/// What a line of the log tells.
#[derive(Debug, PartialEq)]
pub(super) enum RouterNews {
    Started {
        arcs: u64,
    },
    /// So many more are routed than at any time before.
    Routed {
        arcs: u64,
    },
    Stalled(String),
}

#[derive(Default)]
pub(super) struct RouterLog {
    arcs: u64,
    shortest_queue: u64,
    /// The iteration and the queue's length when it last made a clear gain.
    last_gain: (u64, u64),
}

impl RouterLog {
    pub fn read(&mut self, line: &str) -> Option<RouterNews> {
        let line = line.strip_prefix("Info: ")?;
        if let Some(arcs) = line.strip_prefix("Routing ").and_then(|rest| rest.strip_suffix(" arcs.")) {
            let arcs = arcs.parse().ok()?;
            *self = Self { arcs, shortest_queue: arcs, last_gain: (0, arcs) };
            return Some(RouterNews::Started { arcs });
        }
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let (iteration, queue): (u64, u64) = (cells.first()?.parse().ok()?, cells.get(3)?.parse().ok()?);
        let (since, queue_then) = self.last_gain;
        if queue as f64 <= queue_then as f64 * (1.0 - LEAST_GAIN) {
            self.last_gain = (iteration, queue);
        } else if iteration.saturating_sub(since) >= LEAST_WINDOW.max((self.arcs as f64 * WINDOW) as u64) {
            let [queue, arcs, tries] = [queue, self.arcs, iteration - since].map(grouped);
            return Some(RouterNews::Stalled(format!(
                "the design is too congested to route: {queue} of its {arcs} connections still have no wires, \
                 and the router's last {tries} tries gained next to nothing"
            )));
        }
        let arcs = self.shortest_queue.saturating_sub(queue);
        self.shortest_queue -= arcs;
        Some(RouterNews::Routed { arcs })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The news of a router whose queue has these lengths, a thousand iterations apart.
    fn news(arcs: u64, queues: impl Iterator<Item = u64>) -> Vec<RouterNews> {
        let row = |(n, queue)| {
            format!("Info: {n:>7}000 |     2023      12976 |  176   824 | {queue:>9}|       0.45       5.89|")
        };
        let start = [
            format!("Info: Routing {arcs} arcs."),
            "Info:    IterCnt |  w/ripup   wo/ripup |  w/r  wo/r |      arcs| batch(sec) total(sec)|".into(),
        ];
        let mut log = RouterLog::default();
        start.into_iter().chain((1..).zip(queues).map(row)).filter_map(|line| log.read(&line)).collect()
    }

    fn stalls(news: &[RouterNews]) -> bool {
        news.iter().any(|news| matches!(news, RouterNews::Stalled(_)))
    }

    #[test]
    fn progress_adds_up_to_the_arcs_although_the_queue_grows_at_times() {
        let routed = [600, 0, 150, 250].map(|arcs| RouterNews::Routed { arcs });
        let news = news(1000, [400, 450, 250, 0].into_iter());
        assert!(news[0] == RouterNews::Started { arcs: 1000 } && news[1..] == routed, "{news:?}");
    }

    #[test]
    fn a_slow_router_goes_on_and_one_that_gains_next_to_nothing_has_stalled() {
        let gaining = |each: u64| news(200_000, (0..400).map(|n| 200_000u64.saturating_sub(n * each)));
        assert!(!stalls(&gaining(150)) && stalls(&gaining(100)));
    }
}
