//! How work runs, whatever it is: threads, memory, limits, errors and vector instructions.

pub mod error;
pub mod job;
pub mod limits;
pub mod memory;
pub mod round;
pub mod simd;
