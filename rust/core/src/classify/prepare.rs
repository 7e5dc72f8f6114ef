//! Whether queries can be compared with the training images, and how their values are then read.
//!
//! The one doubtful image is one of only 0 and 1. Alone it is paper and ink; among bytes it is
//! nearly blank. So that its batch cannot change its answer, the training images decide: its values
//! are plain numbers if theirs can be too, and else it is ink, or is refused.

use super::{Model, ModelFault};
use crate::images::features::{Features, check_threshold};
use crate::images::scale::MIN_TELLING_PIXELS;
use crate::images::{Images, Scale};
use crate::runtime::error::{Fault, Place, Result};

/// One query may be faint; if this many all are, they are on another scale.
pub const MIN_TELLING_QUERIES: usize = 10;

/// The side whose bits are to be read as the numbers 0 and 1, to go with the other side's bytes.
/// Where either side holds real numbers, both are read as the numbers that were given.
#[derive(Debug, PartialEq)]
pub enum AsNumbers {
    Neither,
    Training,
    Queries,
    Both,
}

impl Model {
    pub(super) fn accept(&self, queries: &Images) -> Result<AsNumbers> {
        if !self.shape.matches(queries.shape()) {
            let fault = ModelFault::OtherShape { training: self.shape, queries: queries.shape() };
            return Err(fault.at(Place::Queries));
        }
        self.strategy.check_values(queries).map_err(|error| error.at(Place::Queries))?;
        let is_binary = self.strategy.features == Features::Bits;
        // With this threshold, 1 is ink on every scale.
        if is_binary && self.settings.threshold == 1 {
            return Ok(AsNumbers::Neither);
        }
        let as_numbers = self.match_scales(queries)?;
        if is_binary && queries.len() >= MIN_TELLING_QUERIES {
            check_threshold(queries, self.settings.threshold).map_err(|e| e.at(Place::Queries))?;
        }
        Ok(as_numbers)
    }

    fn match_scales(&self, queries: &Images) -> Result<AsNumbers> {
        let is_short = self.shape.pixels() < MIN_TELLING_PIXELS;
        match (self.scale, queries.scale()) {
            (Scale::Real, Scale::Ink) | (Scale::Ink, Scale::Real) => {
                Err(ModelFault::InkAgainstReals.at(Place::Queries))
            }
            (Scale::Real, _) | (_, Scale::Real) => Ok(AsNumbers::Both),
            (Scale::Bits, Scale::Bytes) if queries.peak_up_to(1) == 0 => Ok(AsNumbers::Neither),
            (Scale::Bits, Scale::Bytes) if is_short && self.strategy.features.is_linear() => {
                Ok(AsNumbers::Training)
            }
            (Scale::Bits, Scale::Bytes) => Err(ModelFault::BytesAgainstBits.at(Place::Queries)),
            (training, given @ (Scale::Bytes | Scale::Bits | Scale::Over255)) => {
                let Some(place) = queries.first_of_only_bits().map(Place::Query) else {
                    return Ok(AsNumbers::Neither);
                };
                let are_numbers = training == Scale::Bytes && (is_short || self.has_bits()?);
                match (are_numbers, given) {
                    (true, Scale::Bytes) => Ok(AsNumbers::Neither),
                    (true, Scale::Bits) => Ok(AsNumbers::Queries),
                    (false, Scale::Over255) => Ok(AsNumbers::Neither),
                    (false, Scale::Bits) if training != Scale::Bytes => Ok(AsNumbers::Neither),
                    _ if training == Scale::Bytes => Err(ModelFault::BitsAgainstBytes.at(place)),
                    _ => Err(ModelFault::BitsAmongBytes.at(place)),
                }
            }
            (_, Scale::Over256 | Scale::Ink) => Ok(AsNumbers::Neither),
        }
    }

    /// Whether a training image holds only 0 and 1, or all are blank. It is seldom asked.
    fn has_bits(&self) -> Result<bool> {
        if let Some(&known) = self.has_bits.get() {
            return Ok(known);
        }
        let images = self.training_images()?;
        let found = images.first_of_only_bits().is_some() || images.peak_up_to(1) == 0;
        Ok(*self.has_bits.get_or_init(|| found.into()))
    }
}

/// A set of bits as the bytes 0 and 1.
pub fn as_numbers(images: &Images) -> Result<Images<'static>> {
    let mut bytes = crate::runtime::memory::with_capacity(images.len() * images.shape().pixels())?;
    let mut scratch = Vec::new();
    for number in 0..images.len() {
        bytes.extend(images.image(number, &mut scratch).iter().map(|pixel| pixel / 255));
    }
    Images::new(images.shape(), Scale::Bytes, bytes)
}
