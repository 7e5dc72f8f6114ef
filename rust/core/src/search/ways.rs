//! Each metric's scans, and what they cost on the job's back end.

use super::choice::Ways;
use super::collector::Collector;
use super::index::{self, Index};
use super::manhattan::{self, BLOCK, POOL, Pools};
use super::metric::{Euclidean, Hamming, Manhattan};
use super::sliced::{self, Slices};
use super::{Query, Search, Training, pairs, plain};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::LANES;

/// The sizes that costs are made of.
struct Sizes {
    rows: f64,
    /// Of a row, in bytes and in vectors.
    width: f64,
    vectors: f64,
    k: f64,
}

impl Sizes {
    fn of(&Search { job, training, k }: &Search) -> Self {
        let (rows, width) = (training.rows.len() as f64, training.rows.width() as f64);
        Self { rows, width, vectors: width / job.backend.traits().vector_bytes as f64, k: k as f64 }
    }

    /// An index measures about this many rows for a query.
    fn candidates(&self) -> f64 {
        (20.0 + 11.0 * self.k).min(self.rows)
    }
}

/// What the collector costs, whichever way its rows are found.
fn collecting(search: &Search) -> f64 {
    40.0 * search.k as f64
}

impl Ways for Hamming {
    type Index = Slices;

    fn build(job: &Job, training: &Training) -> Result<Option<Slices>> {
        Slices::build(job, training).map(Some)
    }

    fn build_cost(search: &Search) -> f64 {
        let Sizes { rows, width, .. } = Sizes::of(search);
        (rows + 256.0) * (10.0 + 0.7 * width)
    }

    fn scan_cost(search: &Search, _queries: usize) -> f64 {
        let Sizes { rows, width, .. } = Sizes::of(search);
        rows * (2.0 + width / 64.0)
    }

    fn index_cost(search: &Search) -> f64 {
        let sizes = Sizes::of(search);
        (sizes.rows + 256.0) * 0.12 * sizes.vectors + 300.0 + 3.0 * sizes.candidates()
    }

    fn scan<C: Collector>(search: &Search, queries: &mut [Query<C>]) -> Result<()> {
        pairs::scan::<Self>(search, queries, Self::scan_cost(search, 1) + collecting(search))
    }

    fn search<'q, C: Collector>(
        slices: &Slices,
        search: &Search,
        mut queries: Vec<Query<'q, C>>,
    ) -> Result<Vec<Query<'q, C>>> {
        sliced::scan(slices, search, &mut queries, Self::index_cost(search) + collecting(search))?;
        Ok(Vec::new())
    }
}

impl Euclidean {
    fn pairs_cost(search: &Search) -> f64 {
        let Sizes { rows, width, vectors, .. } = Sizes::of(search);
        // Rows are not aligned, so vectors of more than 32 bytes load them no faster.
        rows * (1.5 + 0.9 * vectors.max(width / 32.0))
    }

    /// One row's exact product with one lane of a block.
    fn product_cost(search: &Search) -> f64 {
        Sizes::of(search).vectors * (0.1 * search.job.backend.traits().dot_cost as f64).max(0.27)
    }

    fn plain_cost(search: &Search, queries: usize) -> f64 {
        let Sizes { rows, vectors, .. } = Sizes::of(search);
        let product = match plain::filters(search) {
            true => 0.2 + 0.24 * vectors,
            false => Self::product_cost(search),
        };
        let lanes = queries.next_multiple_of(LANES) as f64;
        // Each group of queries reads the rows once, and works out their terms.
        let groups = queries.div_ceil(plain::MAX_GROUP) as f64;
        rows * (lanes * (product + 0.17) + groups * (2.0 + 3.0 * vectors)) / queries as f64
    }

    fn projection_cost(search: &Search) -> f64 {
        index::coordinates(search.training.rows.width()) as f64 * (Self::product_cost(search) + 0.6)
    }

    /// One row, fetched from anywhere among them: past 36 MB, hardly any are in cache.
    fn measuring_cost(search: &Search) -> f64 {
        let Sizes { rows, width, .. } = Sizes::of(search);
        (10.0 + 0.04 * width) * (1.0 + (rows * width / 36e6).min(1.0))
    }
}

impl Ways for Euclidean {
    type Index = Index;

    fn build(job: &Job, training: &Training) -> Result<Option<Index>> {
        Index::build(job, &training.rows)
    }

    fn build_cost(search: &Search) -> f64 {
        let (Sizes { rows, width, .. }, projection) =
            (Sizes::of(search), Self::projection_cost(search));
        let orthogonalising = 0.15 * width * (index::coordinates(width as usize) as f64).powi(2);
        let components = 6.0 * rows.min(index::SAMPLE as f64) * projection + orthogonalising;
        components + rows * (1.3 * projection + 120.0)
    }

    fn scan_cost(search: &Search, queries: usize) -> f64 {
        Self::pairs_cost(search).min(Self::plain_cost(search, queries))
    }

    fn index_cost(search: &Search) -> f64 {
        let sizes = Sizes::of(search);
        // In few dimensions, the boxes rule out nearly every block.
        let unboxed = (sizes.width / 24.0).min(1.0);
        let stages = 0.003 * index::coordinates(sizes.width as usize) as f64;
        let filtering = sizes.rows * (0.02 + unboxed * stages);
        let measuring = sizes.candidates() * Self::measuring_cost(search);
        Self::projection_cost(search) + 500.0 + filtering + measuring
    }

    fn scan<C: Collector>(search: &Search, queries: &mut [Query<C>]) -> Result<()> {
        let (singly, in_blocks) =
            (Self::pairs_cost(search), Self::plain_cost(search, queries.len()));
        match singly <= in_blocks {
            true => pairs::scan::<Self>(search, queries, singly + collecting(search)),
            false => plain::scan(search, queries, in_blocks + collecting(search)),
        }
    }

    fn search<'q, C: Collector>(
        index: &Index,
        search: &Search,
        queries: Vec<Query<'q, C>>,
    ) -> Result<Vec<Query<'q, C>>> {
        // Giving up here, a query costs at most about twice what the scan would have.
        let budget = Self::scan_cost(search, queries.len()) / Self::measuring_cost(search);
        index.search(
            search,
            queries,
            Self::index_cost(search) + collecting(search),
            budget as usize,
        )
    }
}

impl Manhattan {
    /// Shorter rows have too few pools to rule much out.
    const MIN_POOLED_WIDTH: usize = 8 * POOL;

    fn pairs_cost(search: &Search) -> f64 {
        Euclidean::pairs_cost(search) / 2.0
    }

    /// For each query, if it scans this share of each row.
    fn blocks_cost(search: &Search, queries: usize, share: f64) -> f64 {
        let Sizes { rows, vectors, .. } = Sizes::of(search);
        let unused = queries.next_multiple_of(BLOCK) as f64 / queries as f64;
        rows * (0.15 + 0.25 * share * vectors) * unused
    }
}

impl Ways for Manhattan {
    type Index = Pools;

    fn build(job: &Job, Training { rows, .. }: &Training) -> Result<Option<Pools>> {
        (rows.width() >= Self::MIN_POOLED_WIDTH).then(|| Pools::build(job, rows)).transpose()
    }

    fn build_cost(search: &Search) -> f64 {
        let Sizes { rows, width, .. } = Sizes::of(search);
        width * (0.6 * rows + 1000.0 + width)
    }

    fn scan_cost(search: &Search, queries: usize) -> f64 {
        Self::pairs_cost(search).min(Self::blocks_cost(search, queries, 1.0))
    }

    fn index_cost(search: &Search) -> f64 {
        let sizes = Sizes::of(search);
        let survivors = (0.03 + 2.0 * sizes.candidates() / sizes.rows).min(1.0);
        Self::blocks_cost(search, BLOCK, 1.0 / POOL as f64) + survivors * Self::pairs_cost(search)
    }

    fn scan<C: Collector>(search: &Search, queries: &mut [Query<C>]) -> Result<()> {
        let cost = Self::scan_cost(search, queries.len());
        match cost == Self::pairs_cost(search) {
            true => pairs::scan::<Self>(search, queries, cost + collecting(search)),
            false => manhattan::scan(search, None, queries, cost + collecting(search)),
        }
    }

    fn search<'q, C: Collector>(
        pools: &Pools,
        search: &Search,
        mut queries: Vec<Query<'q, C>>,
    ) -> Result<Vec<Query<'q, C>>> {
        let cost = Self::index_cost(search) + collecting(search);
        manhattan::scan(search, Some(pools), &mut queries, cost).map(|()| Vec::new())
    }
}
