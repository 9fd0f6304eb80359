//! Constant byte strings, and the functions that make them at assembly.

use super::Expander;
use super::environment::Environment;
use super::strings::MOST_BYTES;
use super::value::Value;
use crate::assembler::syntax::Expr;
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::bytes;
use num_traits::ToPrimitive;
use sha2::{Digest, Sha256, Sha384, Sha512};

type Outcome<T> = std::result::Result<T, String>;

/// Each function, and what it takes.
const USAGE: [(&str, &str); 8] = [
    ("hex", "text that spells whole bytes in hex, with no 0x, as in hex(\"00ff\")"),
    ("bytes", "a constant that is not negative, and how many bytes to make of it"),
    ("join", "constant strings; `bytes(NUMBER, COUNT)` makes one of a number"),
    ("reversed", "one constant string"),
    ("number", "one constant string"),
    ("sha256", "one constant string; to hash at run time, use `sha256.start`"),
    ("sha384", "one constant string; to hash at run time, use `sha384.start`"),
    ("sha512", "one constant string; to hash at run time, use `sha512.start`"),
];

impl Value {
    /// Fails for text that cannot stand for bytes. Whoever writes `\n` means one byte, and would get two.
    pub fn check_as_string(&self) -> Outcome<()> {
        match self {
            Value::Text(text) if text.contains('\\') => Err(
                "text has no escapes; write such a byte in hex, as in join(\"line\", hex(\"0a\")), where a backslash is 5c"
                    .into(),
            ),
            Value::Text(text) if text.contains(char::REPLACEMENT_CHARACTER) => Err(
                "this text has bytes that are not UTF-8; save the file as UTF-8, or write them with hex()"
                    .into(),
            ),
            _ => refuse_too_long(self.as_bytes().map_or(0, <[u8]>::len)),
        }
    }
}

fn refuse_too_long(length: usize) -> Outcome<()> {
    if length > MOST_BYTES as usize {
        return Err(format!("a byte string has at most {MOST_BYTES} bytes"));
    }
    Ok(())
}

/// None if the function does not take such operands.
fn call(function: &str, operands: &[Value]) -> Outcome<Option<Value>> {
    let strings: Option<Vec<&[u8]>> = operands.iter().map(Value::as_bytes).collect();
    let made = match (function, operands, strings.as_deref()) {
        ("hex", [Value::Text(digits)], _) => hex::decode(digits.replace([' ', '_', ':'], "")).ok(),
        ("bytes", [Value::Number(number), Value::Number(count)], _) => {
            let Some((number, count)) = number.to_biguint().zip(count.to_usize()) else {
                return Ok(None);
            };
            refuse_too_long(count)?;
            if number.bits() > 8 * count as u64 {
                return Err(format!("this number does not fit {count} bytes"));
            }
            Some(bytes::of_number(&number, count, false))
        }
        ("join", _, Some(parts)) => Some(parts.concat()),
        ("reversed", _, Some([string])) => Some(string.iter().rev().copied().collect()),
        ("number", _, Some([string])) => {
            return Ok(Some(Value::number(bytes::to_number(string, false))));
        }
        ("sha256", _, Some([string])) => Some(Sha256::digest(string).to_vec()),
        ("sha384", _, Some([string])) => Some(Sha384::digest(string).to_vec()),
        ("sha512", _, Some([string])) => Some(Sha512::digest(string).to_vec()),
        _ => None,
    };
    refuse_too_long(made.as_ref().map_or(0, Vec::len))?;
    Ok(made.map(|made| Value::Bytes(made.into())))
}

impl Expander<'_> {
    /// What a `.const` can name.
    pub(super) fn number_or_string(&self, expr: &Expr, env: &Environment) -> Result<Value> {
        match self.evaluate(expr, env)? {
            constant @ (Value::Number(_) | Value::Text(_) | Value::Bytes(_)) => Ok(constant),
            _ => Err(expr.span.error("this must be a constant")),
        }
    }

    /// None unless the operator is a function of strings, or is given a constant string.
    pub(super) fn apply_to_strings(
        &self,
        operator: &str,
        operands: &[Value],
    ) -> Outcome<Option<Value>> {
        operands.iter().try_for_each(Value::check_as_string)?;
        if let Some((_, usage)) = USAGE.iter().find(|(function, _)| *function == operator) {
            let made = call(operator, operands)?;
            return made.ok_or_else(|| format!("`{operator}` takes {usage}")).map(Some);
        }
        match (operator, operands) {
            _ if operands.iter().all(|operand| operand.as_bytes().is_none()) => Ok(None),
            ("==" | "!=", [a, b]) if self.registers.is_string(a) && self.registers.is_string(b) => {
                let equal = self.equal_strings(a, b);
                Ok(Some(match (operator, equal) {
                    ("==", equal) => equal,
                    (_, Value::Number(equal)) => Value::Number(1 - equal),
                    (_, equal) => Value::formula("!", [equal]),
                }))
            }
            _ => Err(format!(
                "`{operator}` does not take a constant string; `join` joins strings, and `number` makes a number of one"
            )),
        }
    }

    /// One of them is a constant. If the other is not, only `.assert` and `.print` can work the result out.
    fn equal_strings(&self, a: &Value, b: &Value) -> Value {
        match (a.as_bytes(), b.as_bytes()) {
            (Some(a), Some(b)) => Value::number(u8::from(a == b)),
            (None, Some(constant)) => {
                let number =
                    Value::number(bytes::to_number(constant, self.registers.is_little_endian(a)));
                let size = self.registers.string_size(a).expect("it is a string");
                let lengths = Value::formula("==", [size, Value::number(8 * constant.len())]);
                Value::formula("&&", [Value::formula("==", [a.clone(), number]), lengths])
            }
            (_, None) => self.equal_strings(b, a),
        }
    }
}
