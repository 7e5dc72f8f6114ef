//! A number for each row of a block, held sideways: *plane* i is a vector of every number's bit i.

use bytemuck::cast_slice;

use crate::runtime::simd::Simd;

/// Slices that go through the tree of adders together.
const BATCH: usize = 16;

/// A choice among the first slices of a table, checked once so that it can be read unchecked.
#[derive(Default)]
pub struct Selection {
    /// In bytes, which spares the innermost loop a shift.
    offsets: Vec<u32>,
    end: usize,
}

impl Selection {
    /// `zeros` is the number of a slice of zeros, which fills up the last batch.
    #[inline(always)]
    pub fn new<S: Simd>(numbers: &[u32], zeros: u32) -> Self {
        let end = numbers.iter().fold(zeros, |most, &number| most.max(number)) as usize + 1;
        let size = size_of::<S::Vector>() as u32;
        let mut offsets = vec![zeros * size; numbers.len().next_multiple_of(BATCH / 2)];
        offsets.iter_mut().zip(numbers).for_each(|(offset, number)| *offset = number * size);
        Self { offsets, end: end * size as usize }
    }

    pub fn reverse(&mut self) {
        self.offsets.reverse();
    }
}

#[derive(Clone, Copy)]
pub struct Counters<S: Simd, const PLANES: usize> {
    simd: S,
    planes: [S::Vector; PLANES],
}

impl<S: Simd, const PLANES: usize> Counters<S, PLANES> {
    #[inline(always)]
    pub fn new(simd: S, planes: &[S::Vector]) -> Self {
        Self { simd, planes: *planes.first_chunk().expect("there are 32") }
    }

    /// Adds 2 for each one in the selected slices, with carry-save adders.
    #[inline(always)]
    pub fn add_twice(&mut self, table: &[S::Vector], selection: &Selection) {
        assert!(selection.end <= size_of_val(table));
        // SAFETY: `Selection::new` made each offset that of a whole vector before `end`.
        let slice = |offset: u32| unsafe { table.as_ptr().byte_add(offset as usize).read() };
        let (batches, rest) = selection.offsets.as_chunks::<BATCH>();
        for batch in batches {
            let (first, second) = batch.split_at(BATCH / 2);
            let eights = [self.add_eight(first, slice), self.add_eight(second, slice)];
            let sixteens = self.add_to_plane(4, eights);
            self.carry_from(5, sixteens);
        }
        if let Some(rest) = rest.first_chunk::<{ BATCH / 2 }>() {
            let eights = self.add_eight(rest, slice);
            self.carry_from(4, eights);
        }
    }

    /// Adds eight slices into planes 1 to 3, and returns the carries.
    #[inline(always)]
    fn add_eight(&mut self, offsets: &[u32], slice: impl Fn(u32) -> S::Vector) -> S::Vector {
        // The planes come in last, so that each batch waits as little as it can for the one before.
        let [a, a2] = self.simd.add_bits(slice(offsets[0]), slice(offsets[1]), slice(offsets[2]));
        let [b, b2] = self.simd.add_bits(slice(offsets[3]), slice(offsets[4]), slice(offsets[5]));
        let [c, c2] = self.simd.add_bits(slice(offsets[6]), slice(offsets[7]), a);
        let d2 = self.add_to_plane(1, [b, c]);
        let [e, e4] = self.simd.add_bits(a2, b2, c2);
        let f4 = self.add_to_plane(2, [e, d2]);
        self.add_to_plane(3, [e4, f4])
    }

    #[inline(always)]
    fn add_to_plane(&mut self, plane: usize, [a, b]: [S::Vector; 2]) -> S::Vector {
        let carries;
        [self.planes[plane], carries] = self.simd.add_bits(a, b, self.planes[plane]);
        carries
    }

    #[inline(always)]
    fn carry_from(&mut self, plane: usize, mut carries: S::Vector) {
        for plane in &mut self.planes[plane..] {
            (*plane, carries) = (self.simd.xor(*plane, carries), self.simd.and(*plane, carries));
        }
    }

    /// The rows whose number is at least this.
    #[inline(always)]
    pub fn at_least(&self, least: &Least<PLANES>) -> S::Vector {
        // They are those in which adding 2ⁿ - least carries out of the top.
        let mut carries = self.simd.splat(u32::MAX);
        for (&plane, &bit) in self.planes.iter().zip(&least.0) {
            let (simd, bit) = (self.simd, self.simd.splat(bit));
            carries = simd.or(simd.and(plane, bit), simd.and(simd.or(plane, bit), carries));
        }
        carries
    }

    /// Those of the `rows` whose numbers are the k greatest, or tie with them.
    #[inline(always)]
    pub fn greatest(&self, mut rows: S::Vector, k: usize) -> S::Vector {
        // From the top bit down, `sure` are in, and `rows` are still tied for the last places.
        let (simd, mut sure) = (self.simd, self.simd.splat(0));
        for &plane in self.planes.iter().rev() {
            let higher = simd.and(rows, plane);
            (sure, rows) = match count_ones::<S>(simd.or(sure, higher)) >= k {
                true => (sure, higher),
                false => (simd.or(sure, higher), simd.xor(rows, higher)),
            };
        }
        simd.or(sure, rows)
    }
}

/// A number to compare counters with: the complement of each of its bits, spread over a word.
pub struct Least<const PLANES: usize>([u32; PLANES]);

impl<const PLANES: usize> Least<PLANES> {
    #[inline(always)]
    pub fn new(least: u32) -> Self {
        debug_assert!(least < 1 << PLANES);
        Self(std::array::from_fn(|plane| (least >> plane & 1).wrapping_sub(1)))
    }
}

#[inline(always)]
pub fn count_ones<S: Simd>(vector: S::Vector) -> usize {
    super::slices::weight(cast_slice(&[vector])) as usize
}
