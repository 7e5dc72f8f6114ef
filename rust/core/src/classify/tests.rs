//! Whole models. The Python tests have the oracle of every strategy; these need the inside.

use super::answer::BATCH_QUERIES;
use super::{Detail, Model, Request, Settings};
use crate::images::distortion::{SHORTLIST, Template};
use crate::images::features::Features;
use crate::images::strategy::Strategy;
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::Place;
use crate::runtime::job::Job;
use crate::testing::{Kind, jobs, pixels};

fn fit(job: &Job, strategy: &str, images: &Images, labels: &[i64]) -> Model {
    Model::fit(job, Strategy::named(strategy).unwrap(), Settings::DEFAULT, images, labels).unwrap()
}

fn digits(count: usize, seed: u64) -> Images<'static> {
    Images::from_bytes(Shape::DIGIT, pixels(Kind::Structured, (count, 784), seed)).unwrap()
}

#[test]
fn elastic_ranks_the_nearest_by_gradient_again() {
    let (training, queries) = (digits(150, 1), digits(5, 2));
    let labels = Vec::from_iter((0..150).map(|row| row % 7));
    let digit = |images: &Images, number| images.image(number, &mut vec![]).try_into().unwrap();
    for job in &Vec::from_iter(jobs(2)) {
        let model = fit(job, "elastic", &training, &labels);
        let features = |images| Features::Gradient.extract(job, images, Shape::DIGIT, 1).unwrap();
        let rows = features(&training);
        for (given, k) in [(Some(&queries), 3), (Some(&queries), 40), (None, 3), (None, 40)] {
            let (asked, chosen) = (given.unwrap_or(&training), [4, 0, 2]);
            let (asked_rows, mut expected) = (features(asked), Vec::new());
            for query in chosen.map(|query| query as usize) {
                let squared = |row: usize| {
                    let pairs = rows.bytes(row).iter().zip(asked_rows.bytes(query));
                    pairs.map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
                };
                let mut list =
                    Vec::from_iter((0..150).filter(|&row| given.is_some() || row != query));
                list.sort_by_key(|&row| squared(row));
                list.truncate(k.max(SHORTLIST));
                let mut template = Template::new(&digit(asked, query));
                let measure = |&row: &usize| {
                    (template.distance(&digit(&training, row), squared(row)), labels[row], row)
                };
                let mut ranked = Vec::from_iter(list.iter().map(measure));
                ranked.sort_unstable();
                expected.extend(ranked[..k].iter().map(|r| (f64::from(r.0).sqrt(), r.2 as i64)));
            }
            let request = Request {
                queries: given,
                chosen: Some(&chosen),
                ks: &[k, 60],
                detail: Detail::Neighbours,
                ..Request::default()
            };
            let found = model.answer(job, request).unwrap();
            assert_eq!(Vec::from_iter(found.distances.into_iter().zip(found.indices)), expected);
        }
    }
}

#[test]
fn every_batch_is_answered() {
    let job = &jobs(2).next().unwrap();
    let count = BATCH_QUERIES + 300;
    let values = |count| Vec::from_iter((0..count).map(|number: usize| (number % 251) as u8));
    let images = |count| Images::new(Shape::Flat(1), Scale::Bytes, values(count)).unwrap();
    let labels = |count| Vec::from_iter(values(count).into_iter().map(i64::from));
    let expected = Vec::from_iter(values(count).into_iter().map(u32::from));
    let request = Request { ks: &[1], ..Request::default() };

    let queries = Some(&images(count));
    let model = fit(job, "full", &images(251), &labels(251));
    assert!(model.answer(job, Request { queries, ..request }).unwrap().winners[0] == expected);
    let model = fit(job, "sum", &images(count), &labels(count));
    assert!(model.answer(job, request).unwrap().winners[0] == expected);
}

#[test]
fn an_error_has_the_place_of_its_cause() {
    let job = &jobs(1).next().unwrap();
    let training = digits(3, 1);
    let model = fit(job, "full", &training, &[0, 1, 2]);
    let place = |queries: &Images, k| {
        let request = Request { queries: Some(queries), ks: &[k], ..Request::default() };
        model.answer(job, request).unwrap_err().place
    };
    let with_bits = Images::from_bytes(Shape::DIGIT, [[200; 784], [1; 784]].concat()).unwrap();
    assert_eq!(place(&training, 4), Place::Training);
    assert_eq!(place(&Images::from_bytes(Shape::Flat(2), vec![7, 7]).unwrap(), 1), Place::Queries);
    assert_eq!(place(&with_bits, 1), Place::Query(1));
}
