//! The T-states of a subject by function.

use std::collections::BTreeMap;

/// The T-states of some calls of one routine, including those of the routines that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCycles {
    pub call_count: u64,
    pub total: u64,
    pub max: u64,
}

impl CallCycles {
    pub fn from_call(cycles: u64) -> Self {
        Self { call_count: 1, total: cycles, max: cycles }
    }

    pub fn merge(&mut self, other: Self) {
        self.call_count += other.call_count;
        self.total += other.total;
        self.max = self.max.max(other.max);
    }

    pub fn get_mean(self) -> f64 {
        self.total as f64 / self.call_count as f64
    }
}

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By name, the T-states of each function's own instructions.
    pub functions: BTreeMap<String, u64>,
    /// The routines that popdiff calls, by the names of their members in `popdiff.h`.
    pub entry_points: BTreeMap<&'static str, CallCycles>,
}

impl Profile {
    pub fn merge(&mut self, other: &Self) {
        for (name, cycles) in &other.functions {
            *self.functions.entry(name.clone()).or_default() += cycles;
        }
        for (name, &cycles) in &other.entry_points {
            self.entry_points.entry(name).or_default().merge(cycles);
        }
    }

    /// Lists the functions with their T-states, the most expensive first.
    pub fn list_functions(&self) -> Vec<(&str, u64)> {
        let mut functions: Vec<_> = self.functions.iter().map(|(name, &cycles)| (&**name, cycles)).collect();
        functions.sort_by_key(|&(_, cycles)| std::cmp::Reverse(cycles));
        functions
    }
}
