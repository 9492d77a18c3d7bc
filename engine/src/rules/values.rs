//! The shapes in which a key's value may be written.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Serialize};

/// One value or a list of them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Many_{T}"))]
pub struct Many<T = String>(#[cfg_attr(test, schemars(with = "OneOrList<T>"))] pub Vec<T>);

#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "only its shape is used")]
enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

/// A short form as text, or the long form as a table.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "TextOr_{T}"))]
#[serde(untagged)]
pub enum TextOr<T> {
    Text(String),
    Table(T),
}

impl<T> Default for Many<T> {
    fn default() -> Self {
        Many(Vec::new())
    }
}

impl<T> std::ops::Deref for Many<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

// Serde's own untagged enums would lose the cause and the line of a mistake.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Many<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, or a list of such texts")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Many<T>, E> {
                T::deserialize(text.into_deserializer()).map(|one| Many(vec![one]))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Many<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(keys)).map(|one| Many(vec![one]))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Many<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Many)
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = TextOr<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in quotes, or a table")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<TextOr<T>, E> {
                Ok(TextOr::Text(text.to_owned()))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<TextOr<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(keys)).map(TextOr::Table)
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

impl<T: Serialize> fmt::Display for TextOr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TextOr::Text(text) => f.write_str(text),
            TextOr::Table(table) => stated_keys(table).fmt(f),
        }
    }
}

/// `value` as JSON, without the keys that were left out when it was written.
pub fn stated_keys(value: &impl Serialize) -> serde_json::Value {
    use serde_json::Value;
    fn trim(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(trim),
            Value::Object(keys) => {
                // What is under these is the user's own, where an empty text says something.
                keys.iter_mut().filter(|(key, _)| !FREE_TABLES.contains(&key.as_str())).for_each(|(_, it)| trim(it));
                keys.retain(|key, it| key == "exists" && *it == false || !is_default(it));
            }
            _ => {}
        }
    }
    const FREE_TABLES: [&str; 4] = ["input", "files", "changed", "staged"];
    fn is_default(value: &Value) -> bool {
        matches!(&*value.to_string(), "[]" | "{}" | "null" | "false" | "\"\"")
    }
    let mut value = serde_json::to_value(value).unwrap_or_default();
    trim(&mut value);
    value
}
