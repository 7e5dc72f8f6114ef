//! What can go wrong, in words meant for the user.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data or a setting is wrong; the text names the place and the cause.
    #[error("{0}")]
    Invalid(String),
    #[error("{name}: {source}")]
    Io { name: String, source: std::io::Error },
    #[error("not enough memory: {} MB more are needed", .0.div_ceil(1_000_000))]
    OutOfMemory(usize),
    #[error("cancelled")]
    Cancelled,
}

/// Returns an [`Error::Invalid`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::Invalid(format!($($message)+)))
    };
}
pub(crate) use refuse;
