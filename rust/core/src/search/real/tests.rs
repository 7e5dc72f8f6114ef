//! The filter against measuring every row, on values that attack its bound.

use fastrand::Rng;
use proptest::prelude::*;

use super::points::{Points, distance, units};
use super::{Number, RealMetric, RealNeighbour, RealNeighbours, Reals};
use crate::runtime::error::Place;
use crate::runtime::job::Job;
use crate::search::{Queries, TieOrder};
use crate::testing::{Kind, any_kind, jobs, pixels, seeded};

const METRICS: [RealMetric; 3] = [RealMetric::Euclidean, RealMetric::Cosine, RealMetric::Manhattan];

#[derive(Clone, Copy, Debug)]
enum Twist {
    /// Bytes under a scale and an offset.
    Levels,
    /// The same, but for one value.
    OneStray,
    Noise,
    HugeOffset,
    EnormousColumn,
    Tiny,
    Subnormal,
    Huge,
    Outliers,
    ZeroRows,
    /// Every value of another size.
    Wild,
}

fn any_twist() -> impl Strategy<Value = Twist> {
    use Twist::*;
    prop::sample::select(vec![
        Levels,
        OneStray,
        Noise,
        HugeOffset,
        EnormousColumn,
        Tiny,
        Subnormal,
        Huge,
        Outliers,
        ZeroRows,
        Wild,
    ])
}

fn reals((kind, twist): (Kind, Twist), size: (usize, usize), seed: u64) -> Reals<'static> {
    let (mut random, width) = (Rng::with_seed(seed), size.1);
    let stray = random.usize(..size.0 * width);
    let value = |(place, byte): (usize, u8)| {
        // The noise follows from the byte, so that duplicates stay duplicates.
        let (byte, column) = (f64::from(byte), place % width);
        let noisy = byte - 100.0 + (byte * (column + 1) as f64).sin();
        match twist {
            Twist::Levels => (byte / 255.0 - 0.13) / 0.31,
            Twist::OneStray => byte + if place == stray { 1e-3 } else { 0.0 },
            Twist::Noise => noisy,
            Twist::HugeOffset => noisy + 1e15 * (column % 3) as f64,
            Twist::EnormousColumn => noisy * if column == 0 { 1e30 } else { 1.0 },
            Twist::Tiny => noisy * 1e-200,
            Twist::Subnormal => noisy * 1e-322,
            Twist::Huge => noisy * 1e306,
            Twist::Outliers => noisy * if random.usize(..8 * width) == 0 { 30.0 } else { 1.0 },
            Twist::ZeroRows => noisy * f64::from(u8::from(place / width % 3 > 0)),
            Twist::Wild => noisy * 10f64.powi(random.i32(-300..300)),
        }
    };
    let values = Vec::from_iter(pixels(kind, size, seed).into_iter().enumerate().map(value));
    Reals::new(f64::values(values), width)
}

fn fit(job: &Job, rows: &Reals, metric: RealMetric) -> RealNeighbours {
    RealNeighbours::new(job, rows, metric, TieOrder::by_number(rows.len())).unwrap()
}

/// For each query, every row, nearest first.
fn measure_all(
    job: &Job,
    metric: RealMetric,
    rows: &Reals,
    queries: &Reals,
) -> Vec<Vec<RealNeighbour>> {
    let [of_rows, of_queries] = [rows, queries].map(|rows| units(job, metric, rows).unwrap());
    let (a, b) = (Points::new(queries, &of_queries), Points::new(rows, &of_rows));
    let mut scratch = vec![0.0; rows.width()];
    let sorted = |query| {
        let mut all = Vec::from_iter((0..rows.len() as u32).map(|row| RealNeighbour {
            row,
            distance: distance(metric, (&a, query), (&b, row as usize), &mut scratch),
        }));
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all
    };
    (0..queries.len()).map(sorted).collect()
}

fn nearest(
    job: &Job,
    search: &RealNeighbours,
    queries: Queries<Reals>,
    k: usize,
) -> Vec<Vec<RealNeighbour>> {
    let mut found = Vec::new();
    search.nearest(job, queries, k, |nearest| found.push(nearest.to_vec())).unwrap();
    found
}

/// On levels, distances are those of the ideal values, which differ in the last places.
fn assert_same(search: &RealNeighbours, found: &[RealNeighbour], all: &[RealNeighbour]) {
    if !search.is_on_levels() {
        return assert_eq!(found, &all[..found.len()]);
    }
    let is_close = |a: f64, b: f64| a == b || (a - b).abs() <= 1e-11 * b;
    for (found, expected) in found.iter().zip(all) {
        let own = all.iter().find(|other| other.row == found.row).unwrap();
        assert!(
            is_close(found.distance, expected.distance) && is_close(found.distance, own.distance)
        );
    }
    assert!(found.is_sorted_by(|a, b| (a.distance, a.row) < (b.distance, b.row)));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_filter_loses_no_neighbour(
        (own, other) in ((any_kind(), any_twist()), (any_kind(), any_twist())),
        (alike, metric) in (0..3, prop::sample::select(&METRICS)),
        (count, query_count) in (prop_oneof![2..40usize, 300..1200usize], prop_oneof![1..4usize, 30..40usize]),
        width in prop_oneof![1..7usize, 7..40usize, 60..140usize],
        k in prop_oneof![4 => 1..8usize, 1 => 50..70usize],
        seed: u64,
    ) {
        let (rows, k) = (reals(own, (count, width), seed), k.min(count - 1));
        let queries = reals(if alike > 0 { own } else { other }, (query_count, width), !seed);
        let expected = measure_all(&jobs(1).next().unwrap(), metric, &rows, &queries);
        for job in &Vec::from_iter(jobs(2)) {
            let search = fit(job, &rows, metric);
            for _ in ["scanned", "indexed"] {
                let found = nearest(job, &search, Queries::Rows(&queries), k);
                for (found, all) in found.iter().zip(&expected) {
                    prop_assert_eq!(found.len(), k);
                    assert_same(&search, found, all);
                }
                // Each radius is a distance itself, which is the closest that it can be cut.
                let radii = Vec::from_iter(found.iter().map(|nearest| nearest[k - 1].distance));
                let mut wanted = found.iter().zip(&expected);
                search.within(job, (&queries, &radii), |within| {
                    let (nearest, all) = wanted.next().unwrap();
                    let radius = nearest[k - 1].distance;
                    let ties = all.iter().filter(|n| n.distance <= radius).count();
                    assert_eq!(&within[..k], nearest);
                    assert!(within.len() == ties || search.is_on_levels());
                    assert!(within.iter().all(|n| n.distance <= radius));
                    assert_same(&search, within, all);
                    Ok(())
                }).unwrap();
                prop_assert!(wanted.next().is_none());
                search.build_index(job).unwrap();
            }
        }
    }

    #[test]
    fn a_row_is_left_out_of_its_own_neighbours(
        own in (any_kind(), any_twist()),
        (metric, width, seed) in (prop::sample::select(&METRICS), 1..20usize, any::<u64>()),
    ) {
        let (job, rows) = (&jobs(1).next().unwrap(), reals(own, (60, width), seed));
        let search = fit(job, &rows, metric);
        let mut expected = measure_all(job, metric, &rows, &rows);
        for (found, row) in nearest(job, &search, Queries::Own(&[59, 0, 7]), 4).iter().zip([59, 0, 7]) {
            expected[row].retain(|other| other.row as usize != row);
            assert_same(&search, found, &expected[row]);
        }
        let (kept, mut a, mut b) = (search.rows().unwrap(), vec![0.0; width], vec![0.0; width]);
        for row in 0..60 {
            rows.read(row, &mut a);
            kept.read(row, &mut b);
            prop_assert_eq!(&a, &b);
        }
    }
}

#[test]
fn distances_survive_any_size() {
    let job = &jobs(1).next().unwrap();
    for size in [1e-320, 1e-200, 1.0, 1e200, 1e307] {
        let [row, query] =
            [[3.0, 0.0], [0.0, 4.0]].map(|row| row.map(|value| value * size).to_vec());
        let [row, query] = [row, query].map(|row| Reals::new(f64::values(row), 2));
        for (metric, expected) in METRICS.into_iter().zip([5.0 * size, 1.0, 7.0 * size]) {
            let found = nearest(job, &fit(job, &row, metric), Queries::Rows(&query), 1)[0][0];
            assert!((found.distance / expected - 1.0).abs() < 1e-12, "{metric:?} at {size}");
        }
    }
}

#[test]
fn only_bytes_under_one_scale_are_on_levels() {
    let job = &jobs(2).next().unwrap();
    let is_on_levels = |twist| {
        fit(job, &reals((Kind::Uniform, twist), (3000, 100), 1), RealMetric::Euclidean)
            .is_on_levels()
    };
    assert!(is_on_levels(Twist::Levels));
    assert!(!is_on_levels(Twist::OneStray) && !is_on_levels(Twist::Noise));
}

#[test]
fn values_that_are_not_finite_are_refused_with_their_place() {
    let job = &jobs(2).next().unwrap();
    for (metric, odd) in METRICS
        .into_iter()
        .flat_map(|m| [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(|x| (m, x)))
    {
        for width in [3, 6] {
            // With so few levels, the lowest and the highest code are never met.
            let mut values = Vec::from_iter((0..30_000).map(|place| f64::from(place % 7) / 3.0));
            let search = fit(job, &Reals::new(f64::values(&values), width), metric);
            values[29_990] = odd;
            let rows = Reals::new(f64::values(&values), width);
            let refusals = [
                RealNeighbours::new(job, &rows, metric, TieOrder::by_number(rows.len())).map(drop),
                search.nearest(job, Queries::Rows(&rows), 1, |_| ()),
            ];
            refusals
                .into_iter()
                .for_each(|r| assert_eq!(r.unwrap_err().place, Place::Value(29_990)));
        }
    }
}
