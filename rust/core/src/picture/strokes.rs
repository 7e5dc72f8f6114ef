//! Gathers the connected pieces of ink that make up the digit, and leaves specks and borders.

use super::plane::{Plane, Rect, quantile};

/// Fainter than this, in grey levels, is never ink: JPEG blocks and paper texture reach it.
const MIN_INK: u8 = 5;
/// Ink is at least this share of the strongest ink, which leaves out soft shadows.
const BROAD_SHARE: f32 = 0.25;
/// A fine line may be as faint as this: a pen lifting or running dry.
const FINE_SHARE: f32 = 0.15;
/// A stroke ends where it falls to this share of its own crest, which undoes blur.
const EDGE_SHARE: f32 = 0.4;
/// Ink counts less within this share of the picture from its rim.
const RIM_SHARE: f32 = 0.2;
/// A piece whose ink counts less than this share of the digit's may be a border.
const RIM_HUGGING: f32 = 0.3;
/// A further piece holds at least this share of the main piece's ink; less is a speck.
const MIN_PIECE: f32 = 0.06;
/// What all but touches the digit may be this small: the dashes of a skipping pen.
const MIN_DASH: f32 = 0.01;
/// A further piece lies within this share of the digit's size.
const MAX_GAP: f32 = 0.3;

/// What `Strokes::slenderness` makes of one round dot.
const DOT_SLENDERNESS: f32 = 5.0;

// The states of a pixel while pieces are traced.
const PAPER: u8 = 0;
const UNSEEN: u8 = 1;
const SEEN: u8 = 2;

/// Some pixels of ink.
pub struct Strokes {
    pub points: Vec<(usize, usize)>,
    pub bounds: Rect,
    /// How many pixel sides face the paper.
    outline: usize,
    pub pieces: usize,
    mass: f32,
    /// The mass, with strong ink away from the rim counting most.
    weight: f32,
}

impl Strokes {
    /// The mean width of a stroke: a ribbon's area over half its outline.
    pub fn pen_width(&self) -> f32 {
        2.0 * self.points.len() as f32 / self.outline as f32
    }

    /// The strokes' length in pen widths: about 5 for any number of dots, 20 for an MNIST digit.
    pub fn slenderness(&self) -> f32 {
        self.outline as f32 / 2.0 / self.pen_width() - DOT_SLENDERNESS * (self.pieces - 1) as f32
    }

    /// Whether all the ink lies along the sides of its bounds. A 0 cuts its corners.
    pub fn is_box(&self) -> bool {
        let Rect { left, top, right, bottom } = self.bounds;
        let (across, down) = (self.bounds.width() / 10, self.bounds.height() / 10);
        !self.points.iter().any(|(x, y)| {
            (left + across..right - across).contains(x) && (top + down..bottom - down).contains(y)
        })
    }

    fn is_box_round(&self, other: &Self) -> bool {
        let (outer, inner) = (self.bounds, other.bounds);
        6 * inner.height() > outer.height() && outer.union(inner) == outer && self.is_box()
    }

    fn comes_within(&self, reach: usize, area: Rect) -> bool {
        self.points.iter().any(|&(x, y)| Rect::new(x, y, 1, 1).gap(area) <= reach)
    }

    fn absorb(&mut self, other: Self) {
        self.points.extend(other.points);
        self.bounds = self.bounds.union(other.bounds);
        self.outline += other.outline;
        self.pieces += other.pieces;
    }
}

/// The weightiest piece of `ink`, with the pieces that belong to it.
pub fn gather(ink: &Plane) -> Option<Strokes> {
    let frame = ink.frame();
    let mut pieces = pieces(ink);
    pieces.sort_by(|a, b| a.weight.total_cmp(&b.weight));
    let mut digit = pieces.pop()?;
    if let Some(boxed) = pieces.pop_if(|next| digit.is_box_round(next)) {
        digit = boxed;
    }
    let on_rim = |area: Rect| {
        area.left == 0 || area.top == 0 || area.right == frame.right || area.bottom == frame.bottom
    };
    pieces.retain(|piece| piece.mass >= MIN_DASH * digit.mass && !piece.is_box_round(&digit));
    while let Some(next) = pieces.iter().position(|piece| {
        let (gap, size) = (piece.bounds.gap(digit.bounds), digit.bounds.size());
        let hugs_rim = piece.weight / piece.mass < RIM_HUGGING * digit.weight / digit.mass;
        let surrounds = piece.bounds.width() > digit.bounds.width()
            && piece.bounds.height() > digit.bounds.height();
        if hugs_rim && (surrounds || on_rim(piece.bounds)) && !on_rim(digit.bounds) {
            false
        } else if piece.mass >= MIN_PIECE * digit.mass {
            gap as f32 <= MAX_GAP * size as f32
        } else {
            gap <= size / 16 && digit.comes_within(size / 16, piece.bounds)
        }
    }) {
        digit.absorb(pieces.swap_remove(next));
    }
    Some(digit)
}

/// The 8-connected pieces of what is strong enough to be ink.
fn pieces(ink: &Plane) -> Vec<Strokes> {
    let inwards = |length: usize| -> Vec<f32> {
        let depth = |at: usize| (at.min(length - 1 - at) as f32 + 0.5) / length as f32;
        (0..length).map(|at| (depth(at) / RIM_SHARE).min(1.0)).collect()
    };
    let (across, down) = (inwards(ink.width), inwards(ink.height));
    let mut mask = threshold(ink).padded(1, Some(PAPER));
    let stride = mask.width;
    let mut pieces = Vec::new();
    let mut from = 0;
    while let Some(offset) = mask.pixels[from..].iter().position(|&state| state == UNSEEN) {
        from += offset;
        mask.pixels[from] = SEEN;
        let (x, y) = (from % stride - 1, from / stride - 1);
        let bounds = Rect::new(x, y, 1, 1);
        let mut piece =
            Strokes { points: vec![(x, y)], bounds, outline: 0, pieces: 1, mass: 0.0, weight: 0.0 };
        let mut done = 0;
        while let Some(&(x, y)) = piece.points.get(done) {
            done += 1;
            let strength = f32::from(ink.at(x, y));
            piece.mass += strength;
            piece.weight += strength * strength * across[x].min(down[y]).powi(2);
            piece.bounds = piece.bounds.union(Rect::new(x, y, 1, 1));
            for (dx, dy) in [(0, 0), (1, 0), (2, 0), (0, 1), (2, 1), (0, 2), (1, 2), (2, 2)] {
                let state = &mut mask.pixels[(y + dy) * stride + x + dx];
                piece.outline += usize::from(*state == PAPER && (dx == 1 || dy == 1));
                if *state == UNSEEN {
                    *state = SEEN;
                    piece.points.push((x + dx - 1, y + dy - 1));
                }
            }
        }
        pieces.push(piece);
    }
    pieces
}

/// Marks each pixel `PAPER` or `UNSEEN`.
fn threshold(ink: &Plane) -> Plane {
    let size = ink.frame().size();
    let strongest = ink.pixels.iter().copied().max().unwrap_or(0);
    // Most of the picture is paper, so a middling value measures its grain.
    let grain = quantile(ink.pixels.iter().copied().step_by(7), 0.5);
    let least = grain.saturating_mul(4).min(strongest / 2).max(MIN_INK);
    let broad = ((BROAD_SHARE * f32::from(strongest)) as u8).max(least);
    let fine = ((FINE_SHARE * f32::from(strongest)) as u8).max(least.saturating_mul(2));
    let radius = 1 + size / 64;
    let opened = ink.padded(radius + 1, None).extreme(radius + 1, u8::min).dilated(radius + 1);
    // An opening removes fine lines, so they are what stands above it.
    let strong = ink.zip(&opened, |pixel, base| {
        if pixel >= broad || pixel.saturating_sub(base) >= fine { pixel } else { 0 }
    });
    strong.zip(&ink.dilated(radius), |pixel, crest| {
        if f32::from(pixel) > EDGE_SHARE * f32::from(crest) { UNSEEN } else { PAPER }
    })
}
