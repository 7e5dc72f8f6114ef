//! Where a piece could be cut: along seams from top to bottom that cross little ink and bend little.

use std::ops::Range;

use super::plane::Plane;
use super::strokes::{Run, Strokes, connected};

/// A seam pays 1 for a pixel of ink; this for one inside a loop, and this for a step sideways.
const LOOP: f32 = 0.4;
const BEND: f32 = 0.3;
/// A seam that costs under this many pen widths crosses one stroke, and is always worth trying.
const THIN: f32 = 3.0;
/// A dearer one is, up to this, if it is the cheapest within `VALLEY` heights of the digits.
const THICK: f32 = 8.0;
const VALLEY: f32 = 0.1;
/// Between two seams lies a stroke of at least this many heights.
const LEAST_PART: f32 = 0.3;

pub struct Seam {
    /// For each row, the first column to its right.
    columns: Vec<usize>,
    /// The pixels of ink on it.
    pub crossed: f32,
    ink_to_left: usize,
}

/// A piece, sheared upright.
pub struct Upright<'a> {
    piece: &'a Strokes,
    slant: f32,
    left: f32,
    width: usize,
}

impl<'a> Upright<'a> {
    pub fn new(piece: &'a Strokes, slant: f32) -> Self {
        let (left, right) = piece.span(slant);
        Self { piece, slant, left, width: (right - left) as usize + 2 }
    }

    /// A run's row and columns.
    fn place(&self, run: Run) -> (usize, Range<usize>) {
        let first = (run.upright(self.slant).0 - self.left + 0.5) as usize;
        (run.y - self.piece.bounds.top, first..(first + run.length()).min(self.width))
    }

    /// The sum of the squares of its columns' ink.
    pub fn sharpness(&self) -> f32 {
        let mut columns = vec![0.0; self.width];
        for &run in &self.piece.runs {
            columns[self.place(run).1].iter_mut().for_each(|sum| *sum += 1.0);
        }
        columns.iter().map(|sum| sum * sum).sum()
    }

    /// The ink between two seams, and `shared` columns beyond; `None` is the piece's own side.
    pub fn between(&self, sides: [Option<&Seam>; 2], shared: usize) -> Option<Strokes> {
        let clipped = self.piece.runs.iter().filter_map(|&run| {
            let (row, columns) = self.place(run);
            let at = |seam: &Seam, side: isize| {
                let column = seam.columns[row];
                let beyond = if columns.contains(&column) { side * shared as isize } else { 0 };
                let column = column.saturating_add_signed(beyond).clamp(columns.start, columns.end);
                run.left + column - columns.start
            };
            let left = sides[0].map_or(run.left, |seam| at(seam, -1));
            let right = sides[1].map_or(run.right, |seam| at(seam, 1));
            (left < right).then_some(Run { y: run.y, left, right })
        });
        Strokes::new(clipped.collect())
    }

    /// The cheapest seams that have a fair amount of ink between them, from left to right.
    pub fn seams(&self, height: f32, pen: f32) -> Vec<Seam> {
        let paper = self.paper();
        let costs = Costs::over(&paper);
        let through = costs.row(costs.middle);
        let reach = (VALLEY * height) as usize + 1;
        let is_valley = |x: usize| {
            let near = &through[x.saturating_sub(reach)..(x + reach + 1).min(self.width)];
            near.iter().all(|&cost| cost >= through[x])
        };
        let is_cheap =
            |&x: &usize| through[x] < THIN * pen || (through[x] < THICK * pen && is_valley(x));
        let mut starts = Vec::from_iter((0..self.width).filter(is_cheap));
        starts.sort_by(|&a, &b| through[a].total_cmp(&through[b]));

        let ink_before = ink_before(&paper);
        let least = (LEAST_PART * height * pen) as usize;
        let mut seams: Vec<Seam> = Vec::new();
        for columns in starts.into_iter().map(|x| costs.trace(x)) {
            let places = || columns.iter().enumerate().map(|(y, x)| y * self.width + x);
            let ink_to_left: usize = places().map(|at| ink_before[at] as usize).sum();
            let next = seams.partition_point(|seam| seam.ink_to_left < ink_to_left);
            let before = next.checked_sub(1).map_or(0, |last| seams[last].ink_to_left);
            let after = seams.get(next).map_or(self.piece.area, |seam| seam.ink_to_left);
            if (ink_to_left - before).min(after - ink_to_left) >= least.max(1) {
                let crossed = places().filter(|&at| paper.pixels[at] == 0).count() as f32;
                seams.insert(next, Seam { columns, crossed, ink_to_left });
            }
        }
        seams
    }

    /// 0 under the piece, and 1 elsewhere.
    fn paper(&self) -> Plane {
        let (width, height) = (self.width, self.piece.bounds.height());
        let mut pixels = vec![1; width * height];
        for (row, columns) in self.piece.runs.iter().map(|&run| self.place(run)) {
            pixels[row * width..][columns].fill(0);
        }
        Plane { width, height, pixels }
    }
}

/// For each pixel, the ink to its left in its row.
fn ink_before(paper: &Plane) -> Vec<u32> {
    let rows = paper.pixels.chunks(paper.width);
    let sum =
        |ink: &mut u32, &pixel: &u8| Some(std::mem::replace(ink, *ink + u32::from(pixel == 0)));
    rows.flat_map(|row| row.iter().scan(0, sum)).collect()
}

/// The cost of the cheapest seam to each pixel from the nearer of top and bottom. In the middle
/// row, where the two meet, it is that of the cheapest whole seam through the pixel.
struct Costs {
    values: Vec<f32>,
    width: usize,
    height: usize,
    middle: usize,
}

impl Costs {
    fn over(paper: &Plane) -> Self {
        let Plane { width, height, .. } = *paper;
        let mut values = Vec::from_iter(paper.pixels.iter().map(|&pixel| f32::from(1 - pixel)));
        let gaps = connected(paper);
        let loops = gaps.iter().filter(|gap| gap.bounds.room_within(paper.frame()) > 0);
        for run in loops.flat_map(|inside| &inside.runs) {
            values[run.y * width..][run.left..run.right].fill(LOOP);
        }
        let mut costs = Self { values, width, height, middle: height / 2 };
        for (inner, outer) in costs.outwards().rev() {
            for x in 0..width {
                costs.values[inner * width + x] += costs.step(x, outer).1;
            }
        }
        costs
    }

    fn row(&self, y: usize) -> &[f32] {
        &self.values[y * self.width..][..self.width]
    }

    /// Pairs of neighbouring rows, from the middle to the top and then to the bottom.
    fn outwards(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + use<> {
        let up = (0..self.middle).rev().map(|y| (y + 1, y));
        up.chain((self.middle + 1..self.height).map(|y| (y - 1, y)))
    }

    /// The column of row `y` to go to from column `x`, and the cost from there on.
    fn step(&self, x: usize, y: usize) -> (usize, f32) {
        let (row, left, right) = (self.row(y), x.saturating_sub(1), (x + 1).min(self.width - 1));
        let side = if row[left] < row[right] { left } else { right };
        if row[side] + BEND < row[x] { (side, row[side] + BEND) } else { (x, row[x]) }
    }

    /// The columns of the cheapest seam through column `x` of the middle row.
    fn trace(&self, x: usize) -> Vec<usize> {
        let mut columns = vec![x; self.height];
        for (inner, outer) in self.outwards() {
            columns[outer] = self.step(columns[inner], outer).0;
        }
        columns
    }
}
