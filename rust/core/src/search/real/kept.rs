//! What one query keeps of the rows that are measured for it.

use super::RealNeighbour;
use crate::runtime::error::Result;
use crate::runtime::memory;
use crate::search::TieOrder;
use crate::search::collector::{Collector, Key, TopK, key, split};

/// From the top: the bits of a distance, a rank, and the distance of the codes, if there are any.
/// Plain integer order is the order of neighbours.
pub type RealKey = u128;

pub fn split_real(key: RealKey) -> (f64, u32, u32) {
    let (rank, coded) = split(key as Key);
    (f64::from_bits((key >> 64) as u64), rank, coded)
}

pub fn neighbour(key: RealKey, ties: &TieOrder) -> RealNeighbour {
    let (distance, rank, _) = split_real(key);
    RealNeighbour { row: ties.row(rank), distance }
}

pub enum Kept<'a> {
    Nearest(TopK<'a, RealKey>),
    /// An error in place of the keys means that they did not fit in memory.
    Within(f64, &'a mut Result<Vec<RealKey>>),
}

impl Kept<'_> {
    /// The k-th key, once there are k.
    #[inline(always)]
    pub fn last(&self) -> Option<RealKey> {
        let Self::Nearest(top) = self else { return None };
        Some(top.cutoff()).filter(|&key| key != RealKey::MAX)
    }

    /// Rows further away than this are of no use.
    #[inline(always)]
    pub fn farthest(&self) -> f64 {
        match self {
            Self::Within(radius, _) => *radius,
            Self::Nearest(_) => self.last().map_or(f64::INFINITY, |key| split_real(key).0),
        }
    }

    #[inline(always)]
    pub fn offer(&mut self, distance: f64, rank: u32, coded: u32) {
        let key = RealKey::from(distance.to_bits()) << 64 | RealKey::from(key(rank, coded));
        match self {
            Self::Nearest(top) => top.offer(key),
            Self::Within(radius, found) if distance <= *radius => {
                let push = |keys: &mut Vec<_>| memory::reserve(keys, 1).map(|()| keys.push(key));
                if let Ok(Err(error)) = found.as_mut().map(push) {
                    **found = Err(error);
                }
            }
            Self::Within(..) => {}
        }
    }

    pub fn restart(&mut self) {
        match self {
            Self::Nearest(top) => top.restart(),
            Self::Within(_, found) => **found = Ok(Vec::new()),
        }
    }

    /// Puts the keys in order.
    pub fn finish(&mut self) {
        match self {
            Self::Nearest(top) => top.finish(),
            Self::Within(_, found) => found.iter_mut().for_each(|keys| keys.sort_unstable()),
        }
    }
}
