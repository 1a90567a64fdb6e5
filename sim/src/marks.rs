//! Submit's marks on the points in the proved interior.

use mandelpipe_hdl::{Format, Interior, Job};

use crate::arithmetic::{Datapath, with_datapath};

/// Where a job's pixels lie among the proved cells.
pub(crate) struct InteriorMask {
    interior: &'static Interior,
    /// The cell of each column of pixels, and of each row. There are none if the proof doesn't hold for the job.
    cells: Option<[Vec<i32>; 2]>,
}

impl InteriorMask {
    pub fn new(format: Format, job: &Job) -> Self {
        let cells = with_datapath!(format, job, |datapath| {
            let along =
                |axis, count| (0..count).map(|n| datapath.cell(datapath.coordinate(job, axis, n))).collect();
            let holds = job.julia.is_none() && datapath.has_limit_from(Interior::LEAST_LIMIT);
            holds.then(|| [along(0, job.width), along(1, job.height)])
        });
        Self { interior: Interior::of(format), cells }
    }

    /// Whether each column's pixel in a row has the mark.
    pub fn of_row(&self, y: u32) -> impl Fn(usize) -> bool {
        let row = self.cells.as_ref().map(|[columns, rows]| (columns, self.interior.spans(rows[y as usize])));
        move |x| {
            row.as_ref().is_some_and(|(columns, spans)| spans.iter().any(|span| span.contains(&columns[x])))
        }
    }
}
