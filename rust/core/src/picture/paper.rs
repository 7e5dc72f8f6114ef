//! Takes the paper away: its colour, its grain and its lighting. What is left is bright on zero.

use super::plane::{Plane, quantile};

/// The longest side of the copy on which the ink's colour and width are judged.
const SURVEY_SIZE: usize = 256;
/// Light ink is the rarer, so its evidence must be this many times that for dark ink.
const LIGHT_INK_ODDS: f32 = 2.0;
/// Evidence is divided by this power of the size of the window that it was seen in.
const SCALE_POWER: f32 = 1.3;
/// A window is wide enough for the pen once it sees this share of the edges that any window does.
const ENOUGH_EDGES: f32 = 0.8;
/// Paper whose neighbouring pixels differ by this much is smoothed again.
const MAX_GRAIN: u8 = 2;
const MAX_BLURS: usize = 2;
/// See `undithered`: 0.5 for solid strokes, and 1 or more for dots.
const DITHERED: f32 = 0.75;
/// At least this share of a picture is bare paper.
const BARE_SHARE: f32 = 0.4;
/// Ink in shadow is strengthened by at most this, as the grain grows with it.
const MAX_SHADOW_GAIN: f32 = 2.0;

/// What lies on the paper, and how.
#[derive(Clone, Copy)]
pub struct Survey {
    light_ink: bool,
    /// Of a window that no stroke fills, as a share of the picture's longer side.
    radius: f32,
}

impl Survey {
    pub fn of(picture: &Plane) -> Self {
        let small = picture.shrunk(picture.frame().size().div_ceil(SURVEY_SIZE));
        let inverse = small.map(|pixel| !pixel);
        // Very fine writing is lost in the copy, but it still shows among the picture's extremes.
        let [dark, usual, light] = [0.001, 0.5, 1.0].map(|share| quantile(picture.sample(), share));
        let light_ink = light - usual > (usual - dark) / 8
            && dark_evidence(&inverse) > LIGHT_INK_ODDS * dark_evidence(&small);
        let radius = window_radius(if light_ink { &inverse } else { &small });
        Self { light_ink, radius: radius as f32 / small.frame().size() as f32 }
    }
}

/// A picture, taken apart.
pub struct Layers {
    /// The bare paper with its shadows, as if the ink were dark.
    pub paper: Plane,
    /// How far each pixel stands out from it.
    pub ink: Plane,
    /// How far bare paper does.
    pub grain: f32,
}

pub fn separate(picture: &Plane, survey: Survey) -> Layers {
    let flip = if survey.light_ink { u8::MAX } else { 0 };
    let radius = (survey.radius * picture.frame().size() as f32).ceil() as usize;
    let grey = smoothed(picture.map(|pixel| pixel ^ flip), radius);
    let paper = grey.closed(radius);
    // A shadow dims the ink's contrast as much as it dims the paper.
    let usual = f32::from(quantile(paper.sample(), 0.75)).max(1.0);
    let gains: [u16; 256] =
        std::array::from_fn(|paper| (64.0 * (usual / paper as f32).min(MAX_SHADOW_GAIN)) as u16);
    let depth = paper.zip(&grey, u8::saturating_sub);
    // A closing rides on the peaks of the grain, so bare paper comes out above zero.
    let [low, bare] = [0.1, BARE_SHARE].map(|share| quantile(depth.sample(), share));
    let ink = paper.zip(&depth, |paper, depth| {
        (u16::from(depth.saturating_sub(bare)) * gains[usize::from(paper)] / 64).min(255) as u8
    });
    Layers { paper, ink, grain: f32::from(bare - low) }
}

/// How much the picture looks like dark strokes. The gaps between light strokes are narrow and
/// dark too, but hardly darker than the mean around them.
fn dark_evidence(grey: &Plane) -> f32 {
    let at_scale = |share: usize| {
        let radius = 1 + grey.frame().size() / share;
        let ground = grey.closed(radius / 2 + 1).zip(&grey.averaged(radius), u8::min);
        let depths = ground.zip(grey, u8::saturating_sub).pixels;
        // Or a patch of light would outweigh a fine pen.
        cubes(depths.into_iter()) as f32 / (radius as f32).powf(SCALE_POWER)
    };
    at_scale(6) + at_scale(32)
}

fn cubes(values: impl Iterator<Item = u8>) -> u64 {
    values.map(|value| u64::from(u32::from(value).pow(3))).sum()
}

/// A wide window sees any pen, and a narrow one sees no shadows. Shadows have soft edges, so this
/// is the narrowest window that sees the sharp ones, doubled for the blots where strokes meet.
fn window_radius(grey: &Plane) -> usize {
    let size = grey.frame().size();
    let radii = [128, 64, 32, 16, 8].map(|share| 1 + size / share);
    let edges = radii.map(|radius| {
        // What runs along the rim may be a desk, so it is taken to go on beyond.
        let paper = grey.padded(2 * radius, None).extreme(radius, u8::max).extreme(radius, u8::min);
        let ink = paper.zip(grey, u8::saturating_sub);
        let steps = |apart: usize| ink.pixels.iter().zip(ink.pixels.iter().skip(apart));
        [1, ink.width]
            .map(|apart| cubes(steps(apart).map(|(&a, &b)| a.abs_diff(b))))
            .iter()
            .sum::<u64>()
    });
    let enough = ENOUGH_EDGES * edges.into_iter().max().unwrap_or(0) as f32;
    2 * radii[edges.iter().position(|&seen| seen as f32 >= enough).unwrap_or(0)]
}

/// A scanner's black and white dots, blurred back into grey; any other picture as it is.
pub fn undithered(picture: Plane) -> Plane {
    let pixels = &picture.pixels;
    let changes = |apart: usize| {
        pixels.iter().zip(pixels.iter().skip(apart)).filter(|(a, b)| a != b).count() as f32
    };
    // Across a stroke's edge, twice as many pixels differ from the next but one as from the next.
    let is_dithered = pixels.iter().all(|&pixel| pixel == 0 || pixel == u8::MAX)
        && changes(1) > DITHERED * changes(2);
    if is_dithered { picture.blurred() } else { picture }
}

/// Smooths grain and dithering, as far as strokes that fit a window of `radius` can bear.
fn smoothed(mut grey: Plane, radius: usize) -> Plane {
    for _ in 0..(radius / 2).min(MAX_BLURS) {
        grey = grey.blurred();
        let below = grey.pixels.iter().skip(grey.width);
        let steps = grey.pixels.iter().zip(below).step_by(7).map(|(&a, &b)| a.abs_diff(b));
        if quantile(steps, 0.5) < MAX_GRAIN {
            break;
        }
    }
    grey
}
