//! A shortlist by gradient features, ranked again by the image distortion distance.

use xxhash_rust::xxh3::xxh3_64;

use crate::images::Images;
use crate::images::distortion::{SHORTLIST, Template};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, ranges};
use crate::runtime::simd::dispatch;
use crate::search::rows::Rows;
use crate::search::{Euclidean, Exact, Key, Training, each_query, key, split};

/// One distortion distance costs about as much as this many insertions.
const PAIR_EFFORT: usize = 8;
const HASHES_PER_TASK: usize = 4096;

pub struct Elastic {
    shortlister: Exact<Euclidean>,
    /// The index and the rank of the row with each of the shortlister's ranks.
    rows: Vec<(u32, u32)>,
}

impl Elastic {
    /// Any k up to this is answered from the same shortlist; a larger k is its own shortlist.
    pub const SHORTLIST: usize = SHORTLIST;

    pub fn new(job: &Job, training: Training, images: &Images) -> Result<Self> {
        // Ties for the end of a shortlist go by the pixels before the index, or the order of the
        // training rows could change an answer.
        let hashes = job.map(ranges(images.len(), HASHES_PER_TASK), |numbers| {
            let mut spare = Vec::new();
            let entry =
                |row| (xxh3_64(images.image(row, &mut spare)), training.ranks[row], row as u32);
            Ok(Vec::from_iter(numbers.map(entry)))
        })?;
        let mut by_content = hashes.concat();
        by_content
            .sort_unstable_by_key(|&(hash, rank, _)| u128::from(hash) << 32 | u128::from(rank));
        let Training { rows, mut ranks } = training;
        for (place, &(_, _, row)) in (0..).zip(&by_content) {
            ranks[row as usize] = place;
        }
        Ok(Self {
            shortlister: Exact::new(Training { rows, ranks }),
            rows: by_content.into_iter().map(|(_, rank, row)| (row, rank)).collect(),
        })
    }

    /// Returns k + `spare` keys for each query; the spare ones lengthen the shortlist too.
    pub fn search(
        &self,
        job: &Job,
        training: &Images,
        (queries, features): (&Images, &Rows),
        (k, spare): (usize, usize),
    ) -> Result<Vec<Key>> {
        let length = (k.max(SHORTLIST) + spare).min(self.rows.len());
        let shortlists = self.shortlister.search(job, features, length)?;
        each_query(job, queries.len(), length * PAIR_EFFORT, |query, nearest| {
            let mut unpacked = Vec::new();
            let mut keys = shortlists[query * length..][..length].to_vec();
            dispatch!(job.backend, |_| {
                let mut template = Template::new(digit(queries.image(query, &mut unpacked)));
                for candidate in &mut keys {
                    let (feature_distance, place) = split(*candidate);
                    let (row, rank) = self.rows[place as usize];
                    let image = digit(training.image(row as usize, &mut unpacked));
                    *candidate = key(template.distance(image, feature_distance), rank);
                }
            });
            keys.sort_unstable();
            nearest.extend(&keys[..k + spare]);
        })
    }
}

#[inline(always)]
fn digit(image: &[u8]) -> &[u8; 784] {
    image.try_into().expect("gradient features take only 28x28 images")
}
