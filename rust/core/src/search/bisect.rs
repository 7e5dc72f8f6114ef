//! Puts similar items next to each other, by halving them again and again as a k-d tree does.

use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// Fewer items than this are not worth a thread.
const ITEMS_PER_TASK: usize = 2048;

/// Orders `items` in leaves of this size. `halve(part, at)` moves the `at` items on one side of
/// the part to its front. Every aligned run of 2ⁿ leaves is one part.
pub fn order<T: Send>(
    job: &Job,
    items: &mut [T],
    leaf: usize,
    halve: impl Fn(&mut [T], usize) + Sync,
) -> Result<()> {
    // Large parts go a round at a time, which shares them out and lets Ctrl-C in.
    let mut size = items.len().div_ceil(leaf).next_power_of_two() * leaf;
    while size > leaf.max(ITEMS_PER_TASK).max(items.len() / 8) {
        job.map(items.chunks_mut(size), |part| {
            if part.len() > size / 2 {
                halve(part, size / 2);
            }
            Ok(())
        })?;
        size /= 2;
    }
    job.map(items.chunks_mut(size), |whole| {
        for size in
            std::iter::successors(Some(size), |size| Some(size / 2)).take_while(|&s| s > leaf)
        {
            job.check()?;
            whole.chunks_mut(size).filter(|p| p.len() > size / 2).for_each(|p| halve(p, size / 2));
        }
        Ok(())
    })?;
    Ok(())
}

/// About `count` of the items, evenly spaced.
pub fn sample<T>(items: &[T], count: usize) -> impl ExactSizeIterator<Item = &T> + Clone {
    items.iter().step_by((items.len() / count).max(1))
}

/// Moves the `at` items with the lowest scores to the front.
pub fn split_by<T>(items: &mut [T], scores: &[i32], at: usize) {
    let mut sorted = scores.to_vec();
    let (below, &mut median, _) = sorted.select_nth_unstable(at);
    let mut ties = below.iter().filter(|&&score| score == median).count();
    let mut front = 0;
    for (place, &score) in scores.iter().enumerate() {
        let takes_tie = (score == median) & (ties > 0);
        ties -= usize::from(takes_tie);
        // Swapping always, which does no harm, avoids a branch that could not be predicted.
        items.swap(front, place);
        front += usize::from((score < median) | takes_tie);
    }
    debug_assert_eq!(front, at);
}
