//! What is printed for a case.

use super::{Case, Refusal};
use num_bigint::BigUint;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

#[derive(Serialize, Default)]
pub struct Report {
    id: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cycles: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mismatch: Vec<String>,
    #[serde(skip)]
    pub all_well: bool,
}

pub struct Finished {
    pub outputs: Vec<(String, BigUint)>,
    pub cycles: u64,
}

impl Report {
    pub fn new(case: &Case, result: Result<Finished, Refusal>) -> Report {
        let actual = |name: &str| {
            result
                .as_ref()
                .ok()?
                .outputs
                .iter()
                .find(|(key, _)| key == name)
                .map(|(_, value)| value)
        };
        let differs =
            case.expected.iter().filter(|(name, expected)| actual(name) != expected.as_ref());
        let mismatch: Vec<String> = differs.map(|(name, _)| name.clone()).collect();
        // An error is in order only where the case asks for one.
        let all_well = mismatch.is_empty() && (result.is_ok() || !case.expected.is_empty());
        let report = Report { id: case.id.clone(), mismatch, all_well, ..Report::default() };
        match result {
            Ok(Finished { outputs, cycles }) => {
                let outputs =
                    outputs.into_iter().map(|(name, value)| (name, format!("{value:#x}").into()));
                Report { outputs: Some(outputs.collect()), cycles: Some(cycles), ..report }
            }
            Err(Refusal { code, message }) => {
                Report { code: Some(code), error: Some(message), ..report }
            }
        }
    }

    pub fn is_refusal(&self) -> bool {
        self.code.is_some()
    }

    pub fn text(&self) -> Vec<String> {
        let outputs = self.outputs.iter().flatten();
        let mut lines: Vec<String> = outputs
            .map(|(name, value)| format!("{name} = {}", value.as_str().unwrap_or_default()))
            .collect();
        lines.extend(self.cycles.map(|cycles| format!("cycles = {cycles}")));
        lines.extend(
            self.error
                .iter()
                .zip(&self.code)
                .map(|(error, code)| format!("error: {error} [{code}]")),
        );
        if !self.mismatch.is_empty() {
            lines.push(format!("not as expected: {}", self.mismatch.join(", ")));
        }
        lines
    }
}
