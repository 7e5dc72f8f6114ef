//! Pixels of ink, held as runs along the rows; and the connected pieces of a mask.

use super::plane::Plane;
use super::rect::Rect;

/// The pixels of row `y` from `left` up to `right`.
#[derive(Clone, Copy)]
pub struct Run {
    pub y: usize,
    pub left: usize,
    pub right: usize,
}

impl Run {
    pub fn length(self) -> usize {
        self.right - self.left
    }

    /// Its ends, once writing that leans by `slant` columns for each row is sheared upright.
    pub fn upright(self, slant: f32) -> (f32, f32) {
        let shift = slant * self.y as f32;
        (self.left as f32 + shift, self.right as f32 + shift)
    }

    pub fn bounds(self) -> Rect {
        Rect::new(self.left, self.y, self.length(), 1)
    }
}

/// Never empty.
#[derive(Clone)]
pub struct Strokes {
    pub runs: Vec<Run>,
    pub bounds: Rect,
    /// The number of pixels.
    pub area: usize,
}

impl Strokes {
    pub fn new(runs: Vec<Run>) -> Option<Self> {
        let bounds = runs.iter().map(|run| run.bounds()).reduce(Rect::union)?;
        Some(Self { area: runs.iter().map(|run| run.length()).sum(), runs, bounds })
    }

    pub fn joined<'a>(several: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        Self::new(several.into_iter().flat_map(|strokes| &strokes.runs).copied().collect())
    }

    pub fn height(&self) -> f32 {
        self.bounds.height() as f32
    }

    pub fn keeps_out_of(&self, area: Rect) -> bool {
        self.runs.iter().all(|run| run.bounds().gap(area) >= 0.0)
    }

    /// How many of its pixels lie on the edge of `frame`.
    pub fn on_rim(&self, frame: Rect) -> usize {
        let on_rim = |run: &Run| match run.y == 0 || run.y + 1 == frame.bottom {
            true => run.length(),
            false => usize::from(run.left == 0) + usize::from(run.right == frame.right),
        };
        self.runs.iter().map(on_rim).sum()
    }

    /// Whether some pixel of each lies within `reach` of the other.
    pub fn is_near(&self, other: &Self, reach: f32) -> bool {
        let near = |own: &Self, bounds: Rect| {
            let runs = own.runs.iter().map(|run| run.bounds());
            Vec::from_iter(runs.filter(|run| run.gap(bounds) <= reach))
        };
        self.bounds.gap(other.bounds) <= reach && {
            let (ours, theirs) = (near(self, other.bounds), near(other, self.bounds));
            ours.iter().any(|run| theirs.iter().any(|&other| run.gap(other) <= reach))
        }
    }

    /// The values of `plane` under the strokes.
    pub fn values<'a>(&'a self, plane: &'a Plane) -> impl Iterator<Item = u8> {
        self.runs.iter().flat_map(|run| &plane.row(run.y)[run.left..run.right]).copied()
    }

    /// The left and right of the strokes, sheared upright.
    pub fn span(&self, slant: f32) -> (f32, f32) {
        let ends = self.runs.iter().map(|run| run.upright(slant));
        ends.fold((f32::MAX, f32::MIN), |all, run| (all.0.min(run.0), all.1.max(run.1)))
    }

    /// The mean of `value(x, y)`, taken at the middle of each run.
    pub fn mean(&self, value: impl Fn(f32, f32) -> f32) -> f32 {
        let weighed = |run: &Run| {
            run.length() as f32 * value((run.left + run.right) as f32 / 2.0, run.y as f32)
        };
        self.runs.iter().map(weighed).sum::<f32>() / self.area as f32
    }
}

/// The 8-connected pieces of the pixels that are not zero, each with its runs from the top down.
pub fn connected(mask: &Plane) -> Vec<Strokes> {
    let (mut runs, mut parents) = (Vec::<Run>::new(), Vec::new());
    let mut above = 0..0;
    for y in 0..mask.height {
        let first = runs.len();
        for run in runs_of(mask.row(y), y) {
            let own = runs.len();
            parents.push(own);
            above.start += runs[above.clone()].iter().take_while(|up| up.right < run.left).count();
            for up in above.clone().take_while(|&up| runs[up].left <= run.right) {
                let (a, b) = (root(&mut parents, up), root(&mut parents, own));
                parents[a.max(b)] = a.min(b);
            }
            runs.push(run);
        }
        above = first..runs.len();
    }
    let mut pieces = vec![Vec::new(); runs.len()];
    for (number, &run) in runs.iter().enumerate() {
        pieces[root(&mut parents, number)].push(run);
    }
    pieces.into_iter().filter_map(Strokes::new).collect()
}

/// The stretches of a row that are not zero.
fn runs_of(row: &[u8], y: usize) -> impl Iterator<Item = Run> {
    let mut right = 0;
    std::iter::from_fn(move || {
        let left = right + row[right..].iter().position(|&pixel| pixel != 0)?;
        right = left + row[left..].iter().take_while(|&&pixel| pixel != 0).count();
        Some(Run { y, left, right })
    })
}

fn root(parents: &mut [usize], mut run: usize) -> usize {
    while parents[run] != run {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    run
}
