//! The core alone: `cargo bench`, or `cargo bench -- binary` for some of it.

use std::path::Path;

use criterion::{Criterion, criterion_group, criterion_main};
use digits_knn_core::formats::{self, Source, idx, text};
use digits_knn_core::{Backend, Images, Job, Model, Request, STRATEGIES, Settings};

fn open<'a>(job: &'a Job, name: &str) -> Source<'a> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../python/digits_knn/data");
    Source::open(job, &data.join(name)).unwrap()
}

fn mnist(criterion: &mut Criterion) {
    let job = Job::new(Backend::from_environment().unwrap(), None);
    let read_training = || idx::read_images(open(&job, "train-images-idx3-ubyte.gz")).unwrap();
    let training = read_training();
    let queries = idx::read_images(open(&job, "t10k-images-idx3-ubyte.gz")).unwrap();
    let labels = idx::read_labels(open(&job, "train-labels-idx1-ubyte.gz")).unwrap();
    let classes: Vec<_> = labels.iter().map(|&label| label.into()).collect();
    let request = Request { ks: &[5], ..Request::default() };

    for strategy in STRATEGIES {
        let fit = || Model::fit(&job, strategy, Settings::DEFAULT, &training, &classes).unwrap();
        let answer = |model: &Model, queries: &Images| {
            model.answer(&job, Request { queries: Some(queries), ..request }).unwrap()
        };
        let model = fit();
        let mut group = criterion.benchmark_group(strategy.name);
        group.bench_function("fit and search", |b| b.iter(|| answer(&fit(), &queries)));
        group.bench_function("search", |b| b.iter(|| answer(&model, &queries)));
        group.bench_function("one query", |b| {
            b.iter(|| answer(&model, &queries.slice(0..1).unwrap()))
        });
    }

    let digits: Vec<_> = labels.iter().map(|&label| label as u8).collect();
    let file = text::write(&training, &digits, Settings::DEFAULT.threshold).unwrap();
    let read_text =
        || formats::read(Source::new(&job, &file[..], None).unwrap(), Default::default()).unwrap();
    criterion.bench_function("read/course text", |b| b.iter(read_text));
    criterion.bench_function("read/gzipped idx", |b| b.iter(read_training));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = mnist
}
criterion_main!(benches);
