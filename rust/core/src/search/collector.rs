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
pub trait Collector<K = Key>: Send {
    /// Only keys below this are wanted.
    fn cutoff(&self) -> K;
    /// No row is offered twice.
    fn offer(&mut self, key: K);
    /// Forgets what it was offered, for another scan to begin.
    fn restart(&mut self);
    /// Is called after the last offer.
    fn finish(&mut self);

    /// Rows further away than this are of no use. A row exactly this far may win on its rank.
    #[inline(always)]
    fn bound(&self) -> u32
    where
        K: Into<Key>,
    {
        split(self.cutoff().into()).0
    }
}

/// Its default is the least, and the complement of that the greatest.
pub trait Unsigned: Copy + Ord + Default + Send + std::ops::Not<Output = Self> {}

impl Unsigned for u64 {}
impl Unsigned for u128 {}

/// Inserting moves up to k keys, so past this k they are gathered and thinned in bulk.
const MAX_INSERTED: usize = 48;

/// The k least keys, which end up in order at the start of the room that it is lent.
pub struct TopK<'a, K = Key> {
    k: usize,
    /// A sorted array of k keys, or for a large k up to twice as many in any order.
    keys: &'a mut [K],
    gathered: usize,
    cutoff: K,
}

impl<'a, K: Unsigned> TopK<'a, K> {
    pub fn room(k: usize) -> usize {
        if k <= MAX_INSERTED { k } else { 2 * k }
    }

    pub fn new(k: usize, keys: &'a mut [K]) -> Self {
        debug_assert_eq!(keys.len(), Self::room(k));
        let mut top = Self { k, keys, gathered: 0, cutoff: K::default() };
        top.restart();
        top
    }

    fn thin(&mut self) {
        self.cutoff = *self.keys[..self.gathered].select_nth_unstable(self.k - 1).1;
        self.gathered = self.k;
    }
}

impl<K: Unsigned> Collector<K> for TopK<'_, K> {
    #[inline(always)]
    fn cutoff(&self) -> K {
        self.cutoff
    }

    #[inline(always)]
    fn offer(&mut self, key: K) {
        if key >= self.cutoff {
            return;
        }
        if self.k <= MAX_INSERTED {
            // Insertion without a branch to mispredict: each place takes the middle one of its
            // own key, the key before it and the new key.
            let mut before = K::default();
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
        (self.gathered, self.cutoff) = (0, !K::default());
        if self.k <= MAX_INSERTED {
            self.keys.fill(self.cutoff);
        }
    }

    fn finish(&mut self) {
        if self.k > MAX_INSERTED {
            self.thin();
            self.keys[..self.k].sort_unstable();
        }
    }
}
