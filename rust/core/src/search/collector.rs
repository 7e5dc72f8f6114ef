//! Collecting a query's nearest rows, apart from computing their distances.

use crate::runtime::error::Result;
use crate::runtime::memory;

/// A distance above a rank, so that plain integer order is the order of neighbours.
pub type Key = u64;

#[inline(always)]
pub fn key(distance: u32, rank: u32) -> Key {
    Key::from(distance) << 32 | Key::from(rank)
}

#[inline(always)]
pub fn split(key: Key) -> (u32, u32) {
    ((key >> 32) as u32, key as u32)
}

/// Takes the rows that a scan finds for one query, and tells it which are no longer of use.
pub trait Collector {
    /// Only keys below this are wanted. It never rises.
    fn cutoff(&self) -> Key;
    fn offer(&mut self, key: Key);

    /// Rows further away than this are of no use. A row exactly this far may win on its rank.
    #[inline(always)]
    fn bound(&self) -> u32 {
        split(self.cutoff()).0
    }
}

/// Inserting moves up to k keys, so past this k they are gathered and thinned in bulk.
const MAX_INSERTED: usize = 128;

pub struct TopK {
    k: usize,
    /// A sorted array of k keys, or for a large k up to twice as many in any order.
    keys: Vec<Key>,
    cutoff: Key,
}

impl TopK {
    pub fn new(k: usize) -> Result<Self> {
        let keys = match k {
            ..=MAX_INSERTED => vec![Key::MAX; k],
            _ => memory::with_capacity(2 * k)?,
        };
        Ok(Self { k, keys, cutoff: Key::MAX })
    }

    /// The first k keys, in order. At least k must have been offered.
    pub fn sorted(&mut self) -> &[Key] {
        if self.k > MAX_INSERTED {
            self.keys.sort_unstable();
        }
        &self.keys[..self.k]
    }
}

impl Collector for TopK {
    #[inline(always)]
    fn cutoff(&self) -> Key {
        self.cutoff
    }

    #[inline(always)]
    fn offer(&mut self, key: Key) {
        if key >= self.cutoff {
            return;
        }
        if self.k <= MAX_INSERTED {
            // Insertion without a branch to mispredict: each place takes the middle one of its
            // own key, the key before it and the new key.
            let mut before = 0;
            for place in &mut self.keys {
                let own = *place;
                *place = own.min(key).max(before);
                before = own;
            }
            self.cutoff = self.keys[self.k - 1];
        } else {
            self.keys.push(key);
            if self.keys.len() == 2 * self.k {
                self.cutoff = *self.keys.select_nth_unstable(self.k - 1).1;
                self.keys.truncate(self.k);
            }
        }
    }
}
