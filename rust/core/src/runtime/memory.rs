//! Allocation of the buffers that grow with the input: it fails with an error, not an abort.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::runtime::error::{Error, Result};

/// Large buffers come as untouched pages, which the threads that fill them fault in together.
pub fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))?;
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

pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    let needed = buffer.len().saturating_add(more);
    buffer.try_reserve(more).map_err(|_| out_of_memory::<T>(needed))
}

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory(len.saturating_mul(size_of::<T>()))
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
