//! Sketches for Hamming distance: the row's words, XORed together into fewer words.
//!
//! **The bound.** Each bit of a row goes into exactly one bit of a fold. Two folds differ in a
//! bit only if the rows differ in one of the bits that went into it, so the folds differ in no
//! more bits than the rows do.

use super::{Part, Sketched, Sketcher};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::search::Rows;
use crate::search::metric::Hamming;

/// Each layer is turned this much further, so that the busy middles of pixel rows do not pile up.
const TWIST: u32 = 11;

pub struct Folds {
    /// In words, shortest first.
    lengths: Vec<usize>,
}

impl Sketched for Hamming {
    type Sketcher = Folds;
}

impl Sketcher for Folds {
    fn fit(_job: &Job, rows: &Rows) -> Result<Option<Self>> {
        // A fold prunes once it has about four times as many bits as the k-th distance, so a few
        // lengths suit easy and hard queries alike.
        let shares = [2, 3, 4, 6].map(|twelfths| (rows.word_count() * twelfths / 12).max(1));
        let mut lengths = Vec::from(shares);
        lengths.dedup();
        Ok(Some(Self { lengths }))
    }

    fn parts(&self) -> Vec<Part> {
        let mut end = 0;
        let folds = self.lengths.iter().map(|length| {
            end += length;
            Part::Sketch(end - length..end)
        });
        folds.chain([Part::Whole]).collect()
    }

    fn guide(&self) -> usize {
        self.lengths.len()
    }

    fn sketch(&self, job: &Job, rows: &Rows) -> Result<Rows> {
        let width = 4 * self.lengths.iter().sum::<usize>();
        Rows::build(job, (rows.len(), width), 4 * rows.width(), |number, sketch| {
            let mut sketch: &mut [u32] = bytemuck::cast_slice_mut(sketch);
            for &length in &self.lengths {
                let fold = sketch.split_off_mut(..length).expect("the lengths add up");
                for (layer, words) in (0..).zip(rows.words(number).chunks(length)) {
                    for (folded, word) in fold.iter_mut().zip(words) {
                        *folded ^= word.rotate_left(layer * TWIST);
                    }
                }
            }
        })
    }

    #[inline(always)]
    fn limit(&self, _sketch: usize, threshold: u32) -> u32 {
        threshold
    }
}
