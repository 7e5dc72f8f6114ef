//! `full` on real numbers, and the rule for queries that are on another scale.
//!
//! Real numbers do not name their scale as bytes do, so sizes are the evidence. An image's *size*
//! is the root of the mean of its squares.

use super::ModelFault;
use super::prepare::MIN_TELLING_QUERIES;
use super::searcher::{Batch, Searcher, Sink};
use crate::images::scale::MIN_TELLING_PIXELS;
use crate::images::{Images, Shape};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::job::Job;
use crate::search::{Queries, RealMetric, RealNeighbours, Reals, TieOrder, Usage};

/// Enough images to tell a set's sizes.
const SAMPLE: usize = 256;
/// The median of many long rows is steady enough to tell 0 to 1 from -1 to 1, which is a factor of
/// 2.9 on digits. Otherwise only a gross difference counts, such as a missing `/ 255`.
const FINE_MARGIN: f64 = 1.5;
const GROSS_MARGIN: f64 = 20.0;
/// A shorter row is often near zero by chance.
const MIN_WIDTH_TO_BE_SMALL: usize = 3;

pub struct ByValues {
    shape: Shape,
    neighbours: RealNeighbours,
    /// Of all but the smallest and the largest hundredth of the training images.
    usual_sizes: Option<(f64, f64)>,
}

impl ByValues {
    pub fn new(job: &Job, shape: Shape, rows: &Reals, ties: TieOrder) -> Result<Self> {
        let sizes = sizes(rows);
        let odd = sizes.len() / 100;
        let usual_sizes = sizes.get(odd).map(|&least| (least, sizes[sizes.len() - 1 - odd]));
        let neighbours = RealNeighbours::new(job, rows, RealMetric::Euclidean, ties)?;
        Ok(Self { shape, neighbours, usual_sizes })
    }
}

impl Searcher for ByValues {
    fn check_scale(&self, queries: &Images) -> Result<()> {
        let rows = queries.reals().expect("the model has converted them");
        let sizes = sizes(rows);
        let (Some((least, most)), Some(&size)) = (self.usual_sizes, sizes.get(sizes.len() / 2))
        else {
            return Ok(());
        };
        let is_telling = sizes.len() >= MIN_TELLING_QUERIES && rows.width() >= MIN_TELLING_PIXELS;
        let margin = if is_telling { FINE_MARGIN } else { GROSS_MARGIN };
        let is_small = size < least / margin && rows.width() >= MIN_WIDTH_TO_BE_SMALL;
        match is_small || size > most * margin {
            true => Err(ModelFault::OtherSize { size, least, most }.at(Place::Queries)),
            false => Ok(()),
        }
    }

    fn search(&self, job: &Job, batch: Batch, ks: &[usize], sink: Sink) -> Result<()> {
        let queries = match batch {
            Batch::Own(rows) => Queries::Own(rows),
            Batch::Images(images) => Queries::Rows(images.reals().expect("they were converted")),
        };
        let most = ks.iter().copied().max().expect("a request has a k");
        self.neighbours.nearest(job, queries, most, |nearest| {
            ks.iter().enumerate().for_each(|(place, &k)| sink(place, &nearest[..k]));
        })
    }

    fn training_images(&self) -> Result<Images<'_>> {
        Ok(Images::of_finite(self.shape, self.neighbours.rows()?))
    }

    fn build_index(&self, job: &Job) -> Result<()> {
        self.neighbours.build_index(job)
    }

    fn usage(&self) -> Usage {
        self.neighbours.usage()
    }
}

/// Of a sample, in order. Blank rows are on every scale, and are left out.
fn sizes(rows: &Reals) -> Vec<f64> {
    let (count, mut values) = (SAMPLE.min(rows.len()), vec![0.0; rows.width()]);
    let size = |number: usize| {
        rows.read(number * rows.len() / count, &mut values);
        crate::search::length(&values) / (values.len() as f64).sqrt()
    };
    let mut sizes = Vec::from_iter((0..count).map(size).filter(|&size| size > 0.0));
    sizes.sort_unstable_by(f64::total_cmp);
    sizes
}
