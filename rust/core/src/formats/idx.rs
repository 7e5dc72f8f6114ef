//! The idx format of MNIST: two zeros, a type, a number of dimensions, their big-endian sizes, and
//! the values.

use std::io::Read;

use super::{Source, quote};
use crate::images::{Images, Shape};
use crate::runtime::error::{Fault, Result};
use crate::runtime::limits::check_size;
use crate::runtime::memory;

const UNSIGNED_BYTE: u8 = 0x08;
const INT32: u8 = 0x0C;

#[derive(Debug, thiserror::Error)]
enum IdxFault {
    #[error("not an idx file: it starts with {0}")]
    NotIdx(String),
    #[error("the file holds labels, not images; are the two swapped?")]
    HoldsLabels,
    #[error("the file holds images, not labels; are the two swapped?")]
    HoldsImages,
    #[error("the pixels are of idx type {0:#04x}, not unsigned bytes")]
    PixelType(u8),
    #[error("the labels are of idx type {0:#04x}, not bytes or int32")]
    LabelType(u8),
    #[error("the file is cut short: its header promises {0} bytes")]
    TooShort(usize),
    #[error("the file holds more than the {0} bytes that its header promises")]
    TooLong(usize),
}

impl Fault for IdxFault {}

pub(super) fn is_idx(head: &[u8]) -> bool {
    matches!(head, [0, 0, UNSIGNED_BYTE..=0x0E, ..])
}

pub fn read_images(source: Source) -> Result<Images<'static>> {
    let (mut source, kind, sizes) = read_header(source)?;
    let shape = match (kind, &sizes[1..]) {
        (UNSIGNED_BYTE, []) | (INT32, [] | [_]) => return Err(IdxFault::HoldsLabels.into()),
        (UNSIGNED_BYTE, sizes) => Shape::from_sizes(sizes),
        _ => return Err(IdxFault::PixelType(kind).into()),
    };
    Images::from_bytes(shape, read_body(&mut source, sizes[0], shape.pixels())?)
}

/// Reads bytes or int32 values. Where each image has several, as in QMNIST, the first is its class.
pub fn read_labels(source: Source) -> Result<Vec<i32>> {
    let (mut source, kind, sizes) = read_header(source)?;
    let each = match (kind, &sizes[1..]) {
        (UNSIGNED_BYTE, [] | [1]) => 1,
        (INT32, []) => 4,
        (INT32, [columns]) => columns.saturating_mul(4),
        (UNSIGNED_BYTE, _) => return Err(IdxFault::HoldsImages.into()),
        _ => return Err(IdxFault::LabelType(kind).into()),
    };
    let label =
        |entry: &[u8]| entry.first_chunk().map_or(entry[0].into(), |&x| i32::from_be_bytes(x));
    memory::collect(read_body(&mut source, sizes[0], each)?.chunks_exact(each).map(label))
}

fn read_header(source: Source) -> Result<(Source, u8, Vec<usize>)> {
    let mut source = source.refuse_strays()?;
    let mut read_word = || {
        let mut word = [0; 4];
        source.read_exact(&mut word).map(|()| word).map_err(|error| source.explain(error))
    };
    let magic @ [_, _, kind, dimensions] = read_word()?;
    if !is_idx(&magic) || dimensions == 0 {
        return Err(IdxFault::NotIdx(quote(source.head())).into());
    }
    let sizes = (0..dimensions).map(|_| Ok(u32::from_be_bytes(read_word()?) as usize));
    let sizes = sizes.collect::<Result<_>>()?;
    Ok((source, kind, sizes))
}

fn read_body(source: &mut Source, count: usize, each: usize) -> Result<Vec<u8>> {
    check_size(count, each)?;
    let promised = count * each;
    if source.max_size.is_some_and(|size| size < promised as u64) {
        return Err(IdxFault::TooShort(promised).into());
    }
    let mut body = memory::zeroed(promised)?;
    let beyond = source.read_exact(&mut body).and_then(|()| source.read(&mut [0]));
    if beyond.map_err(|error| source.explain(error))? > 0 {
        return Err(IdxFault::TooLong(promised).into());
    }
    Ok(body)
}

pub fn write_images(images: &Images) -> Result<Vec<u8>> {
    let sizes = [vec![images.len()], images.shape().sizes()].concat();
    let mut file = header(UNSIGNED_BYTE, &sizes);
    memory::reserve(&mut file, sizes.iter().product())?;
    images.append_to(&mut file, 0..images.len())?;
    Ok(file)
}

pub fn write_labels(labels: &[i32]) -> Vec<u8> {
    let bytes: Option<Vec<u8>> = labels.iter().map(|&label| label.try_into().ok()).collect();
    let (kind, body) = match bytes {
        Some(bytes) => (UNSIGNED_BYTE, bytes),
        None => (INT32, labels.iter().flat_map(|label| label.to_be_bytes()).collect()),
    };
    [header(kind, &[labels.len()]), body].concat()
}

fn header(kind: u8, sizes: &[usize]) -> Vec<u8> {
    let magic = [0, 0, kind, sizes.len() as u8];
    magic.into_iter().chain(sizes.iter().flat_map(|&size| (size as u32).to_be_bytes())).collect()
}
