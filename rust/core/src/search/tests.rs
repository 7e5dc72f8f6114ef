//! Every search and every bound against a naive oracle, on each back end.

use proptest::prelude::*;

use super::collector::{Collector, Key, TopK, key};
use super::exact::Exact;
use super::index::{Index, Part, Sketched, Sketcher};
use super::metric::{Euclidean, Hamming};
use super::sum::Sums;
use super::{Search, TieOrder, Training, plain};
use crate::runtime::job::Job;
use crate::runtime::limits::MAX_PIXELS;
use crate::search::Rows;
use crate::testing::{Kind, any_kind, jobs, rows, seeded};

type Naive = fn(&[u8], &[u8]) -> u32;

fn differing_bits(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
}

fn squared_distance(a: &[u8], b: &[u8]) -> u32 {
    a.iter().zip(b).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}

fn oracle(naive: Naive, Search { training, queries, k, .. }: &Search, query: usize) -> Vec<Key> {
    let to_key =
        |row| key(naive(queries.bytes(query), training.rows.bytes(row)), training.ties.rank(row));
    let mut keys: Vec<_> = (0..training.rows.len()).map(to_key).collect();
    keys.sort_unstable();
    keys[..*k].to_vec()
}

fn all_answers(naive: Naive, search: &Search) -> Vec<Key> {
    (0..search.queries.len()).flat_map(|query| oracle(naive, search, query)).collect()
}

fn shuffled(rows: Rows) -> Training {
    let mut ranks = Vec::from_iter(0..rows.len() as u32);
    fastrand::Rng::with_seed(1).shuffle(&mut ranks);
    Training { rows, ties: TieOrder::new(ranks).unwrap() }
}

/// Checks the plain scan and the index, and returns how many queries the index answered.
fn check_scans<M: Sketched>(naive: Naive, search: &Search) -> usize {
    let all = Vec::from_iter(0..search.queries.len());
    let expected = all_answers(naive, search);
    assert_eq!(
        plain::scan::<M>(search, &all).unwrap().concat(),
        expected,
        "{:?}",
        search.job.backend
    );
    let index = Index::<M>::build(search.job, search.training).unwrap();
    let mut count = 0;
    for answered in index.iter().flat_map(|index| index.search(search).unwrap()) {
        for (query, keys) in answered.queries.iter().zip(answered.keys.chunks(search.k)) {
            assert_eq!(keys, &expected[query * search.k..][..search.k], "{:?}", search.job.backend);
            count += 1;
        }
    }
    count
}

/// No pair's sketches may be further apart than the limit for that pair's own distance.
fn check_bound<M: Sketched>(naive: Naive, job: &Job, training: &Rows, queries: &Rows) {
    let Some(sketcher) = M::Sketcher::fit(job, training).unwrap() else { return };
    let [of_training, of_queries] =
        [training, queries].map(|rows| sketcher.sketch(job, rows).unwrap());
    for (number, part) in sketcher.parts().into_iter().enumerate() {
        let Part::Sketch(words) = part else { continue };
        let bytes = 4 * words.start..4 * words.end;
        for (row, query) in
            (0..training.len()).flat_map(|row| (0..queries.len()).map(move |q| (row, q)))
        {
            let seeming = naive(
                &of_training.bytes(row)[bytes.clone()],
                &of_queries.bytes(query)[bytes.clone()],
            );
            let distance = naive(training.bytes(row), queries.bytes(query));
            assert!(seeming <= sketcher.limit(number, distance), "sketch {number} at {distance}");
        }
    }
}

fn any_width() -> impl Strategy<Value = usize> {
    prop_oneof![1..40usize, 40..280usize, Just(98)]
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn scans_match_the_oracle(
        (kind, other) in (any_kind(), any_kind()),
        alike: bool,
        (count, width, query_count) in (prop_oneof![1..70usize, 200..1900usize], any_width(), 1..70usize),
        k in prop_oneof![4 => 1..8usize, 1 => 100..300usize],
        (threads, seed) in (1..4usize, any::<u64>()),
    ) {
        for job in &Vec::from_iter(jobs(threads)) {
            let training = &shuffled(rows(job, kind, (count, width), seed));
            let queries = &rows(job, if alike { kind } else { other }, (query_count, width), !seed);
            let search = Search { job, training, queries, k: k.min(count) };
            check_scans::<Hamming>(differing_bits, &search);
            check_scans::<Euclidean>(squared_distance, &search);
        }
    }

    #[test]
    fn sketches_never_overstate_a_distance(
        (kind, other) in (any_kind(), any_kind()),
        (width, seed) in (any_width(), any::<u64>()),
    ) {
        for job in &Vec::from_iter(jobs(1)) {
            let training = rows(job, kind, (150, width), seed);
            // Each of these is as near to a training row as a different row can be.
            let nudged = Rows::build(job, (20, width), width, |number, row| {
                row.copy_from_slice(training.bytes(number));
                row[number % width] ^= 1;
            });
            let strangers = rows(job, other, (20, width), !seed);
            for queries in [nudged.unwrap(), strangers, training.select(0..20).unwrap()] {
                check_bound::<Hamming>(differing_bits, job, &training, &queries);
                check_bound::<Euclidean>(squared_distance, job, &training, &queries);
            }
        }
    }

    #[test]
    fn sums_match_the_oracle(kind in any_kind(), count in 1..400usize, k in 1..200usize, seed: u64) {
        let job = &jobs(2).next().unwrap();
        let (training, queries) = (&shuffled(rows(job, kind, (count, 1), seed)), &rows(job, Kind::Uniform, (40, 1), !seed));
        let k = k.min(count);
        let expected = all_answers(|a, b| a[0].abs_diff(b[0]).into(), &Search { job, training, queries, k });
        prop_assert_eq!(Sums::new(training).unwrap().search(&Search { job, training, queries, k }).unwrap(), expected);
    }

    #[test]
    fn top_k_keeps_the_first(mut keys in prop::collection::vec(0..Key::MAX, 1..900), k in 1..400usize) {
        let mut top = TopK::new(k.min(keys.len())).unwrap();
        keys.iter().for_each(|&key| top.offer(key));
        keys.sort_unstable();
        keys.truncate(k);
        prop_assert_eq!(top.sorted(), keys);
    }
}

#[test]
fn the_index_answers_queries_on_structured_rows_itself() {
    for job in &Vec::from_iter(jobs(2)) {
        let training = &shuffled(rows(job, Kind::Structured, (3001, 201), 1));
        let search =
            Search { job, training, queries: &rows(job, Kind::Structured, (75, 201), 2), k: 3 };
        assert_eq!(check_scans::<Hamming>(differing_bits, &search), 75);
        assert_eq!(check_scans::<Euclidean>(squared_distance, &search), 75);
    }
}

#[test]
fn queries_that_the_index_gives_up_on_are_scanned() {
    for job in &Vec::from_iter(jobs(2)) {
        let exact = Exact::<Euclidean>::default();
        let training = &shuffled(rows(job, Kind::Structured, (4099, 150), 1));
        let queries = &rows(job, Kind::Extremes, (37, 150), 2);
        let search = Search { job, training, queries, k: 4 };
        assert!(check_scans::<Euclidean>(squared_distance, &search) < 37);
        // The second search is the one that builds the index.
        for _ in 0..2 {
            assert_eq!(exact.search(&search).unwrap(), all_answers(squared_distance, &search));
        }
    }
}

#[test]
fn the_widest_rows_do_not_overflow() {
    for job in &Vec::from_iter(jobs(2)) {
        let training = &shuffled(rows(job, Kind::Extremes, (9, MAX_PIXELS), 1));
        let search = Search { job, training, queries: &training.rows, k: 9 };
        assert_eq!(
            all_answers(squared_distance, &search).iter().max().unwrap() >> 32,
            65_536 * 255 * 255
        );
        check_scans::<Hamming>(differing_bits, &search);
        check_scans::<Euclidean>(squared_distance, &search);
    }
}
