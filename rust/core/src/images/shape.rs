//! How the values of an image are arranged.

use std::fmt;

/// The side of a digit, in MNIST and in the courses.
pub const SIDE: usize = 28;
pub const DIGIT_PIXELS: usize = SIDE * SIDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Values with no known arrangement.
    Flat(usize),
    Grey {
        height: usize,
        width: usize,
    },
    /// Three axes as they were given; the channels may be any of them.
    Colour([usize; 3]),
}

impl Shape {
    pub const DIGIT: Self = Self::Grey { height: SIDE, width: SIDE };

    /// The shape of one image of an array. A row of 784 values is a digit.
    pub fn from_sizes(sizes: &[usize]) -> Self {
        match *sizes {
            [height, width] | [height, width, 1] | [1, height, width] => {
                Self::Grey { height, width }
            }
            [a, b, c] => Self::Colour([a, b, c]),
            _ => match product(sizes) {
                DIGIT_PIXELS => Self::DIGIT,
                pixels => Self::Flat(pixels),
            },
        }
    }

    pub fn sizes(self) -> Vec<usize> {
        match self {
            Self::Flat(pixels) => vec![pixels],
            Self::Grey { height, width } => vec![height, width],
            Self::Colour(sizes) => sizes.into(),
        }
    }

    #[inline(always)]
    pub fn pixels(self) -> usize {
        match self {
            Self::Flat(pixels) => pixels,
            Self::Grey { height, width } => product(&[height, width]),
            Self::Colour(sizes) => product(&sizes),
        }
    }

    /// Whether images of the two shapes can be compared pixel by pixel.
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Flat(_), _) | (_, Self::Flat(_)) => self.pixels() == other.pixels(),
            _ => self == other,
        }
    }
}

/// Sizes come from files' headers, so they may be anything.
#[inline(always)]
fn product(sizes: &[usize]) -> usize {
    sizes.iter().fold(1, |all, &size| size.saturating_mul(all))
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flat(pixels) => write!(f, "rows of {pixels} values"),
            Self::Grey { height, width } => write!(f, "{height}x{width} pixels"),
            Self::Colour([a, b, c]) => write!(f, "{a}x{b}x{c} values"),
        }
    }
}
