//! The bound itself: no pair's sketches may look further apart than their rows are.

use bytemuck::cast;
use proptest::prelude::*;

use super::Index;
use super::layout::CELL_ROWS;
use crate::runtime::job::Job;
use crate::runtime::simd::{LANES, Lanes, dispatch};
use crate::search::Rows;
use crate::testing::{any_kind, any_width, jobs, rows, seeded, squared_distance};

fn check_bound(job: &Job, Index { sketcher, layout }: &Index, training: &Rows, queries: &Rows) {
    let sketches = sketcher.sketch_all(job, queries.len(), |query| queries.words(query)).unwrap();
    for query in 0..queries.len() {
        let (corner, stages) = sketches.of(query);
        for (place, &row) in layout.rows.iter().enumerate() {
            let (cell, block, lane) = (place / CELL_ROWS, place / LANES % LANES, place % LANES);
            let distance = squared_distance(queries.bytes(query), training.bytes(row as usize));
            let limits = sketcher.limits(stages, distance);
            dispatch!(job.backend, |simd| {
                let boxes: Lanes = cast(layout.cells[cell].box_distances(simd, [corner; 2]));
                assert!(boxes.0[block] <= limits.boxed, "the box at {distance}");
                let mut sum = 0;
                for (number, blocks) in layout.stages_of(cell).iter().enumerate() {
                    let more: Lanes = cast(blocks[block].half_distances(simd, &stages[number]));
                    sum += more.0[lane] >> sketcher.stages[number].shift;
                    assert!(sum <= limits.sums[number], "stage {number} at {distance}");
                }
            });
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn sketches_never_overstate_a_distance(
        (kind, other) in (any_kind(), any_kind()),
        (width, seed) in (any_width(), any::<u64>()),
    ) {
        for job in &Vec::from_iter(jobs(1)) {
            let training = rows(job, kind, (150, width), seed);
            let Some(index) = Index::build(job, &training).unwrap() else { continue };
            // Each of these is as near to a training row as a different row can be.
            let nudged = Rows::build(job, (20, width), width, |number, row| {
                row.copy_from_slice(training.bytes(number));
                row[number % width] ^= 1;
            });
            let strangers = rows(job, other, (20, width), !seed);
            for queries in [nudged.unwrap(), strangers, training.select(0..20).unwrap()] {
                check_bound(job, &index, &training, &queries);
            }
        }
    }
}
