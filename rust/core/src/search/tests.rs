//! Every way to search against a naive oracle, on each back end.

use proptest::prelude::*;

use super::choice::{Chooser, Usage, Ways};
use super::collector::{Collector, Key, TopK, key};
use super::index::Index;
use super::manhattan::{self, Pools};
use super::metric::{Euclidean, Hamming, Manhattan};
use super::sliced::{self, Slices};
use super::sum::Sums;
use super::{Query, Rows, Search, TieOrder, Training, pairs, plain};
use crate::runtime::limits::MAX_PIXELS;
use crate::testing::{Kind, any_kind, any_width, jobs, rows, seeded, squared_distance};

type Naive = fn(&[u8], &[u8]) -> u32;

/// So high that every scan is shared among the threads.
const COST: f64 = 1e6;

fn differing_bits(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
}

fn shuffled(rows: Rows) -> Training {
    let mut ranks = Vec::from_iter(0..rows.len() as u32);
    fastrand::Rng::with_seed(1).shuffle(&mut ranks);
    Training { rows, ties: TieOrder::new(ranks).unwrap() }
}

/// Some queries, and their right answers.
struct Case<'a> {
    search: Search<'a>,
    queries: &'a Rows,
    expected: Vec<Vec<Key>>,
}

impl<'a> Case<'a> {
    fn new(naive: Naive, search: Search<'a>, queries: &'a Rows) -> Self {
        let Training { rows, ties } = search.training;
        let nearest = |query| {
            let to_key = |row| key(naive(queries.bytes(query), rows.bytes(row)), ties.rank(row));
            let mut keys = Vec::from_iter((0..rows.len()).map(to_key));
            keys.sort_unstable();
            keys[..search.k].to_vec()
        };
        Self { search, queries, expected: (0..queries.len()).map(nearest).collect() }
    }

    fn check<T>(&self, way: &str, scan: impl FnOnce(&Search, Vec<Query<TopK>>) -> T) -> T {
        let k = self.search.k;
        let mut keys = vec![vec![0; <TopK>::room(k)]; self.queries.len()];
        let queries = keys.iter_mut().enumerate().map(|(number, keys)| Query {
            row: self.queries.padded(number),
            collector: TopK::new(k, keys),
        });
        let outcome = scan(&self.search, queries.collect());
        for (found, expected) in keys.iter().zip(&self.expected) {
            assert_eq!(&found[..k], expected, "{way} on {}", self.search.job.backend.name());
        }
        outcome
    }
}

fn check_hamming(search: Search, queries: &Rows) {
    let case = Case::new(differing_bits, search, queries);
    case.check("pairs", |search, mut all| pairs::scan::<Hamming>(search, &mut all, COST).unwrap());
    let slices = Slices::build(search.job, search.training).unwrap();
    case.check("slices", |search, mut all| sliced::scan(&slices, search, &mut all, COST).unwrap());
}

fn check_manhattan(search: Search, queries: &Rows) {
    let naive: Naive = |a, b| a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b))).sum();
    let case = Case::new(naive, search, queries);
    case.check("pairs", |search, mut all| {
        pairs::scan::<Manhattan>(search, &mut all, COST).unwrap()
    });
    for pools in [None, Some(&Pools::build(search.job, &search.training.rows).unwrap())] {
        case.check("blocks", |s, mut all| manhattan::scan(s, pools, &mut all, COST).unwrap());
    }
}

/// Returns how many queries the index answered within this budget.
fn check_euclidean(search: Search, queries: &Rows, budget: usize) -> usize {
    let case = Case::new(squared_distance, search, queries);
    case.check("pairs", |search, mut all| {
        pairs::scan::<Euclidean>(search, &mut all, COST).unwrap()
    });
    case.check("plain", |search, mut all| plain::scan(search, &mut all, COST).unwrap());
    let Some(index) = Index::build(search.job, &search.training.rows).unwrap() else { return 0 };
    case.check("index", |search, all| {
        let mut left = index.search(search, all, COST, budget).unwrap();
        pairs::scan::<Euclidean>(search, &mut left, COST).unwrap();
        queries.len() - left.len()
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn scans_match_the_oracle(
        (kind, other) in (any_kind(), any_kind()),
        alike: bool,
        (count, width, query_count) in (prop_oneof![1..70usize, 200..2300usize], any_width(), 1..70usize),
        k in prop_oneof![4 => 1..8usize, 1 => 40..300usize],
        (threads, budget, seed) in (1..4usize, prop_oneof![1..200usize, Just(10_000)], any::<u64>()),
    ) {
        for job in &Vec::from_iter(jobs(threads)) {
            let training = &shuffled(rows(job, kind, (count, width), seed));
            let queries = &rows(job, if alike { kind } else { other }, (query_count, width), !seed);
            let search = Search { job, training, k: k.min(count) };
            check_hamming(search, queries);
            check_manhattan(search, queries);
            check_euclidean(search, queries, budget);
        }
    }

    #[test]
    fn sums_match_the_oracle(kind in any_kind(), count in 1..400usize, k in 1..200usize, seed: u64) {
        let job = &jobs(2).next().unwrap();
        let training = &shuffled(rows(job, kind, (count, 1), seed));
        let queries = &rows(job, Kind::Uniform, (40, 1), !seed);
        let case = Case::new(|a, b| a[0].abs_diff(b[0]).into(), Search { job, training, k: k.min(count) }, queries);
        case.check("sums", |search, mut all| Sums::new(training).unwrap().search(search, &mut all).unwrap());
    }

    #[test]
    fn top_k_keeps_the_first(mut keys in prop::collection::vec(0..Key::MAX, 1..900), k in 1..400usize) {
        let k = k.min(keys.len());
        let mut room = vec![0; <TopK>::room(k)];
        let mut top = TopK::new(k, &mut room);
        keys.iter().for_each(|&key| top.offer(key));
        top.finish();
        keys.sort_unstable();
        prop_assert_eq!(&room[..k], &keys[..k]);
    }
}

#[test]
fn many_queries_are_split_into_groups() {
    for job in &Vec::from_iter(jobs(2)) {
        let training = &shuffled(rows(job, Kind::Structured, (1100, 98), 1));
        let queries = &rows(job, Kind::Structured, (1001, 98), 2);
        check_hamming(Search { job, training, k: 3 }, queries);
        check_manhattan(Search { job, training, k: 3 }, queries);
        check_euclidean(Search { job, training, k: 3 }, queries, 1100);
    }
}

#[test]
fn the_index_measures_few_structured_rows_and_gives_up_on_strangers() {
    for job in &Vec::from_iter(jobs(2)) {
        let training = &shuffled(rows(job, Kind::Structured, (4099, 400), 1));
        let answered = |kind| {
            check_euclidean(Search { job, training, k: 3 }, &rows(job, kind, (37, 400), 2), 400)
        };
        assert_eq!(answered(Kind::Structured), 37);
        assert!(answered(Kind::Uniform) < 37);
    }
}

#[test]
fn an_index_is_built_once_the_searches_have_paid_for_it() {
    fn check<M: Ways>(naive: Naive) {
        for job in &Vec::from_iter(jobs(1)) {
            let training = &shuffled(rows(job, Kind::Structured, (8000, 98), 1));
            let query = &rows(job, Kind::Structured, (1, 98), 2);
            let case = Case::new(naive, Search { job, training, k: 1 }, query);
            let ask = |chooser: &Chooser<M>, times: usize| {
                (0..times).for_each(|_| case.check("choice", |s, q| chooser.search(s, q).unwrap()));
                chooser.usage()
            };
            let (patient, eager) = (Chooser::new(), Chooser::new());
            assert_eq!(ask(&patient, 5), Usage { scanned: 5, indexed: 0 });
            assert!(ask(&patient, 400).indexed > 0);
            eager.build(job, training).unwrap();
            assert_eq!(ask(&eager, 5), Usage { scanned: 0, indexed: 5 });
        }
    }
    check::<Hamming>(differing_bits);
    check::<Euclidean>(squared_distance);
}

#[test]
fn the_widest_rows_do_not_overflow() {
    for job in &Vec::from_iter(jobs(2)) {
        let training = &shuffled(rows(job, Kind::Extremes, (9, MAX_PIXELS), 1));
        let search = Search { job, training, k: 9 };
        let keys = Case::new(squared_distance, search, &training.rows).expected.concat();
        assert_eq!(keys.iter().max().unwrap() >> 32, 65_536 * 255 * 255);
        check_euclidean(search, &training.rows, 9);

        let training = &shuffled(rows(job, Kind::Extremes, (9, MAX_PIXELS / 8), 1));
        check_hamming(Search { job, training, k: 3 }, &training.rows);
    }
}
