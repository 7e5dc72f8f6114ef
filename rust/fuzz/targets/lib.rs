//! What the fuzz targets share. Each checks that no input panics, and that what is read survives
//! being written and read again.

use digits_knn_core::formats::Source;
use digits_knn_core::{Backend, Job, Result};

pub fn job() -> Job<'static> {
    Job::new(Backend::available()[0], None)
}

pub fn source<'a>(job: &'a Job, bytes: &'a [u8]) -> Result<Source<'a>> {
    Source::new(job, bytes, Some(bytes.len() as u64))
}
