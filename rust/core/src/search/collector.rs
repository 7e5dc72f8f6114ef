//! Collecting a query's nearest rows, apart from computing their distances.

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
pub trait Collector: Send {
    /// Only keys below this are wanted.
    fn cutoff(&self) -> Key;
    /// No row is offered twice.
    fn offer(&mut self, key: Key);
    /// Forgets what it was offered, for another scan to begin.
    fn restart(&mut self);
    /// Is called after the last offer.
    fn finish(&mut self);

    /// Rows further away than this are of no use. A row exactly this far may win on its rank.
    #[inline(always)]
    fn bound(&self) -> u32 {
        split(self.cutoff()).0
    }
}

/// Inserting moves up to k keys, so past this k they are gathered and thinned in bulk.
const MAX_INSERTED: usize = 48;

/// The k least keys, which end up in order at the start of the room that it is lent.
pub struct TopK<'a> {
    k: usize,
    /// A sorted array of k keys, or for a large k up to twice as many in any order.
    keys: &'a mut [Key],
    gathered: usize,
    cutoff: Key,
}

impl<'a> TopK<'a> {
    pub fn room(k: usize) -> usize {
        if k <= MAX_INSERTED { k } else { 2 * k }
    }

    pub fn new(k: usize, keys: &'a mut [Key]) -> Self {
        debug_assert_eq!(keys.len(), Self::room(k));
        let mut top = Self { k, keys, gathered: 0, cutoff: 0 };
        top.restart();
        top
    }

    fn thin(&mut self) {
        self.cutoff = *self.keys[..self.gathered].select_nth_unstable(self.k - 1).1;
        self.gathered = self.k;
    }
}

impl Collector for TopK<'_> {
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
            for place in self.keys.iter_mut() {
                let own = *place;
                *place = own.min(key).max(before);
                before = own;
            }
            self.cutoff = self.keys[self.k - 1];
        } else {
            self.keys[self.gathered] = key;
            self.gathered += 1;
            // The first k already give a bound.
            if self.gathered == self.keys.len() || self.gathered == self.k {
                self.thin();
            }
        }
    }

    fn restart(&mut self) {
        (self.gathered, self.cutoff) = (0, Key::MAX);
        if self.k <= MAX_INSERTED {
            self.keys.fill(Key::MAX);
        }
    }

    fn finish(&mut self) {
        if self.k > MAX_INSERTED {
            self.thin();
            self.keys[..self.k].sort_unstable();
        }
    }
}
