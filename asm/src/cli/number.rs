//! Numbers as people type and paste them.

use crate::assembler::syntax::parse_number;
use num_bigint::BigUint;

/// As `openssl rsa -text` prints them: each line but the last ends in a colon.
fn bytes_with_colons(text: &str, little_endian: bool) -> Option<BigUint> {
    let mut bytes: Vec<&str> = text.split(':').map(str::trim).collect();
    if little_endian {
        bytes.reverse();
    }
    let is_byte =
        |byte: &&str| byte.len() == 2 && byte.bytes().all(|digit| digit.is_ascii_hexdigit());
    bytes.iter().all(is_byte).then(|| parse_number(&format!("0x{}", bytes.concat())))?
}

/// Plain hex of a little-endian number's exact length is its bytes, as RFC 7748 prints them.
pub fn parse_little_endian(text: &str, length: usize) -> Result<BigUint, String> {
    let digits: String = text.split_whitespace().collect();
    let is_decimal = digits.chars().all(|digit| digit.is_ascii_digit());
    match hex::decode(&digits).ok().filter(|bytes| bytes.len() == length) {
        // A number of one byte is often typed with two digits.
        Some(_) if is_decimal && length > 1 => Err(format!(
            "could be a decimal number or {length} bytes in hex; put colons between the bytes, or \
             an underscore among the number's digits"
        )),
        Some(bytes) if !is_decimal => Ok(BigUint::from_bytes_le(&bytes)),
        None if !is_decimal && digits.chars().all(|digit| digit.is_ascii_hexdigit()) => {
            Err(format!(
                "is plain hex, which stands for its bytes, but it does not have {length} of them"
            ))
        }
        _ => parse(text, true).map_err(String::from),
    }
}

/// An error says what is wrong with the text, and shows none of it, as it may be a secret.
/// The byte order counts only for bytes with colons.
pub fn parse(text: &str, little_endian: bool) -> Result<BigUint, &'static str> {
    let text = text.trim();
    let number = match text.get(..2) {
        _ if text.contains(':') => bytes_with_colons(text, little_endian),
        // Standards print hex in groups and lines. Spaces in a decimal number could part two numbers.
        Some("0x" | "0X") => parse_number(&text.split_whitespace().collect::<String>()),
        _ => parse_number(text),
    };
    number.ok_or_else(|| match text {
        "" => "is empty",
        _ if text.starts_with("-----BEGIN") => "is a key in PEM, which --key reads",
        _ if text.starts_with('-') => "is negative",
        _ if text.ends_with(':') => "ends in a colon, so it may have been cut short",
        _ if text.contains(':') => "has colons, but not two hex digits between each",
        _ if text.contains(char::is_whitespace) => "has a space or a line end inside it",
        _ if text.contains(['.', '/']) && !text.starts_with(|c: char| c.is_ascii_digit()) => {
            "is not a whole number; write @FILE to read a file"
        }
        _ if text.contains(['.', ',']) => "has a point or a comma, which a whole number may not",
        _ if text.chars().all(|c| c.is_ascii_hexdigit()) => {
            "is not a whole number in decimal; hex starts with 0x"
        }
        _ => "is not a whole number in decimal or 0x hex",
    })
}

/// Plain hex, which may be empty, and may have spaces, line ends or colons between its bytes.
pub fn parse_bytes(text: &str) -> Result<Vec<u8>, &'static str> {
    let groups: Vec<&str> = text.split(|c: char| c.is_whitespace() || c == ':').collect();
    match text.trim_start().get(..2) {
        Some("0x" | "0X") => Err("is a string of bytes, so it is plain hex with no 0x"),
        _ if text.trim_end().ends_with(':') => {
            Err("ends in a colon, so it may have been cut short")
        }
        _ if groups.iter().any(|group| group.len() % 2 == 1) => {
            Err("is not whole bytes of two hex digits each")
        }
        _ => hex::decode(groups.concat()).map_err(|_| "is not a string of bytes in hex"),
    }
}

pub fn named_number(text: &str) -> Result<(String, BigUint), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), parse(value, false).map_err(|fault| format!("the value {fault}"))?))
}
