//! How one call runs: its back end, its threads, its progress and its cancelling.
//!
//! Threads never outlive a call, so a forked child finds no half-dead pool. The watcher runs on
//! the calling thread alone, because that is the only one on which Python sees Ctrl-C.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use bytemuck::Pod;

use crate::runtime::error::{Kind, Result};
use crate::runtime::memory;
use crate::runtime::simd::Backend;

const WATCH_INTERVAL: Duration = Duration::from_millis(40);
/// More threads than this only add the cost of starting them.
const MAX_THREADS: usize = 1024;

/// Is told what share of the search is done, and answers whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(f64) -> bool + Sync);

pub struct Job<'a> {
    pub backend: Backend,
    threads: OnceLock<usize>,
    watcher: Watcher<'a>,
    caller: ThreadId,
    last_watched: Mutex<Instant>,
    done: AtomicUsize,
    planned: AtomicUsize,
    cancelled: AtomicBool,
}

impl<'a> Job<'a> {
    /// `None` for `threads` means all available cores.
    pub fn new(backend: Backend, threads: Option<NonZero<usize>>) -> Self {
        Self {
            backend,
            threads: threads.map_or_else(OnceLock::new, |n| n.get().min(MAX_THREADS).into()),
            watcher: &|_| true,
            caller: thread::current().id(),
            last_watched: Mutex::new(Instant::now()),
            done: AtomicUsize::new(0),
            planned: AtomicUsize::new(0),
            cancelled: AtomicBool::new(false),
        }
    }

    pub fn watched_by(self, watcher: Watcher<'a>) -> Self {
        Self { watcher, ..self }
    }

    /// Counted on demand: asking the system takes as long as answering one query.
    fn threads(&self) -> usize {
        *(self.threads).get_or_init(cores)
    }

    /// Cuts `0..total` into tasks that shrink from `most` to `least`, in multiples of `least`:
    /// large ones are efficient, and small last ones let the threads finish together.
    pub(crate) fn tapering(&self, total: usize, least: usize, most: usize) -> Vec<Range<usize>> {
        let (mut tasks, mut start) = (Vec::new(), 0);
        while start < total {
            let left = total - start;
            let size = match left <= least {
                true => left,
                false if self.threads() == 1 => left.min(most / least * least),
                false => (left / (2 * self.threads())).clamp(least, most) / least * least,
            };
            tasks.push(start..start + size);
            start += size;
        }
        tasks
    }

    /// Announces work that [`Job::advance`] will report.
    pub(crate) fn plan(&self, amount: usize) {
        self.planned.fetch_add(amount, Relaxed);
    }

    pub(crate) fn advance(&self, amount: usize) {
        self.done.fetch_add(amount, Relaxed);
    }

    /// Fails once the job is cancelled. Long loops call this every few milliseconds.
    pub(crate) fn check(&self) -> Result<()> {
        if thread::current().id() == self.caller {
            let mut last_watched = self.last_watched.lock().expect("only the caller locks it");
            if last_watched.elapsed() >= WATCH_INTERVAL {
                self.watch()?;
                *last_watched = Instant::now();
            }
        }
        self.status()
    }

    /// Consults the watcher now; only for the calling thread.
    pub(crate) fn watch(&self) -> Result<()> {
        let share = self.done.load(Relaxed) as f64 / self.planned.load(Relaxed).max(1) as f64;
        if self.status().is_ok() && !(self.watcher)(share) {
            self.cancelled.store(true, Relaxed);
        }
        self.status()
    }

    pub(crate) fn status(&self) -> Result<()> {
        match self.cancelled.load(Relaxed) {
            true => Err(Kind::Cancelled.into()),
            false => Ok(()),
        }
    }

    /// Most of the time goes on page faults, which the threads share.
    pub(crate) fn copy<T: Pod + Send + Sync>(&self, values: &[T]) -> Result<Vec<T>> {
        const TASK_BYTES: usize = 2 << 20;
        let (mut copy, each) = (memory::zeroed(values.len())?, TASK_BYTES / size_of::<T>());
        self.map(copy.chunks_mut(each).zip(values.chunks(each)), |(to, from)| {
            to.copy_from_slice(from);
            Ok(())
        })?;
        Ok(copy)
    }

    /// Does the tasks on the job's threads, and returns their results in order.
    pub(crate) fn map<T, R: Send>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let count = tasks.len();
        if count <= 1 {
            return tasks.map(work).collect();
        }
        self.check()?;
        let queue = Mutex::new(tasks.enumerate());
        let next = || queue.lock().expect("taking a task cannot panic").next();
        let drain = || -> Result<Vec<(usize, R)>> {
            std::iter::from_fn(next)
                .map(|(place, task)| Ok((place, self.check().and_then(|()| work(task))?)))
                .collect()
        };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            // The caller only watches. If it worked too, the system would often leave a new thread
            // waiting behind it for milliseconds.
            let start = |_: &usize| {
                let (sender, drain) = (sender.clone(), &drain);
                let work = move || sender.send(drain());
                thread::Builder::new().spawn_scoped(scope, work).is_ok()
            };
            let wanted = if self.threads() == 1 { 0 } else { self.threads().min(count) };
            let started = (0..memory::room_for_threads(wanted)).take_while(start).count();
            drop(sender);
            let mut results = if started == 0 { drain()? } else { Vec::new() };
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(share) => results.extend(share?),
                    Err(mpsc::RecvTimeoutError::Timeout) => self.watch()?,
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
            }
            results.sort_by_key(|(place, _)| *place);
            Ok(results.into_iter().map(|(_, result)| result).collect())
        })
    }
}

/// The cores that this process may use.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Cuts `0..total` into consecutive ranges of at most `size`.
#[inline(always)]
pub(crate) fn ranges(total: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    (0..total).step_by(size).map(move |start| start..total.min(start + size))
}
