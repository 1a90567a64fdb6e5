//! Following nextpnr's router by its log, which never ends if the design is too congested.
//!
//! An arc is a connection from a net's driver to one of its loads. The router takes one from its queue in each
//! iteration, and puts back any whose wires it takes.

use crate::text::grouped;

/// The router has stalled if it shortens its queue by less than this share within a window of time. Counting iterations
/// would not do, because congestion makes each one up to a hundred times as slow.
const LEAST_GAIN: f64 = 0.05;
/// The window is this many times as long as the first batch of iterations, to suit the machine and the design's size.
const WINDOW_BATCHES: f64 = 100.0;
/// It is never shorter than this. Designs that went on to route have needed up to 40 seconds.
const LEAST_WINDOW_SECONDS: f64 = 300.0;
/// One batch counts for at most this share of the window, since the machine may have slept during it.
const MOST_OF_WINDOW: f64 = 0.1;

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
    window_seconds: Option<f64>,
    /// The queue's length at the last clear gain, and the time since.
    queue_at_gain: u64,
    seconds_since_gain: f64,
}

impl RouterLog {
    pub fn read(&mut self, line: &str) -> Option<RouterNews> {
        let line = line.strip_prefix("Info: ")?;
        if let Some(arcs) = line.strip_prefix("Routing ").and_then(|rest| rest.strip_suffix(" arcs.")) {
            let arcs = arcs.parse().ok()?;
            *self = Self { arcs, shortest_queue: arcs, queue_at_gain: arcs, ..Self::default() };
            return Some(RouterNews::Started { arcs });
        }
        let mut cells = line.split('|').skip(3).flat_map(str::split_whitespace);
        let (queue, seconds): (u64, f64) = (cells.next()?.parse().ok()?, cells.next()?.parse().ok()?);
        let window = *self.window_seconds.get_or_insert(LEAST_WINDOW_SECONDS.max(WINDOW_BATCHES * seconds));
        self.seconds_since_gain += seconds.min(MOST_OF_WINDOW * window);
        if queue as f64 <= self.queue_at_gain as f64 * (1.0 - LEAST_GAIN) {
            (self.queue_at_gain, self.seconds_since_gain) = (queue, 0.0);
        } else if self.seconds_since_gain >= window {
            let ([queue, arcs], minutes) = ([queue, self.arcs].map(grouped), (window / 60.0).floor());
            return Some(RouterNews::Stalled(format!(
                "the design is too congested to route: {queue} of its {arcs} connections still have no wires, \
                 and that number has fallen by less than {:.0}% in over {minutes} minutes",
                100.0 * LEAST_GAIN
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

    /// The news of a router that leaves its queue at these lengths, after batches that take these seconds.
    fn news(arcs: u64, batches: impl Iterator<Item = (u64, f64)>) -> Vec<RouterNews> {
        let row = |(n, (queue, seconds))| {
            format!(
                "Info: {n:>7}000 |     2023      12976 |  176   824 | {queue:>9}| {seconds:>10.2}       5.89|"
            )
        };
        let start = [
            format!("Info: Routing {arcs} arcs."),
            "Info:    IterCnt |  w/ripup   wo/ripup |  w/r  wo/r |      arcs| batch(sec) total(sec)|".into(),
        ];
        let mut log = RouterLog::default();
        start.into_iter().chain((1..).zip(batches).map(row)).filter_map(|line| log.read(&line)).collect()
    }

    /// Whether a router stalls in 40 batches, if each routes 150 of 200,000 arcs.
    fn stalls(seconds: impl Fn(u64) -> f64) -> bool {
        let news = news(200_000, (1..=40).map(|n| (200_000 - 150 * n, seconds(n))));
        news.iter().any(|news| matches!(news, RouterNews::Stalled(_)))
    }

    #[test]
    fn progress_adds_up_to_the_arcs_although_the_queue_grows_at_times() {
        let routed = [600, 0, 150, 250].map(|arcs| RouterNews::Routed { arcs });
        let news = news(1000, [400, 450, 250, 0].into_iter().map(|queue| (queue, 0.45)));
        assert!(news[0] == RouterNews::Started { arcs: 1000 } && news[1..] == routed, "{news:?}");
    }

    #[test]
    fn a_router_stalls_when_congestion_slows_it_but_not_on_a_slow_or_sleeping_machine() {
        assert!(stalls(|n| if n == 1 { 2.0 } else { 60.0 }));
        assert!(!stalls(|_| 60.0));
        assert!(!stalls(|n| if n == 20 { 30_000.0 } else { 2.0 }));
    }

    #[test]
    fn a_router_that_keeps_gaining_may_take_any_time() {
        let batches = (0..1000).map(|n| (200_000 - 200 * n, if n == 0 { 2.0 } else { 5.0 }));
        assert!(!news(200_000, batches).iter().any(|news| matches!(news, RouterNews::Stalled(_))));
    }
}
