//! Mean watts over a stretch of repeated work. One frame is far too short for any sensor.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Work before the first reading. Clocks have to rise, and NVIDIA's watts are a mean of the last second.
const WARM_UP: Duration = Duration::from_secs(1);
/// The shortest measurement: 20 updates of the slowest counter that we know.
const SHORTEST: Duration = Duration::from_secs(2);
/// The fewest readings, even from a sensor so slow that they take longer than that.
const MIN_READINGS: usize = 3;
/// The pause between readings of a sensor that is cheap to read. Altis-SYCL reads its GPU as often.
pub(super) const BRIEF_PAUSE: Duration = Duration::from_millis(20);

/// A source of power readings.
pub(crate) trait Sensor: Sync {
    /// What it is, for a report.
    fn name(&self) -> String;

    /// Takes readings for as long as the window is open.
    fn read(&self, window: &PowerWindow) -> Result<MeanPower>;
}

/// What a sensor found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeanPower {
    pub watts: f64,
    pub readings: usize,
}

/// The time in which sensors are read.
#[derive(Default)]
pub(crate) struct PowerWindow {
    is_closed: AtomicBool,
}

/// Work that was repeated, and what each sensor made of it.
pub(crate) struct Repeated {
    pub runs: u64,
    pub seconds: f64,
    pub means: Vec<Result<MeanPower>>,
}

/// Repeats `work` at least `runs` times while the sensors are read. It goes on until the last reading has
/// come, so that none is of an idle machine.
pub(crate) fn while_repeating(
    sensors: &[&dyn Sensor],
    runs: u64,
    mut work: impl FnMut() -> Result<()>,
) -> Result<Repeated> {
    let start = Instant::now();
    while start.elapsed() < WARM_UP {
        work()?;
    }
    let window = &PowerWindow::default();
    thread::scope(|scope| {
        // However this ends, the readers must stop, since the scope waits for them.
        let _closer = CloseOnDrop(window);
        let readers: std::io::Result<Vec<_>> = (sensors.iter())
            .map(|sensor| thread::Builder::new().spawn_scoped(scope, || sensor.read(window)))
            .collect();
        let readers = readers.map_err(|cause| Error::Environment(format!("can't start threads: {cause}")))?;
        let (start, mut done) = (Instant::now(), 0);
        while done == 0 || !readers.iter().all(|reader| reader.is_finished()) {
            work()?;
            done += 1;
            if done >= runs && start.elapsed() >= SHORTEST {
                window.close();
            }
        }
        let seconds = start.elapsed().as_secs_f64();
        let means = readers.into_iter().map(|reader| reader.join().expect("a sensor doesn't panic"));
        Ok(Repeated { runs: done, seconds, means: means.collect() })
    })
}

struct CloseOnDrop<'a>(&'a PowerWindow);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl PowerWindow {
    fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
    }

    /// The mean power from a sensor that reports watts.
    pub(super) fn of_gauge(&self, pause: Duration, watts: impl FnMut() -> Result<f64>) -> Result<MeanPower> {
        let readings = self.readings(pause, watts)?;
        let watts = readings.iter().map(|(_, watts)| watts).sum::<f64>() / readings.len() as f64;
        match watts > 0.0 {
            true => Ok(MeanPower { watts, readings: readings.len() }),
            false => Err(Error::Environment("the sensor always read 0 W".into())),
        }
    }

    /// The mean power from a sensor that counts joules.
    pub(super) fn of_counter(&self, joules: impl FnMut() -> Result<f64>) -> Result<MeanPower> {
        let readings = self.readings(BRIEF_PAUSE, joules)?;
        Ok(MeanPower { watts: slope(&readings)?, readings: readings.len() })
    }

    /// Takes readings until the window closes. Each is its time in seconds, and its value.
    fn readings(&self, pause: Duration, mut read: impl FnMut() -> Result<f64>) -> Result<Vec<(f64, f64)>> {
        let (start, mut readings) = (Instant::now(), Vec::new());
        loop {
            let value = read()?;
            readings.push((start.elapsed().as_secs_f64(), value));
            if readings.len() >= MIN_READINGS && self.is_closed.load(Ordering::Relaxed) {
                return Ok(readings);
            }
            thread::sleep(pause);
        }
    }
}

/// A counter's rise in a second. It moves in steps, so this is taken from its first step to its last:
/// any other reading is stale by an unknown part of a step.
fn slope(readings: &[(f64, f64)]) -> Result<f64> {
    if readings.windows(2).any(|pair| pair[1].1 < pair[0].1) {
        return Err(Error::Environment("the energy counter went backwards".into()));
    }
    let mut steps = readings.windows(2).filter(|pair| pair[1].1 > pair[0].1).map(|pair| pair[1]);
    match (steps.next(), steps.next_back()) {
        (Some((start, first)), Some((end, last))) => Ok((last - first) / (end - start)),
        _ => Err(Error::Environment("the energy counter stood still, as it may in a virtual machine".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counters_coarse_steps_do_not_skew_its_watts() {
        // 100 W in steps of a second, read four times as often. From end to end it would seem 120 W.
        let joules = [0, 100, 100, 100, 100, 200, 200, 200, 200, 300, 300];
        let readings: Vec<_> = (0..).zip(joules).map(|(n, j)| (f64::from(n) / 4.0, f64::from(j))).collect();
        assert_eq!(slope(&readings), Ok(100.0));
    }

    #[test]
    fn a_counter_that_is_stuck_or_reset_gives_no_watts() {
        for (joules, cause) in [
            ([5.0, 5.0, 5.0, 5.0], "stood still"),
            ([5.0, 5.0, 9.0, 9.0], "stood still"),
            ([5.0, 9.0, 1.0, 12.0], "backwards"),
        ] {
            let readings: Vec<_> = [0.0, 1.0, 2.0, 3.0].into_iter().zip(joules).collect();
            assert!(slope(&readings).unwrap_err().to_string().contains(cause), "{joules:?}");
        }
    }

    #[test]
    fn a_gauge_gives_the_mean_of_a_few_readings_unless_it_is_dead() {
        let (window, mut watts) = (PowerWindow { is_closed: true.into() }, [10.0, 20.0, 60.0].into_iter());
        let mean = window.of_gauge(Duration::ZERO, || Ok(watts.next().unwrap()));
        assert_eq!(mean, Ok(MeanPower { watts: 30.0, readings: 3 }));
        assert!(window.of_gauge(Duration::ZERO, || Ok(0.0)).is_err());
    }

    /// Tells whether it has been read.
    struct Lamp(AtomicBool);

    impl Sensor for Lamp {
        fn name(&self) -> String {
            "a lamp".into()
        }

        fn read(&self, window: &PowerWindow) -> Result<MeanPower> {
            self.0.store(true, Ordering::Relaxed);
            window.of_gauge(BRIEF_PAUSE, || Ok(60.0))
        }
    }

    #[test]
    fn work_that_fails_ends_the_readings() {
        let (lamp, lost) = (Lamp(false.into()), Error::Environment("the card is lost".into()));
        let repeated = while_repeating(&[&lamp], u64::MAX, || {
            thread::sleep(BRIEF_PAUSE);
            if lamp.0.load(Ordering::Relaxed) { Err(lost.clone()) } else { Ok(()) }
        });
        assert_eq!(repeated.err(), Some(lost));
    }
}
