//! The one place where the bytes of a file become text, and text is saved back in the file's own encoding.

use std::collections::{HashMap, VecDeque};
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How many bytes the detector reads, around the first that is not UTF-8.
const DETECTION_SAMPLE: usize = 64 * 1024;

/// Why [`decode`] returned `None`. UTF-16 without a byte order mark is full of zero bytes, as a binary file is.
pub const NOT_TEXT: &str = "is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8";

/// Decodes a file in whatever encoding it has, without its byte order mark and with `\n` line ends.
/// `None` if it is not text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let encoding = encoding_of(bytes).0;
    let read = |bytes| {
        let (text, _) = encoding.decode_with_bom_removal(bytes);
        // Some programs pad a file with zeros.
        let text = text.trim_end_matches('\0');
        let is_binary = |c: char| c < ' ' && !"\t\n\r\x08\x0b\x0c\x1a\x1b".contains(c);
        (!text.contains(is_binary)).then(|| with_line_feeds(text))
    };
    // Check the start first. Most binary files show themselves there, and decoding a whole one takes three times its
    // size.
    read(&bytes[..bytes.len().min(1024)])?;
    read(bytes)
}

/// Decodes a file that is too large to hold in memory. It reads UTF-8, or UTF-16 with a byte order mark (which is how
/// PowerShell saves a program's output), and gives UTF-8.
pub fn decoding_reader(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn with_line_feeds(text: &str) -> String {
    let mut lines = text.split('\r');
    let mut all = String::with_capacity(text.len());
    all.extend(lines.next());
    all.extend(lines.flat_map(|line| ["\n", line.strip_prefix('\n').unwrap_or(line)]));
    all
}

/// Whether a file holds one of `texts`: as [`decode`] reads it, or as UTF-8 or UTF-16 amid any other bytes.
pub fn holds_any(bytes: &[u8], texts: &[String]) -> bool {
    let has = |wanted: &[u8]| memchr::memmem::find(bytes, wanted).is_some();
    let is_encoded_in_bytes = |text: &str| {
        let wide = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        has(text.as_bytes()) || has(&wide(u16::to_le_bytes)) || has(&wide(u16::to_be_bytes))
    };
    let needles: Vec<_> = texts.iter().map(|text| with_line_feeds(text)).collect();
    if needles.iter().any(|text| is_encoded_in_bytes(text) || is_encoded_in_bytes(&text.replace('\n', "\r\n"))) {
        return true;
    }
    let decoded = with_line_feeds(&encoding_of(bytes).0.decode_with_bom_removal(bytes).0);
    needles.iter().any(|text| decoded.contains(text))
}

/// Encodes as UTF-8, which is all that Hermes reads, with the byte order mark and the line ends that `old` has.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let bom = if old.starts_with("\u{feff}".as_bytes()) && !text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let needs_windows_line_ends = has_windows_line_ends(old) && !text.contains('\r');
    let text = if needs_windows_line_ends { text.replace('\n', "\r\n") } else { text.to_owned() };
    (bom.to_owned() + &text).into_bytes()
}

/// Encodes in the encoding that `old` has, keeping the exact bytes of each unchanged line. Text that this encoding
/// cannot hold is saved as UTF-8.
pub fn encode_in_place(old: &[u8], text: &str) -> Vec<u8> {
    let (encoding, bom_length) = encoding_of(old);
    let (bom, rest) = old.split_at(bom_length);
    if [UTF_16LE, UTF_16BE].contains(&encoding) {
        let inner = encode_in_place(encoding.decode_without_bom_handling(rest).0.as_bytes(), text);
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return bom.iter().copied().chain(String::from_utf8_lossy(&inner).encode_utf16().flat_map(unit)).collect();
    }
    if text.contains(['\r', '\u{feff}']) || encoding.encode(text).2 {
        return encode_like(old, text);
    }
    let mut kept: HashMap<String, VecDeque<&[u8]>> = HashMap::new();
    for line in rest.chunk_by(|byte, next| *byte != b'\n' && (*byte != b'\r' || *next == b'\n')) {
        let read = encoding.decode_without_bom_handling(line).0.replace("\r\n", "\n").replace('\r', "\n");
        kept.entry(read).or_default().push_back(line);
    }
    let end = if has_windows_line_ends(old) { "\r\n" } else { "\n" };
    let mut bytes = bom.to_vec();
    for line in text.split_inclusive('\n') {
        // A lone carriage return and an empty line after it would read as one line end.
        let line_end = if line == "\n" && bytes.ends_with(b"\r") { "\r" } else { end };
        match kept.get_mut(line).filter(|_| line_end == end).and_then(VecDeque::pop_front) {
            Some(same) => bytes.extend(same),
            None => bytes.extend(&*encoding.encode(&line.replace('\n', line_end)).0),
        }
    }
    bytes
}

fn has_windows_line_ends(bytes: &[u8]) -> bool {
    bytes.iter().position(|byte| *byte == b'\n').is_some_and(|end| bytes[..end].ends_with(b"\r"))
}

/// The file's encoding, and the length of its byte order mark. A file that is neither marked nor UTF-8 is left to
/// chardetng.
fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    if let Some(marked) = Encoding::for_bom(bytes) {
        return marked;
    }
    let Err(error) = str::from_utf8(bytes) else { return (UTF_8, 0) };
    if is_damaged_utf8(bytes) {
        return (UTF_8, 0);
    }
    let start = error.valid_up_to().saturating_sub(DETECTION_SAMPLE / 2);
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(&bytes[start..bytes.len().min(start + DETECTION_SAMPLE)], false);
    (detector.guess(None, false), 0)
}

/// chardetng rules out UTF-8 at the first bad byte, which would garble all of a log that was once cut in mid-character.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let valid_non_ascii = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii()).count();
    let errors = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    valid_non_ascii >= 5 * errors
}

#[cfg(test)]
mod tests {
    use encoding_rs::WINDOWS_1252;

    use super::*;

    const CLEAN: &str = "# Größe und Qualität für die Bäckerei\nsize: 12\n";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_way_of_saving_a_file_gives_the_same_text() {
        let marked = format!("\u{feff}{CLEAN}");
        let windows = CLEAN.replace('\n', "\r\n");
        for saved in [
            marked.clone().into_bytes(),
            windows.clone().into_bytes(),
            CLEAN.replace('\n', "\r").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            WINDOWS_1252.encode(CLEAN).0.into_owned(),
        ] {
            assert_eq!(decode(&saved).as_deref(), Some(CLEAN), "{saved:?}");
            assert_eq!(encode_in_place(&saved, CLEAN), saved);
            let edited = CLEAN.replace("12", "13\n");
            assert_eq!(decode(&encode_in_place(&saved, &edited)), Some(edited), "{saved:?}");
        }
    }

    #[test]
    fn an_edit_leaves_the_bytes_of_other_lines() {
        let old = b"cost \xa3 5\r\nbar\rold\n";
        let edited = decode(old).unwrap().replace("old", "new");
        assert_eq!(encode_in_place(old, &edited), b"cost \xa3 5\r\nbar\rnew\r\n");
    }

    #[test]
    fn chinese_in_gbk_is_recognised() {
        let text = "这是一个用国标编码保存的文件，里面写着今天要做的事情。\n";
        assert_eq!(decode(&encoding_rs::GBK.encode(text).0).as_deref(), Some(text));
    }

    #[test]
    fn one_broken_character_does_not_garble_the_rest() {
        let log = "日志在这里被截断了".as_bytes();
        assert_eq!(decode(&log[..log.len() - 1]).unwrap(), "日志在这里被截断\u{fffd}");
        let continued = [&log[..log.len() - 1], "\n又写了一行".as_bytes()].concat();
        assert_eq!(decode(&continued).unwrap(), "日志在这里被截断\u{fffd}\n又写了一行");
    }

    #[test]
    fn a_text_is_found_however_its_file_is_damaged_or_encoded() {
        let secret = ["Größe\n密".to_owned()];
        let file = "a Größe\n密 b";
        for saved in [
            [b"\xff", file.as_bytes()].concat(),
            [b"\xff\xfe\0\x01", file.replace('\n', "\r\n").as_bytes()].concat(),
            [&[7][..], &utf16(file, u16::to_le_bytes)].concat(),
            utf16(file, u16::to_be_bytes),
        ] {
            assert!(holds_any(&saved, &secret), "{saved:?}");
        }
        assert!(holds_any(&WINDOWS_1252.encode(&format!("{CLEAN}\x01")).0, &["Größe und".into()]));
        assert!(!holds_any(CLEAN.as_bytes(), &secret));
    }

    #[test]
    fn utf16_without_a_mark_is_not_guessed_at() {
        assert_eq!(decode(&utf16(CLEAN, u16::to_le_bytes)), None);
        assert_eq!(decode(&utf16(CLEAN, u16::to_be_bytes)), None);
    }

    #[test]
    fn a_binary_file_is_not_text() {
        assert_eq!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0"), None);
    }
}
