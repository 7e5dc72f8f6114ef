#![no_main]

use digits_knn_core::formats::idx;
use digits_knn_fuzz::{job, source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = job();
    if let Ok(images) = source(&job, bytes).and_then(idx::read_images) {
        let written = idx::write_images(&images).unwrap();
        assert_eq!(source(&job, &written).and_then(idx::read_images).unwrap(), images);
    }
    if let Ok(labels) = source(&job, bytes).and_then(idx::read_labels) {
        let written = idx::write_labels(&labels);
        assert_eq!(source(&job, &written).and_then(idx::read_labels).unwrap(), labels);
    }
});
