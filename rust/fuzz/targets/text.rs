#![no_main]

use digits_knn_core::formats::text;
use digits_knn_fuzz::{job, source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = job();
    let read = |bytes: &[u8]| {
        let mut reader = text::Reader::default();
        reader.read(source(&job, bytes)?).and_then(|()| reader.finish(1))
    };
    for samples in read(bytes).unwrap_or_default() {
        let written = text::write(&samples.images, &samples.labels, 50).unwrap();
        let again = read(&written).unwrap().remove(0);
        assert_eq!((again.images, again.labels), (samples.images, samples.labels));
    }
});
