//! A core's shape: a preset or a TOML file, checked before anything is built from it.

use crate::failure::wrong_call;
use crate::isa::{self, Quotient, shape_field};
use crate::text;
use anyhow::Result;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/hw/cores");

/// The width of each input of a DSP block's multiplier.
const MULTIPLIER_BITS: u32 = 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Serial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum QuotientKind {
    Direct,
    Pipelined,
}

/// Whose cells the Verilog instantiates. It changes no result and no cycle count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Primitives {
    None,
    Ecp5,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Core {
    pub engine: Engine,
    pub digit_bits: u32,
    pub stages: u32,
    pub quotient: QuotientKind,
    /// Of the pipelined quotient; a direct one has no use for it.
    pub delay: u32,
    pub max_bits: u32,
    pub read_ports: u32,
    pub memory_digits: u32,
    pub modulus_digits: u32,
    pub program_words: u32,
    pub primitives: Primitives,
}

/// What a core file gets for the keys that it leaves out. Users' files depend on these values.
impl Default for Core {
    fn default() -> Self {
        Core {
            engine: Engine::Serial,
            digit_bits: 16,
            stages: 1,
            quotient: QuotientKind::Direct,
            delay: 0,
            max_bits: 4096,
            read_ports: 2,
            memory_digits: 8192,
            modulus_digits: 3072,
            program_words: 1024,
            primitives: Primitives::None,
        }
    }
}

pub fn preset_names() -> Vec<&'static str> {
    let mut names: Vec<&str> =
        PRESETS.files().filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.sort_by_key(|name| Core::load(name, &[]).map_or(0, |core| core.multipliers()));
    names
}

pub fn preset_source(name: &str) -> Option<&'static str> {
    PRESETS.get_file(format!("{}.toml", name.to_lowercase()))?.contents_utf8()
}

impl Core {
    /// Reads a preset or a file, and applies `KEY=VALUE` changes.
    pub fn load(name: &str, changes: &[String]) -> Result<Core> {
        let source = match preset_source(name) {
            Some(source) => source.into(),
            None if name.to_lowercase().ends_with(".toml") => text::read(Path::new(name))?,
            None => {
                let presets = preset_names().join(", ");
                return Err(wrong_call(format!(
                    "no core `{name}`: give a .toml file or one of {presets}"
                )));
            }
        };
        // Every key and value is lower case, so letter case carries no meaning.
        let source = source.to_ascii_lowercase();
        if source.parse::<toml::Table>().is_ok_and(|keys| keys.is_empty()) {
            return Err(wrong_call(format!("{name} sets no keys; start from `limber show fast`")));
        }
        let mut core: Core =
            toml::from_str(&source).map_err(|error| wrong_call(format!("{name}: {error}")))?;
        for change in changes {
            core = core.with(&change.to_ascii_lowercase()).map_err(|error| {
                wrong_call(format!("--set {change}: {}", error.to_string().trim_end()))
            })?;
        }
        core.check().map_err(|error| wrong_call(format!("{name}: {error}")))?;
        Ok(core)
    }

    fn with(&self, change: &str) -> Result<Core> {
        let (key, value) =
            change.split_once('=').ok_or_else(|| anyhow::anyhow!("expected KEY=VALUE"))?;
        let value = value.trim();
        let mut table = toml::Table::try_from(self)?;
        table.insert(key.trim().into(), value.parse().unwrap_or_else(|_| value.into()));
        Ok(table.try_into()?)
    }

    pub fn check(&self) -> Result<(), String> {
        let most_digits = 1 << isa::operand_field::POINTER.bits;
        let limits: [(&str, u32, RangeInclusive<u32>); 8] = [
            ("digit_bits", self.digit_bits, 4..=64),
            ("stages", self.stages, 1..=255),
            ("delay", self.delay, 0..=1),
            ("max_bits", self.max_bits, 8..=4096),
            ("read_ports", self.read_ports, 1..=2),
            ("memory_digits", self.memory_digits, 64..=most_digits),
            ("modulus_digits", self.modulus_digits, 16..=most_digits),
            ("program_words", self.program_words, 64..=32768),
        ];
        for (key, value, range) in limits {
            if !range.contains(&value) {
                return Err(format!(
                    "{key} = {value}, but it must be from {} to {}",
                    range.start(),
                    range.end()
                ));
            }
        }
        if self.read_ports == 1 && self.stages > 1 {
            return Err(format!(
                "read_ports = 1 can feed only one stage, but stages = {}",
                self.stages
            ));
        }
        if self.primitives == Primitives::Ecp5 && self.digit_bits > MULTIPLIER_BITS {
            return Err(format!(
                "primitives = \"ecp5\" takes digits of up to {MULTIPLIER_BITS} bits, but digit_bits = {}",
                self.digit_bits
            ));
        }
        Ok(())
    }

    /// The same core with the ECP5's own cells, if its digits fit them.
    pub fn for_ecp5(&self) -> Core {
        let fits = self.digit_bits <= MULTIPLIER_BITS;
        Core { primitives: if fits { Primitives::Ecp5 } else { Primitives::None }, ..self.clone() }
    }

    pub fn quotient(&self) -> Quotient {
        match (self.quotient, self.delay) {
            (QuotientKind::Direct, _) => isa::DIRECT,
            (QuotientKind::Pipelined, 0) => isa::DELAY0,
            (QuotientKind::Pipelined, _) => isa::DELAY1,
        }
    }

    /// 18×18 blocks: two digit products a stage, and the low half of one for a direct quotient.
    pub fn multipliers(&self) -> u32 {
        let pieces = self.digit_bits.div_ceil(MULTIPLIER_BITS);
        let quotient = match self.quotient {
            QuotientKind::Direct => pieces * (pieces + 1) / 2,
            QuotientKind::Pipelined => 0,
        };
        2 * self.stages * pieces * pieces + quotient
    }

    pub fn digits(&self, bits: u32) -> u32 {
        bits.div_ceil(self.digit_bits)
    }

    /// Digits of a residue: two spare bits keep products bounded, and Orup's scaling adds more.
    pub fn residue_digits(&self, modulus_bits: u32) -> u32 {
        self.digits(modulus_bits + 2) + self.quotient().extra_digits
    }

    /// The value of the `shape` register.
    pub fn shape(&self) -> u32 {
        (shape_field::DIGIT_BITS.put(self.digit_bits)
            | shape_field::STAGES.put(self.stages)
            | shape_field::QUOTIENT.put(self.quotient().code)
            | shape_field::READ_PORTS.put(self.read_ports)
            | shape_field::ENGINE.put(shape_field::ENGINE_SERIAL)) as u32
    }

    pub fn engine_summary(&self) -> String {
        let quotient = match self.quotient {
            QuotientKind::Direct => "a direct quotient".into(),
            QuotientKind::Pipelined => format!("a pipelined quotient of delay {}", self.delay),
        };
        let (bits, stages, ports) = (self.digit_bits, self.stages, self.read_ports);
        format!("{bits}-bit digits, {stages} stage(s), {quotient} and {ports} read port(s)")
    }

    /// The core with every key spelt out, as the generator reads it.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a core is a flat table")
    }
}
