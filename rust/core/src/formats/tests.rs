//! Files survive writing and reading, however they arrive, and damage never causes a panic.

use std::io::Read;

use proptest::prelude::*;

use super::{Contents, Source, idx, read, table, text};
use crate::images::{Images, Shape};
use crate::runtime::error::Result;
use crate::testing::{Kind, jobs, pixels, seeded};

/// Gives at most `.1` bytes to each read, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

fn pixels_in(file: &[u8], piece: usize) -> Result<Vec<u8>> {
    let job = jobs(1).next().unwrap();
    let source = Source::new(&job, Trickle(file, piece), Some(file.len() as u64))?;
    let images = match read(source, table::Hints::default())? {
        Contents::Idx(images) | Contents::Bitmap(images) => images,
        Contents::Text(mut sets) => sets.remove(0).images,
        Contents::Table(table) => table.images,
    };
    let mut bytes = Vec::new();
    images.append_to(&mut bytes, 0..images.len()).map(|()| bytes)
}

/// Some black and white digits, and a file of them in each format.
fn files(count: usize) -> (Vec<u8>, [Vec<u8>; 3]) {
    let bytes = pixels(Kind::Extremes, (count, 784), 1);
    let images = Images::from_bytes(Shape::DIGIT, &bytes).unwrap();
    let digits = Vec::from_iter((0..count).map(|number| (number % 10) as u8));
    let names = Vec::from_iter(digits.iter().map(u8::to_string));
    let files = [
        idx::write_images(&images),
        text::write(&images, &digits, 50),
        table::write(&jobs(1).next().unwrap(), &images, Some(&names), b','),
    ];
    (bytes.clone(), files.map(Result::unwrap))
}

#[test]
fn files_read_the_same_in_pieces_of_any_size() {
    let (bytes, files) = files(170);
    for file in files {
        for piece in [1, 28, 29, 1000, usize::MAX] {
            assert!(pixels_in(&file, piece).unwrap() == bytes, "in pieces of {piece}");
        }
    }
}

#[test]
fn a_table_of_one_pixel_is_refused_since_it_could_not_be_written_back() {
    let error = pixels_in(b"id,label,p0\n1,2,3\n", 99).unwrap_err();
    assert!(error.to_string().contains("at least two columns"), "{error}");
}

#[test]
fn an_open_quote_does_not_swallow_rows() {
    let error = pixels_in(b"p0,p1,p2,p3,label\n1,2,3,4,\"a\n5,6,7,8,b\n", 99).unwrap_err();
    assert!(error.to_string().contains("is a quote left open"), "{error}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damage_is_read_or_refused(
        format in 0..3usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, any::<Option<u8>>()), 1..4),
    ) {
        let mut file = files(2).1[format].clone();
        for (place, removed, added) in edits {
            let start = place.index(file.len() + 1) >> (removed % 2 * 6);
            file.splice(start..file.len().min(start + removed / 8), added);
        }
        match pixels_in(&file, usize::MAX) {
            Ok(pixels) => prop_assert!(pixels.len() <= file.len()),
            Err(error) => prop_assert!(!matches!(error.kind, crate::Kind::Io(_)), "{error}"),
        }
    }
}
