//! Reading a frame's dwells from a NumPy `.npy` file.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar};

use crate::{Error, Job, Result, Setting};

/// Dwells, row by row from the top.
pub(crate) struct DwellArray {
    pub width: u32,
    pub height: u32,
    pub dwells: Vec<u32>,
}

impl DwellArray {
    /// Takes two dimensions of whole numbers, of any type and in either order of bytes and of axes.
    pub fn read(setting: Setting, path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
        Self::parse(BufReader::new(file))
            .map_err(|why| Error::about(setting, format!("{}: {why}", path.display())))
    }

    fn parse(file: impl Read) -> std::result::Result<Self, String> {
        let file =
            NpyFile::new(file).map_err(|cause| format!("this is not an array from numpy.save: {cause}"))?;
        let is_side = |side: u64| (1..=Job::MAX_SIDE.into()).contains(&side);
        let (height, width) = match *file.shape() {
            [height, width] if is_side(height) && is_side(width) => (height as usize, width as usize),
            ref shape => {
                let sides: Vec<_> = shape.iter().map(u64::to_string).collect();
                let comma = if sides.len() == 1 { "," } else { "" };
                return Err(format!(
                    "its shape is ({}{comma}), and a frame's is (height, width)",
                    sides.join(", ")
                ));
            }
        };
        let is_by_columns = file.order() == Order::Fortran;
        let numbers = numbers(file)?;
        let dwell = |pixel: usize| {
            let (x, y) = (pixel % width, pixel / width);
            let number = numbers[if is_by_columns { x * height + y } else { pixel }];
            let is_dwell = number == f64::from(number as u32);
            is_dwell.then_some(number as u32).ok_or_else(|| {
                format!(
                    "it has {number} at x={x}, y={y}, and a dwell is a whole number from 0 to {}",
                    u32::MAX
                )
            })
        };
        let dwells = (0..width * height).map(dwell).collect::<std::result::Result<_, _>>()?;
        Ok(Self { width: width as u32, height: height as u32, dwells })
    }
}

/// An array's elements as they are stored. An `f64` holds any dwell exactly.
fn numbers(file: NpyFile<impl Read>) -> std::result::Result<Vec<f64>, String> {
    macro_rules! read_as {
        ($type:ty) => {
            file.data::<$type>().map_err(|cause| cause.to_string())?.map(|it| Ok(it? as f64)).collect()
        };
    }
    let stored = file.dtype();
    let kind =
        if let DType::Plain(plain) = &stored { Some((plain.type_char(), plain.size_field())) } else { None };
    let numbers: io::Result<_> = match kind {
        Some((TypeChar::Uint, 1)) => read_as!(u8),
        Some((TypeChar::Uint, 2)) => read_as!(u16),
        Some((TypeChar::Uint, 4)) => read_as!(u32),
        Some((TypeChar::Uint, 8)) => read_as!(u64),
        Some((TypeChar::Int, 1)) => read_as!(i8),
        Some((TypeChar::Int, 2)) => read_as!(i16),
        Some((TypeChar::Int, 4)) => read_as!(i32),
        Some((TypeChar::Int, 8)) => read_as!(i64),
        Some((TypeChar::Float, 4)) => read_as!(f32),
        Some((TypeChar::Float, 8)) => read_as!(f64),
        _ => {
            return Err(format!(
                "its dtype is {}, and dwells are whole numbers, such as uint32",
                stored.descr()
            ));
        }
    };
    numbers.map_err(|cause| match cause.kind() {
        ErrorKind::UnexpectedEof => "the file ends before its array does".into(),
        _ => cause.to_string(),
    })
}
