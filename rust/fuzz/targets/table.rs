#![no_main]

use digits_knn_core::formats::table::{self, Hints, Table};
use digits_knn_core::formats::{self, Contents};
use digits_knn_fuzz::{job, source};

/// The scale is left out: fractions are written as their bytes.
fn contents(table: Table) -> (Vec<usize>, Vec<u8>, Option<Vec<String>>) {
    let mut bytes = Vec::new();
    table.images.append_to(&mut bytes, 0..table.images.len()).unwrap();
    (table.images.shape().sizes(), bytes, table.labels)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let job = job();
    let read = |bytes, hints| formats::read(source(&job, bytes)?, hints);
    let Some((&choice, file)) = bytes.split_first() else { return };
    let choice = usize::from(choice);
    let hints = Hints {
        pixels: Some(choice % 16).filter(|&pixels| pixels < 8),
        label: ["first", "last", "none", "a"].get(choice / 16 % 8).map(|&word| word.into()),
    };
    if let Ok(list) = source(&job, file).and_then(|file| table::read_list(file, choice % 16)) {
        assert!(list.ids.is_none_or(|ids| ids.len() == list.labels.len()));
    }
    if let Ok(Contents::Table(first)) = read(file, hints) {
        for column in [&first.labels, &first.ids].into_iter().flatten() {
            assert_eq!(column.len(), first.images.len());
        }
        let separator = b",\t"[choice / 128];
        let written =
            table::write(&job, &first.images, first.labels.as_deref(), separator).unwrap();
        let Ok(Contents::Table(again)) = read(&written, Hints::default()) else {
            panic!("not read back: {}", String::from_utf8_lossy(&written))
        };
        assert_eq!(contents(again), contents(first));
    }
});
