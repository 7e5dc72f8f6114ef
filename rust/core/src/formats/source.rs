//! A stream of bytes: unpacked if it is gzip, open to Ctrl-C, and with its start on view.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{FileFault, strays};
use crate::runtime::error::{Error, Kind, Result};
use crate::runtime::job::Job;

/// Enough to show a table's header and some of its rows.
const HEAD_BYTES: u64 = 1 << 16;
/// Deflate cannot unpack to more than this many times its size.
const MAX_DEFLATE_RATIO: u64 = 1032;

pub struct Source<'a> {
    /// No more bytes than this can come, where that is known.
    pub max_size: Option<u64>,
    job: &'a Job<'a>,
    stream: io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>,
}

impl<'a> Source<'a> {
    pub fn open(job: &'a Job, path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Kind::Io)?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        Self::new(job, file, size)
    }

    /// `size` is `None` for a pipe or a terminal.
    pub fn new(job: &'a Job, reader: impl Read + 'a, size: Option<u64>) -> Result<Self> {
        let may_block = size.is_none();
        let source = Self::peeking(job, Watched { job, reader, may_block }, size)?;
        if !source.head().starts_with(&[0x1F, 0x8B]) {
            return Ok(source);
        }
        let max_size = size.map(|size| size.saturating_mul(MAX_DEFLATE_RATIO));
        Self::peeking(job, MultiGzDecoder::new(source.stream), max_size)
    }

    fn peeking(job: &'a Job, mut reader: impl Read + 'a, max_size: Option<u64>) -> Result<Self> {
        let mut head = Vec::new();
        let outcome = reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head);
        // A terminal would wait for a second end of input.
        let ended = (head.len() as u64) < HEAD_BYTES;
        let rest: Box<dyn Read> = if ended { Box::new(io::empty()) } else { Box::new(reader) };
        let source = Self { max_size, job, stream: Cursor::new(head).chain(rest) };
        match outcome {
            Ok(_) => Ok(source),
            Err(error) => Err(source.explain(error)),
        }
    }

    /// The same stream as UTF-8, if a byte-order mark says that it is UTF-16.
    pub fn decoded(self) -> Result<Self> {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.stream);
        Self::peeking(self.job, decoder, None)
    }

    pub fn job(&self) -> &'a Job<'a> {
        self.job
    }

    /// The first bytes, however many have been read.
    pub fn head(&self) -> &[u8] {
        self.stream.get_ref().0.get_ref()
    }

    /// Names what people end up with in place of their data.
    pub fn refuse_strays(self) -> Result<Self> {
        if self.head().is_empty() {
            return Err(FileFault::Empty.into());
        }
        strays::find(self.head()).map_or(Ok(self), |stray| Err(stray.into()))
    }

    /// Turns a failure to read this source into the error to report.
    pub fn explain(&self, source: io::Error) -> Error {
        match (self.job.status(), source.kind()) {
            (Err(cancelled), _) => cancelled,
            (_, ErrorKind::UnexpectedEof) => FileFault::CutShort.into(),
            (_, ErrorKind::InvalidInput | ErrorKind::InvalidData) => {
                FileFault::Damaged(source).into()
            }
            _ => Kind::Io(source).into(),
        }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        /// Little enough to unpack between two looks at Ctrl-C.
        const MAX_READ: usize = 4 << 20;
        self.job.check().map_err(io::Error::other)?;
        let len = buffer.len().min(MAX_READ);
        self.stream.read(&mut buffer[..len])
    }
}

/// Looks for Ctrl-C before each read that may wait for ever, and after each interrupted one.
struct Watched<'a, R> {
    job: &'a Job<'a>,
    reader: R,
    may_block: bool,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.may_block {
                self.job.watch().map_err(io::Error::other)?;
            }
            match self.reader.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => return outcome,
            }
        }
    }
}
