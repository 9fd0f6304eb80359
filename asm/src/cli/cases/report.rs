//! What is printed for a case.

use super::{Case, Given};
use crate::spec::bytes;
use crate::spec::call::Finished;
use crate::spec::core::{Control, Core};
use crate::spec::image::{EntryDescription, OutputDescription};
use crate::spec::job::{ASSERTION_FAILED, Refusal, SECRET_LEAK, Timing};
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
    #[serde(flatten)]
    split: Option<Split>,
    /// The little-endian outputs again, as strings of bytes.
    #[serde(skip_serializing_if = "Map::is_empty")]
    bytes: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mismatch: Vec<String>,
    #[serde(skip)]
    pub all_well: bool,
}

/// A run's cycles as papers count them: the products apart from all that comes before and after.
#[derive(Serialize)]
struct Split {
    setup_cycles: u64,
    products: u32,
    cycles_per_product: Option<f64>,
}

impl Split {
    /// None where the core has no product meter, or its 32-bit counters may have wrapped around.
    fn of(timing: Timing, core: &Core) -> Option<Split> {
        if core.control == Control::Plain {
            return None;
        }
        let Timing { cycles, products, product_cycles } = timing;
        let hundredths = (100.0 * f64::from(product_cycles) / f64::from(products)).round();
        Some(Split {
            setup_cycles: u32::try_from(cycles).ok()?.checked_sub(product_cycles)?.into(),
            products,
            cycles_per_product: (products > 0).then_some(hundredths / 100.0),
        })
    }
}

fn as_bytes((output, value): (&OutputDescription, &BigUint)) -> Option<(String, Value)> {
    let length = output.little_endian_bytes.filter(|_| output.string_size.is_none())?;
    Some((output.name.clone(), hex::encode(bytes::of_number(value, length as usize, true)).into()))
}

fn output_named(finished: &Finished, name: &str) -> Option<Given> {
    let string = finished
        .strings
        .iter()
        .find(|(known, _)| known == name)
        .map(|(_, string)| Given::Bytes(string.clone()));
    string.or_else(|| {
        finished
            .outputs
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, number)| Given::Number(number.clone()))
    })
}

impl Report {
    pub fn new(
        case: &Case,
        entry: &EntryDescription,
        core: &Core,
        result: Result<Finished, Refusal>,
    ) -> Report {
        let actual =
            |name: &str| result.as_ref().ok().and_then(|finished| output_named(finished, name));
        let differs = case.expected.iter().filter(|(name, expected)| actual(name) != *expected);
        let mismatch: Vec<String> = differs.map(|(name, _)| name.clone()).collect();
        // An error is in order only where the case asks for one, and a failed `.assert` or a leak never is.
        let in_order = |refusal: &Refusal| {
            !case.expected.is_empty() && ![ASSERTION_FAILED, SECRET_LEAK].contains(&&*refusal.code)
        };
        let all_well = mismatch.is_empty() && result.as_ref().err().is_none_or(in_order);
        let report = Report { id: case.id.clone(), mismatch, all_well, ..Report::default() };
        match result {
            Ok(finished) => {
                let (values, timing) =
                    (finished.outputs.iter().map(|(_, value)| value), finished.timing);
                let bytes = entry.outputs.iter().zip(values).filter_map(as_bytes).collect();
                let outputs = finished.outputs.iter().map(|(name, number)| {
                    match output_named(&finished, name) {
                        Some(Given::Bytes(string)) => (name.clone(), hex::encode(string).into()),
                        _ => (name.clone(), format!("{number:#x}").into()),
                    }
                });
                Report {
                    outputs: Some(outputs.collect()),
                    cycles: Some(timing.cycles),
                    split: Split::of(timing, core),
                    bytes,
                    ..report
                }
            }
            Err(Refusal { code, message }) => {
                Report { code: Some(code), error: Some(message), ..report }
            }
        }
    }

    pub fn is_refusal(&self) -> bool {
        self.code.is_some()
    }

    pub fn bytes_text(&self) -> Vec<String> {
        let line = |(name, hex): (&String, &Value)| {
            format!("{name}.bytes = {}", hex.as_str().unwrap_or_default())
        };
        self.bytes.iter().map(line).collect()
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
