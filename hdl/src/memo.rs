//! A cache for latencies that are measured on circuits. Building one takes about a millisecond, and a search
//! asks for the same few latencies a million times.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{LazyLock, RwLock};

/// A function that runs once for each key.
pub(crate) struct Memo<K> {
    function: fn(K) -> u32,
    known: LazyLock<RwLock<HashMap<K, u32>>>,
}

impl<K: Copy + Eq + Hash> Memo<K> {
    pub const fn new(function: fn(K) -> u32) -> Self {
        Self { function, known: LazyLock::new(RwLock::default) }
    }

    pub fn get(&self, key: K) -> u32 {
        const UNPOISONED: &str = "the function runs outside the lock";
        if let Some(&value) = self.known.read().expect(UNPOISONED).get(&key) {
            return value;
        }
        let value = (self.function)(key);
        self.known.write().expect(UNPOISONED).insert(key, value);
        value
    }
}
