//! JSON that is parsed only as far as it is looked at.
//!
//! Most bytes of an event or a transcript are never needed, and fields change type between releases. Derived structs
//! would lose a whole record to one such field or to half a surrogate pair; a `Value` would copy everything.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::{RawValue, to_raw_value};

/// The text of a valid value, or nothing for a missing one. A value of the wrong type reads as missing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

/// An object whose fields have been found, for looking at several. Any other value has no fields.
#[derive(Default)]
pub struct Object<'a> {
    whole: Json<'a>,
    fields: Vec<Field<'a>>,
}

type Field<'a> = (Cow<'a, str>, Json<'a>);

impl<'a> Object<'a> {
    /// `text` must be exactly one valid object.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut fields = Vec::with_capacity(24);
        let mut parser = Deserializer::from_str(text);
        parser.deserialize_map(AllFields(&mut fields)).and_then(|()| parser.end())?;
        Ok(Object { whole: Json(text), fields })
    }

    /// The fields that come before the first mistake in `text`.
    pub fn start_of(text: &'a str) -> Self {
        let mut fields = Vec::new();
        _ = Deserializer::from_str(text).deserialize_map(AllFields(&mut fields));
        Object { whole: Json::default(), fields }
    }

    pub fn whole(&self) -> Json<'a> {
        self.whole
    }

    /// Of two equal keys the last counts, as it does for a client.
    pub fn get(&self, key: &str) -> Json<'a> {
        self.fields.iter().rfind(|(name, _)| *name == key).map(|(_, value)| *value).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_present()
    }

    pub fn word(&self, key: &str) -> &'a str {
        self.get(key).word()
    }

    pub fn text(&self, key: &str) -> Cow<'a, str> {
        self.get(key).text()
    }

    /// The first of `keys` that is present.
    pub fn any(&self, keys: &[&str]) -> Json<'a> {
        keys.iter().map(|key| self.get(key)).find(|value| value.is_present()).unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(key, _)| &**key)
    }

    /// The object with `key` set to `value`, and all else exactly as it was written.
    pub fn with(&self, key: &str, value: &impl serde::Serialize) -> serde_json::Result<Box<RawValue>> {
        let value = to_raw_value(value)?;
        let mut fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.whole.0)?;
        fields.insert(key.to_owned(), &value);
        to_raw_value(&fields)
    }
}

impl<'a> Json<'a> {
    pub fn object(self) -> Object<'a> {
        let parsed = self.is_object().then(|| Object::parse(self.0).ok()).flatten();
        parsed.unwrap_or(Object { whole: self, fields: Vec::new() })
    }

    /// An object, or a string that holds one. Such a string's text stays in memory until the process ends.
    pub fn embedded_object(self) -> Object<'a> {
        let embedded = self.as_text().filter(|text| text.starts_with('{'));
        embedded.and_then(|text| Object::parse(text.leak()).ok()).unwrap_or_else(|| self.object())
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn decode<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(self.0).ok()
    }

    /// One field, without reading past it.
    pub fn get(self, key: &str) -> Json<'a> {
        let mut found = Json::default();
        if self.is_object() {
            // Leaving an object early is an error to the parser, and no matter to us.
            _ = Deserializer::from_str(self.0).deserialize_map(OneField(key, &mut found));
        }
        found
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> {
        let items = self.is_list().then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok()).flatten();
        items.into_iter().flatten().map(|item| Json(item.get()))
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub fn integer(self) -> Option<i64> {
        self.0.parse().ok()
    }

    /// A keyword or an id, which has no escapes to decode and may be a number.
    pub fn word(self) -> &'a str {
        if self.is_string() || self.integer().is_some() { unquoted(self.0) } else { "" }
    }

    pub fn text(self) -> Cow<'a, str> {
        match self.is_string() {
            true if self.0.contains('\\') => unescape(self.0).into(),
            true => unquoted(self.0).into(),
            false => "".into(),
        }
    }

    /// The text, if this is a string.
    pub fn as_text(self) -> Option<String> {
        self.is_string().then(|| self.text().into_owned())
    }

    /// The text, unless that is empty.
    pub fn string(self) -> Option<String> {
        Some(self.text().into_owned()).filter(|text| !text.is_empty())
    }

    /// A message's content: a string, or the `text` of each of its blocks.
    pub fn texts(self) -> Vec<Cow<'a, str>> {
        let text_of = |block: Json<'a>| if block.is_object() { block.get("text").text() } else { block.text() };
        let blocks = self.items().chain((!self.is_list()).then_some(self));
        blocks.map(text_of).filter(|text| !text.is_empty()).collect()
    }

    /// The same for a prompt. `None` if there is no text, and that is not because only media were sent.
    pub fn prompt(self) -> Option<Vec<Cow<'a, str>>> {
        let is_wordless = |block: Json| {
            let kind = block.get("type").word().to_ascii_lowercase();
            ["image", "audio", "document", "file", "skill", "mention"].iter().any(|media| kind.contains(media))
                || ["inlineData", "fileData"].iter().any(|key| block.get(key).is_present())
                || block.is_string()
                || block.get("text").is_string()
        };
        let texts = self.texts();
        (!texts.is_empty() || self.is_string() || self.is_list() && self.items().all(is_wordless)).then_some(texts)
    }

    pub fn joined_texts(self) -> String {
        self.texts().join("\n")
    }

    /// Milliseconds since the epoch, from that number or from an RFC 3339 time.
    pub fn time(self) -> Option<i64> {
        self.integer().or_else(|| self.word().parse().ok().map(jiff::Timestamp::as_millisecond))
    }
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// Read as bytes, a string may hold the half of a surrogate pair that JavaScript leaves when it cuts text.
fn unescape(string: &str) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;
        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string")
        }
        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(utf8(bytes).into_owned())
        }
    }
    Deserializer::from_str(string).deserialize_bytes(Lossy).unwrap_or_default()
}

/// The strict check is several times faster than the lossy one, and nearly always passes.
fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

struct AllFields<'a, 'out>(&'out mut Vec<Field<'a>>);

impl<'a> Visitor<'a> for AllFields<'a, '_> {
    type Value = ();
    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }
    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((Json(key.get()).text(), Json(value.get())));
        }
        Ok(())
    }
}

struct OneField<'a, 'out>(&'out str, &'out mut Json<'a>);

impl<'a> Visitor<'a> for OneField<'a, '_> {
    type Value = ();
    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with the field")
    }
    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<&RawValue>()? {
            if unquoted(key.get()) == self.0 {
                *self.1 = Json(map.next_value::<&RawValue>()?.get());
                break;
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}
