//! Files that people bring but that are not read, known by how they start.

use crate::runtime::error::Fault;

#[derive(Debug, thiserror::Error)]
#[error("the file is {what}; {way_out}")]
pub struct Stray {
    what: &'static str,
    way_out: &'static str,
}

impl Fault for Stray {}

const UNPACK: &str = "unpack it first";
const EXPORT: &str = "save its table as CSV";

/// What a file is, the way to a form that is read, and its signatures. `?` stands for any byte.
const STRAYS: &[(&str, &str, &[&[u8]])] = &[
    ("a Git LFS pointer", "run `git lfs pull`", &[b"version https://git-lfs"]),
    (
        "a zip archive, such as a workbook or a PyTorch file",
        "unpack it, or save its data as CSV or .npz",
        &[b"PK\x03\x04"],
    ),
    ("an Excel workbook", EXPORT, &[b"\xD0\xCF\x11\xE0"]),
    ("packed with xz", UNPACK, &[b"\xFD7zXZ\0"]),
    ("packed with bzip2", UNPACK, &[b"BZh?1AY"]),
    ("packed with Zstandard", UNPACK, &[b"\x28\xB5\x2F\xFD"]),
    ("a 7z or RAR archive", UNPACK, &[b"7z\xBC\xAF", b"Rar!\x1A"]),
    (
        "in MATLAB's format",
        "read it with scipy.io.loadmat, and save it with numpy.savez(name, x=images, y=labels)",
        &[b"MATLAB ?.? MAT-file"],
    ),
    (
        "a Python pickle, which could run code and is never loaded",
        "if you trust it, load it yourself and save it with numpy.savez(name, x=images, y=labels)",
        &[
            b"\x80\x02",
            b"\x80\x03",
            b"\x80\x04",
            b"\x80\x05",
            b"(dp",
            b"(lp",
            b"(cnumpy",
            b"cnumpy",
        ],
    ),
    ("in Parquet format", "convert it with pandas.read_parquet(name).to_csv(...)", &[b"PAR1\x15"]),
    ("in Arrow or Feather format", EXPORT, &[b"ARROW1", b"FEA1"]),
    (
        "in HDF5 format",
        "read it with h5py, and save it with numpy.savez(name, x=images, y=labels)",
        &[b"\x89HDF"],
    ),
    ("R data", "save its table with write.csv", &[b"RDX?\n", b"X\n\0\0\0"]),
    ("a numpy array", "unpack it if it is gzipped, and end its name in .npy", &[b"\x93NUMPY"]),
    ("a PDF document", "save its pictures as PNG or JPEG", &[b"%PDF-"]),
    ("JSON", EXPORT, &[b"{\"", b"[{", b"[[", b"{\n", b"[\n"]),
];

const PICTURES: &[&[u8]] = &[
    b"\x89PNG",
    b"\xFF\xD8\xFF",
    b"GIF8?a",
    b"BM????\0\0\0\0",
    b"II*\0",
    b"MM\0*",
    b"RIFF????WEBP",
    b"????ftyphei",
    b"????ftypmif1",
    b"????ftypavif",
    b"P2\n",
    b"P5\n",
    b"P6\n",
];

pub fn find(head: &[u8]) -> Option<Stray> {
    let signed = STRAYS.iter().find(|(.., signatures)| starts_with_any(head, signatures));
    let (what, way_out) = match signed {
        Some(&(what, way_out, _)) => (what, way_out),
        None if is_picture(head) => ("a picture, not a set of images", "give it to `predict`"),
        None if head.trim_ascii_start().starts_with(b"<") => {
            ("an HTML page, not the data", "download it again")
        }
        None if head.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ") => {
            ("a tar archive", UNPACK)
        }
        None if is_libsvm(head) => (
            "in libsvm's format",
            "read it with sklearn.datasets.load_svmlight_file, and save it with \
             numpy.savez(name, x=images.toarray(), y=labels)",
        ),
        None => return None,
    };
    Some(Stray { what, way_out })
}

pub fn is_picture(head: &[u8]) -> bool {
    starts_with_any(head, PICTURES)
}

fn starts_with_any(head: &[u8], signatures: &[&[u8]]) -> bool {
    signatures.iter().any(|signature| {
        head.len() >= signature.len()
            && signature.iter().zip(head).all(|(a, b)| a == b || *a == b'?')
    })
}

/// A label, and then pairs such as "7:0.5".
fn is_libsvm(head: &[u8]) -> bool {
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let is_pair =
        |word: &str| word.split_once(':').is_some_and(|(a, b)| is_number(a) && is_number(b));
    let text = String::from_utf8_lossy(&head[..head.len().min(1024)]);
    let mut words =
        text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    words.next().is_some_and(is_number) && words.take(3).filter(|word| is_pair(word)).count() >= 2
}
