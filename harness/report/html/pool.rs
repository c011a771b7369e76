//! The compact encoding of the page's data, which `assets/data.js` decodes.
//!
//! Each displayed quantity is a channel: the ticks at which it changes, and its value from each of them. Equal values
//! and equal channels are stored once, in a pool, so a subject adds only the data in which it differs from its
//! reference.

use std::collections::HashMap;

use serde::Serialize;

/// The index of a value in a [`ValuePool`].
pub type PoolIndex = u32;

/// A set of JSON values, each with the index of its first insertion.
#[derive(Default)]
pub struct ValuePool {
    indices_by_json: HashMap<String, PoolIndex>,
    /// The results of `intern_cached`.
    indices_by_key: HashMap<Box<[u8]>, PoolIndex>,
    key_buffer: Vec<u8>,
    byte_count: usize,
}

impl ValuePool {
    /// Returns the index of `value`, which is inserted unless the pool has an equal value.
    pub fn intern_value(&mut self, value: impl Serialize) -> PoolIndex {
        let json = serde_json::to_string(&value).expect("all map keys in `value` are strings");
        let next_index = self.indices_by_json.len() as PoolIndex;
        *self.indices_by_json.entry(json).or_insert_with_key(|json| {
            self.byte_count += json.len() + 1;
            next_index
        })
    }

    /// Like `intern_value`, for a value that `name` and `source` determine. It is computed only for the first such pair.
    pub fn intern_cached<T: Serialize>(
        &mut self,
        name: &str,
        source: &[u8],
        compute_value: impl FnOnce() -> T,
    ) -> PoolIndex {
        self.key_buffer.clear();
        [name.as_bytes(), b"\0", source].iter().for_each(|part| self.key_buffer.extend_from_slice(part));
        if let Some(&index) = self.indices_by_key.get(&self.key_buffer[..]) {
            return index;
        }
        let index = self.intern_value(compute_value());
        self.indices_by_key.insert(self.key_buffer[..].into(), index);
        index
    }

    /// Returns the size of the values as JSON, with their separators.
    pub fn get_byte_count(&self) -> usize {
        self.byte_count
    }

    /// Returns the values as a JSON array, in index order.
    pub fn into_json(self) -> String {
        let mut values: Vec<_> = self.indices_by_json.into_iter().collect();
        values.sort_unstable_by_key(|&(_, index)| index);
        format!("[{}]", values.into_iter().map(|(json, _)| json).collect::<Vec<_>>().join(","))
    }
}

/// A time series that stores only changes.
pub struct Channel<T> {
    last_value: Option<T>,
    ticks: Vec<u32>,
    value_indices: Vec<PoolIndex>,
}

impl<T: PartialEq> Channel<T> {
    pub fn new() -> Self {
        Self { last_value: None, ticks: Vec::new(), value_indices: Vec::new() }
    }

    /// Records `value` at `tick` if it differs from the last value. Only then is `intern_value` called.
    pub fn set_value(&mut self, tick: u32, value: T, intern_value: impl FnOnce(&T) -> PoolIndex) {
        if self.last_value.as_ref() != Some(&value) {
            self.ticks.push(tick);
            self.value_indices.push(intern_value(&value));
            self.last_value = Some(value);
        }
    }

    /// Stores the channel in `pool`. Its ticks are a separate value, because many channels share them.
    pub fn into_pool_index(self, pool: &mut ValuePool) -> PoolIndex {
        let ticks_index = pool.intern_value(self.ticks);
        pool.intern_value((ticks_index, self.value_indices))
    }
}
