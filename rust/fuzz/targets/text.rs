#![no_main]

use digits_knn_core::formats::text;
use digits_knn_fuzz::{job, source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = job();
    for samples in text::read([source(&job, bytes)], 1).unwrap_or_default() {
        let written = text::write(&samples.images, &samples.labels, 50).unwrap();
        let again = text::read([source(&job, &written)], 1).unwrap().remove(0);
        assert_eq!((again.images, again.labels), (samples.images, samples.labels));
    }
});
