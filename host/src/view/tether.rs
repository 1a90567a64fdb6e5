//! The board on the command's serial port, which may be unplugged and plugged in again.

use tokio::sync::Mutex;

use crate::board::SerialBoard;
use crate::{Design, Error, Result};

pub(crate) struct Tether {
    port: String,
    baud: u32,
    design: Design,
    /// `None` while it is lost. This mutex serves its waiters in turn, so a long request can't starve the others.
    board: Mutex<Option<SerialBoard>>,
}

impl Tether {
    /// `board` has just been opened on this port.
    pub fn new(board: SerialBoard, port: &str, baud: u32) -> Self {
        Self { port: port.into(), baud, design: board.design().clone(), board: Mutex::new(Some(board)) }
    }

    pub(super) fn design(&self) -> &Design {
        &self.design
    }

    pub(super) fn name(&self) -> String {
        format!("the board at {}", self.port)
    }

    /// Takes a turn on the board. If the line fails the port is closed, and the next turn opens it again.
    pub(super) fn with<T>(&self, work: impl FnOnce(&SerialBoard) -> Result<T>) -> Result<T> {
        let mut kept = self.board.blocking_lock();
        let board = kept.take().map_or_else(|| self.reopen(), Ok)?;
        let result = work(&board);
        *kept = (!matches!(result, Err(Error::Environment(_)))).then_some(board);
        result
    }

    fn reopen(&self) -> Result<SerialBoard> {
        let board = SerialBoard::open(&self.port, self.baud)?;
        if *board.design() != self.design {
            let (name, design) = (self.name(), board.design());
            return Err(Error::Environment(format!(
                "{name} now holds {design}; start `view` again to use it"
            )));
        }
        Ok(board)
    }
}
