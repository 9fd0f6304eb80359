//! A JSON object that keeps repeated keys and the text of each value, both of which a map would lose.

use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

const MOST_KEYS: usize = 1024;
const TOO_MANY_KEYS: &str = "has over 1024 keys";

#[derive(Default)]
pub struct Object(Vec<(String, Box<RawValue>)>);

impl Object {
    /// An error says what is wrong with the line, and shows none of it, as it may hold a secret.
    pub fn on(line: &str) -> Result<Object, String> {
        serde_json::from_str(line).map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            if cause == TOO_MANY_KEYS {
                cause.into()
            } else if error.is_syntax() && line.trim_start().starts_with('{') {
                format!("is not a JSON object: {cause} at column {}", error.column())
            } else {
                "is not a JSON object; write each case as one {...} on a line of its own".into()
            }
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// Takes a key's values out.
    pub fn remove(&mut self, name: &str) -> Vec<Box<RawValue>> {
        self.0.extract_if(.., |(key, _)| key == name).map(|(_, value)| value).collect()
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a RawValue> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Object;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Object, A::Error> {
        while let Some(field) = map.next_entry()? {
            if self.0.len() == MOST_KEYS {
                return Err(A::Error::custom(TOO_MANY_KEYS));
            }
            self.0.push(field);
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Object, D::Error> {
        deserializer.deserialize_map(Object::default())
    }
}
