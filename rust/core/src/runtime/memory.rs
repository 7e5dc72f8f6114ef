//! Allocation of the buffers that grow with the input: it fails with an error, not an abort.
//!
//! Small allocations cannot fail gracefully in Rust, so each large one also checks that it has left
//! room for them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::runtime::error::{Error, Kind, Result};

/// More than the small allocations between two large ones come to.
const HEADROOM: usize = 16 << 20;
/// What a thread takes of a capped address space. glibc reserves a heap of 64 MB for each, and a
/// thread that gets none spends a whole page on every allocation.
const PER_THREAD: usize = if cfg!(target_env = "gnu") { 66 << 20 } else { 2 << 20 };
/// Checking takes some microseconds, which the time to fill this many bytes hides.
const LARGE: usize = 1 << 18;

/// Large buffers come as untouched pages, which the threads that fill them fault in together.
pub fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))?;
    check_headroom_after(&buffer)?;
    prefer_huge_pages(&mut buffer);
    Ok(buffer)
}

/// Zeroed values of a highly aligned type. A `Vec` of them would be cleared by one thread.
pub struct Aligned<T> {
    bytes: Vec<u8>,
    used: Range<usize>,
    values: PhantomData<T>,
}

impl<T: Pod> Aligned<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        let bytes: Vec<u8> = zeroed(len * size_of::<T>() + align_of::<T>())?;
        let start = bytes.as_ptr().addr().wrapping_neg() % align_of::<T>();
        Ok(Self { bytes, used: start..start + len * size_of::<T>(), values: PhantomData })
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[self.used.clone()])
    }
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    reserve(&mut buffer, capacity)?;
    prefer_huge_pages(buffer.spare_capacity_mut());
    Ok(buffer)
}

pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut buffer = with_capacity(items.len())?;
    buffer.extend(items);
    Ok(buffer)
}

#[inline]
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    if buffer.capacity() - buffer.len() >= more {
        return Ok(());
    }
    let needed = buffer.len().saturating_add(more);
    buffer.try_reserve(more).map_err(|_| out_of_memory::<T>(needed))?;
    check_headroom_after(buffer)
}

fn check_headroom_after<T>(buffer: &Vec<T>) -> Result<()> {
    if buffer.capacity() * size_of::<T>() < LARGE { Ok(()) } else { check_headroom() }
}

pub fn check_headroom() -> Result<()> {
    if is_free(HEADROOM) { Ok(()) } else { Err(out_of_memory::<u8>(HEADROOM)) }
}

/// How many of the `wanted` threads there is room for.
pub fn room_for_threads(mut wanted: usize) -> usize {
    while wanted > 0 && !is_free((wanted + 1) * PER_THREAD + HEADROOM) {
        wanted /= 2;
    }
    wanted
}

fn is_free(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_free = trial.try_reserve_exact(bytes).is_ok();
    // The compiler would otherwise drop an allocation that is never used.
    std::hint::black_box(trial);
    is_free
}

fn out_of_memory<T>(len: usize) -> Error {
    Kind::OutOfMemory(len.saturating_mul(size_of::<T>())).into()
}

/// Faulting MNIST in through 4 kB pages costs more than indexing it.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside `buffer`, and this advice never changes its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_buffer: &mut [T]) {}
