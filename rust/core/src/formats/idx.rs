//! The idx format of MNIST: two zeros, a type, a number of dimensions, their big-endian sizes, and
//! the values.

use std::io::Read;

use super::Source;
use crate::images::{Images, Shape};
use crate::runtime::error::{Error, Result, refuse};
use crate::runtime::limits::check_size;
use crate::runtime::memory;

const UNSIGNED_BYTE: u8 = 0x08;
const INT32: u8 = 0x0C;

pub(super) fn is_idx(head: &[u8]) -> bool {
    matches!(head, [0, 0, UNSIGNED_BYTE..=0x0E, ..])
}

pub fn read_images(source: Source) -> Result<Images<'static>> {
    let (mut source, kind, sizes) = read_header(source)?;
    let shape = match (kind, &sizes[1..]) {
        (UNSIGNED_BYTE, []) | (INT32, [] | [_]) => {
            refuse!("{}: the file holds labels, not images; are the two swapped?", source.name)
        }
        (UNSIGNED_BYTE, &([height, width] | [height, width, 1])) => {
            Shape::Picture { height, width }
        }
        (UNSIGNED_BYTE, sizes) => {
            Shape::of_row(sizes.iter().fold(1, |all, &size| size.saturating_mul(all)))
        }
        _ => refuse!("{}: the pixels are of idx type {kind:#04x}, not unsigned bytes", source.name),
    };
    Images::new(shape, read_body(&mut source, sizes[0], shape.pixels())?)
}

/// Reads bytes or int32 values. Where each image has several, as in QMNIST, the first is its class.
pub fn read_labels(source: Source) -> Result<Vec<i32>> {
    let (mut source, kind, sizes) = read_header(source)?;
    let each = match (kind, &sizes[1..]) {
        (UNSIGNED_BYTE, [] | [1]) => 1,
        (INT32, []) => 4,
        (INT32, [columns]) => columns.saturating_mul(4),
        (UNSIGNED_BYTE, _) => {
            refuse!("{}: the file holds images, not labels; are the two swapped?", source.name)
        }
        _ => refuse!("{}: the labels are of idx type {kind:#04x}, not bytes or int32", source.name),
    };
    let label =
        |entry: &[u8]| entry.first_chunk().map_or(entry[0].into(), |&x| i32::from_be_bytes(x));
    Ok(read_body(&mut source, sizes[0], each)?.chunks_exact(each).map(label).collect())
}

fn read_header(source: Source) -> Result<(Source, u8, Vec<usize>)> {
    let mut source = source.refuse_strays()?;
    let mut read_word = || {
        let mut word = [0; 4];
        source.read_exact(&mut word).map(|()| word).map_err(|error| source.explain(error))
    };
    let magic @ [_, _, kind, dimensions] = read_word()?;
    if !is_idx(&magic) || dimensions == 0 {
        refuse!("{}: not an idx file: it starts with {}", source.name, super::quote(source.head()));
    }
    let sizes = (0..dimensions).map(|_| Ok(u32::from_be_bytes(read_word()?) as usize));
    let sizes = sizes.collect::<Result<_>>()?;
    Ok((source, kind, sizes))
}

fn read_body(source: &mut Source, count: usize, each: usize) -> Result<Vec<u8>> {
    let name = source.name.clone();
    check_size(count, each)
        .map_err(|cause| Error::Invalid(format!("{name}: by its header, {cause}")))?;
    let promised = count * each;
    if source.max_size.is_some_and(|size| size < promised as u64) {
        refuse!("{name}: the file is cut short: its header promises {promised} bytes");
    }
    let mut body = memory::zeroed(promised)?;
    let beyond = source.read_exact(&mut body).and_then(|()| source.read(&mut [0]));
    if beyond.map_err(|error| source.explain(error))? > 0 {
        refuse!("{name}: the file holds more than the {promised} bytes that its header promises");
    }
    Ok(body)
}

pub fn write_images(images: &Images) -> Result<Vec<u8>> {
    let sizes = match images.shape() {
        Shape::Picture { height, width } => vec![images.len(), height, width],
        Shape::Flat(pixels) => vec![images.len(), pixels],
    };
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
