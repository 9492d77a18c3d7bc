//! Text that may be UTF-16, which the thesaurus reads as UTF-8.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// The byte order that the mark at the start of `bytes` gives, if they are UTF-16.
pub fn of(bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).filter(|encoding| *encoding != UTF_8)
}

/// Any other bytes stay as they are. The mark stays in the text, and so is written back.
pub fn decoded(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    let Some(encoding) = of(bytes) else { return Ok(bytes.into()) };
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let text = text.ok_or_else(|| format!("the input is not valid {}; save it as UTF-8", encoding.name()))?;
    Ok(text.into_owned().into_bytes().into())
}

/// `text` in the encoding of `original`.
pub fn encoded_like(original: &[u8], text: Vec<u8>) -> Vec<u8> {
    let Some(encoding) = of(original) else { return text };
    let to_bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    String::from_utf8_lossy(&text).encode_utf16().flat_map(to_bytes).collect()
}
