//! A user's command that prints watts.

use std::time::Duration;

use mandelpipe_constraints::text::one_line;

use super::window::{MeanPower, PowerWindow, Sensor};
use crate::system::tools::shell;
use crate::text::excerpt;
use crate::{Error, Result};

/// The timeout for one reading. A vendor's tool can take seconds to open its card.
const TIMEOUT: Duration = Duration::from_secs(10);
/// The pause between two runs, so that starting them adds little to the load.
const PAUSE: Duration = Duration::from_millis(100);
/// More than any one machine draws. It catches microwatts, which Linux's own sensors are in.
const MAX_WATTS: f64 = 100_000.0;

/// A line for the shell, which prints one reading and ends.
pub(crate) struct MeterCommand {
    line: String,
    timeout: Duration,
}

impl MeterCommand {
    /// Takes one reading, so that a command that doesn't work is found before any long work.
    pub fn checked(line: &str) -> Result<Self> {
        let meter = Self { line: line.into(), timeout: TIMEOUT };
        meter.watts().map(|_| meter)
    }

    fn watts(&self) -> Result<f64> {
        let fault = |what| Error::Environment(format!("`{}` {what}", one_line(&self.line)));
        let reply =
            shell::run(&self.line, self.timeout).map_err(|cause| fault(format!("can't run: {cause}")))?;
        let stderr: String = reply.stderr.lines().map(|line| format!("\n  {}", one_line(line))).collect();
        let printed = |why: &str| match reply.stdout.trim() {
            "" => format!("printed nothing; {why}"),
            text => format!("printed `{}`; {why}", excerpt(text)),
        };
        match reply.status {
            _ if reply.is_cut_short => Err(printed("that is far more than one number")),
            None => Err(format!("didn't end within {:?}; it must print one reading and end", self.timeout)),
            Some(status) if !status.success() => Err(format!("failed ({status})")),
            Some(_) => watts_in(&reply.stdout).map_err(printed),
        }
        .map_err(|what| fault(what + &stderr))
    }
}

impl Sensor for MeterCommand {
    fn name(&self) -> String {
        self.line.clone()
    }

    fn read(&self, window: &PowerWindow) -> Result<MeanPower> {
        window.of_gauge(PAUSE, || self.watts())
    }
}

/// One number, with or without its unit. Nothing is guessed, since a wrong guess would pass for a measurement.
fn watts_in(text: &str) -> std::result::Result<f64, &'static str> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let Ok(watts) = number.trim_end().parse::<f64>() else { return Err(why_no_number(text)) };
    if !["", "w", "watt", "watts"].contains(&&*unit.to_lowercase()) {
        Err("the unit must be watts")
    } else if watts > MAX_WATTS {
        Err("that is too much to be in watts")
    } else if watts > 0.0 {
        Ok(watts)
    } else {
        Err("the watts must be above 0")
    }
}

fn why_no_number(text: &str) -> &'static str {
    let is_number = |word: &str| {
        word.trim_end_matches(|c: char| c.is_alphabetic() || c.is_whitespace() || c == ',')
            .parse::<f64>()
            .is_ok()
    };
    if text.split_whitespace().filter(|word| is_number(word)).count() > 1 {
        "expected one number, and not several"
    } else if text.contains(',') && is_number(&text.replace(',', ".")) {
        "expected a decimal point and no comma; try LC_ALL=C before the command"
    } else {
        "expected only the watts, such as 83.5 or 83.5 W"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_is_one_number_of_watts() {
        for text in ["83.5", " 83.50 W\r\n", "83.5W", "83.5 Watts\n\n", "+8.35e1", "83.5\u{a0}W"] {
            assert_eq!(watts_in(text), Ok(83.5), "{text}");
        }
    }

    #[test]
    fn nothing_else_is_guessed_at() {
        for (texts, cause) in [
            (&["", "W", "[N/A]", "NaN", "inf", "Power: 83.5", "0x10", "1.2.3", "٨٣"][..], "only the watts"),
            (&["83.5\n70.1\n", "83.5 W\n70.1 W", "12 V 7 A", "83.5, 70.1", "1 234"], "not several"),
            (&["83,5", "83,5 W", "1,234"], "no comma"),
            (&["83500 mW", "0.08kW", "83 µW", "12 V", "83 Wh"], "unit must be watts"),
            (&["83500000", "1e999"], "too much"),
            (&["-83.5", "0", "-0.0 W", "NaN W"], "above 0"),
        ] {
            for text in texts {
                assert!(watts_in(text).is_err_and(|why| why.contains(cause)), "{text}: {:?}", watts_in(text));
            }
        }
    }

    #[test]
    fn a_command_that_does_not_end_is_given_up_on() {
        for line in ["sleep 99", "echo 5; exec sleep 99 >&- 2>&-", "while echo 5; do sleep 0.1; done"] {
            let meter = MeterCommand { line: line.into(), timeout: Duration::from_millis(200) };
            assert!(meter.watts().unwrap_err().to_string().contains("didn't end within 200ms"), "{line}");
        }
    }
}
