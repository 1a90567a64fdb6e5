//! Submit's marks on the points in the proved interior.

use std::ops::Range;

use mandelpipe_hdl::Interior;

/// Where a job's pixels lie among the proved cells.
pub(crate) struct InteriorMask {
    /// There is none if the proof doesn't hold for the job.
    interior: Option<&'static Interior>,
    /// The cell of each column of pixels, and of each row.
    cells: [Vec<i32>; 2],
    /// The columns, cut wherever the next one's cell is lower. A usual frame is one piece.
    rising: Vec<Range<usize>>,
}

impl InteriorMask {
    pub fn new(interior: Option<&'static Interior>, cells: [Vec<i32>; 2]) -> Self {
        let pieces = cells[0].chunk_by(|left, right| left <= right);
        let rising = pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end));
        Self { interior, rising: rising.collect(), cells }
    }

    /// Cuts a row into spans of columns, from the left. Each comes with whether its pixels have the mark.
    pub fn of_row(&self, y: u32) -> Vec<(Range<u32>, bool)> {
        let [columns, rows] = &self.cells;
        let mut proved = self.interior.map(|table| table.spans(rows[y as usize])).unwrap_or_default();
        proved.sort_by_key(|cells| cells.start);
        let (mut spans, mut done) = (Vec::new(), 0);
        for piece in &self.rising {
            let first_from =
                |cell| (piece.start + columns[piece.clone()].partition_point(|&column| column < cell)) as u32;
            for cells in proved.iter().filter(|cells| !cells.is_empty()) {
                let marked = first_from(cells.start).max(done)..first_from(cells.end);
                if !marked.is_empty() {
                    spans.extend([(done..marked.start, false), (marked.clone(), true)]);
                    done = marked.end;
                }
            }
        }
        spans.push((done..columns.len() as u32, false));
        spans.retain(|(span, _)| !span.is_empty());
        spans
    }
}
