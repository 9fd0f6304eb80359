//! The keys that the user holds at one value, and the search therefore leaves alone.

use crate::cli::core_arguments::CoreArgs;
use crate::spec::core::Core;
use crate::support::failure::wrong_call;
use anyhow::Result;

/// The keys of the engine and the control. `--core` holds all the others.
const SEARCHED: [&str; 15] = [
    "engine",
    "digit_bits",
    "stages",
    "quotient",
    "delay",
    "multiplier",
    "deep_stages",
    "logic_multipliers",
    "sum_unit",
    "short_stages",
    "share",
    "longest_shift",
    "control",
    "read_ports",
    "primitives",
];

pub struct Held(toml::Table);

impl Held {
    pub fn new(args: &CoreArgs) -> Result<Held> {
        let mut held = toml::Table::new();
        if let Some(name) = &args.core {
            held = toml::Table::try_from(Core::load(name, &[])?)?;
            held.retain(|key, _| !SEARCHED.contains(&key));
        }
        for change in args.changes.iter().map(|change| change.to_ascii_lowercase()) {
            let wrong = |error: String| wrong_call(format!("--set {change}: {}", error.trim_end()));
            let core = Core::default().with(&change).map_err(|error| wrong(error.to_string()))?;
            core.check_ranges().map_err(|problem| wrong(problem.message))?;
            let key = change.split('=').next().unwrap_or_default().trim();
            held.extend(toml::Table::try_from(core)?.into_iter().filter(|(name, _)| name == key));
        }
        if held.get("control").and_then(toml::Value::as_str) == Some("plain") {
            for key in ["vault", "sum_unit"] {
                held.entry(key).or_insert(false.into());
            }
        }
        Ok(Held(held))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The core with the held keys, or why there is no such core.
    pub fn apply(&self, core: &Core) -> Result<Core, String> {
        let mut keys = toml::Table::try_from(core).expect("plain data");
        keys.extend(self.0.clone());
        let core: Core = keys.try_into().expect("values that a core had");
        core.check().map_err(|problem| problem.message)?;
        Ok(core)
    }
}
