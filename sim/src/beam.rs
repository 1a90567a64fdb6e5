//! A screen's beam, and a stream's race against it.

/// When a screen shows each row. Times are in the core's clocks, from the first that its cycle counter counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    /// By when row 0 must be in the buffer.
    pub first_due: f64,
    /// From one row to the next.
    pub line: f64,
    /// From when a row is due to when its place in the buffer is free again.
    pub held: f64,
    /// The rows that the buffer has room for.
    pub rows: u32,
}

/// The rows that have reached the buffer so far.
pub(crate) struct Race {
    beam: Beam,
    /// For each, the clocks that it had to spare. A late one has less than none.
    pub slacks: Vec<f64>,
}

impl Race {
    pub fn new(beam: Beam) -> Self {
        Self { beam, slacks: Vec::new() }
    }

    /// The first clock on which the buffer has room for the next row.
    pub fn room_at(&self) -> u64 {
        let replaced = self.slacks.len().checked_sub(self.beam.rows as usize);
        replaced.map_or(0, |row| (self.due(row) + self.beam.held) as u64)
    }

    pub fn finish_row(&mut self, at: u64) {
        self.slacks.push(self.due(self.slacks.len()) - at as f64);
    }

    fn due(&self, row: usize) -> f64 {
        self.beam.first_due + row as f64 * self.beam.line
    }
}
