//! Marks a failure as a wrong call or a missing tool, as against a program or a case that is refused.

use std::fmt;

#[derive(Debug)]
pub struct WrongCall(String);

impl fmt::Display for WrongCall {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

pub fn wrong_call(message: impl Into<String>) -> anyhow::Error {
    WrongCall(message.into()).into()
}
