#![no_main]

use digits_knn_core::formats::{self, Contents, table};
use digits_knn_fuzz::{job, source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = job();
    let read = |bytes, pixels| formats::read(source(&job, bytes)?, pixels);
    let known = bytes.last().filter(|&&last| last < 8).map(|&last| last.into());
    if let Ok(Contents::Table(first)) = read(bytes, known) {
        // In a tiny table, a label full of separators can outvote the real one.
        if first.labels.iter().flatten().any(|label| label.contains([';', '|', '\t', ' '])) {
            return;
        }
        let written = table::write(&job, &first.images, first.labels.as_deref(), b',').unwrap();
        let Contents::Table(again) = read(&written, None).unwrap() else { panic!("not a table") };
        assert_eq!((again.images, again.labels), (first.images, first.labels));
    }
});
