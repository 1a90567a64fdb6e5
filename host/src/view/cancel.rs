//! Ending work whose result nobody waits for any more.

use std::sync::{Arc, Weak};

use crate::{Error, Result};

/// Held by whoever waits for a result.
pub(super) struct Interest(Arc<()>);

/// Tells the work whether its [`Interest`] has been dropped.
pub(crate) struct Cancel(Weak<()>);

impl Interest {
    pub fn new() -> Self {
        Self(Arc::new(()))
    }

    pub fn cancel(&self) -> Cancel {
        Cancel(Arc::downgrade(&self.0))
    }
}

impl Cancel {
    pub fn is_set(&self) -> bool {
        self.0.strong_count() == 0
    }

    pub fn check(&self) -> Result<()> {
        match self.is_set() {
            true => Err(Error::Environment("the request was cancelled".into())),
            false => Ok(()),
        }
    }
}
