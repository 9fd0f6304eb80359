//! `limber run`.

use crate::cases::report::{Finished, Report};
use crate::cases::{Case, Refusal, Setting, key, refusal, sizes};
use crate::cli::{Run, Target};
use crate::failure::wrong_call;
use crate::image::{EntryDescription, Image};
use crate::model::Model;
use crate::runner::{self, Outcome, Runner};
use crate::{isa, text};
use anyhow::Result;
use std::io::{Write, stdout};
use std::path::Path;

/// The NAME=VALUE operands, and the key's. Messages name no value, since any may be a secret.
fn assignments(args: &Run, entry: &EntryDescription) -> Result<Vec<(String, String)>> {
    let inputs: Vec<&str> = entry.inputs.iter().map(|input| &*input.name).collect();
    let unknown = |name: &str| {
        wrong_call(format!("there is no input `{name}`; the inputs are {}", inputs.join(", ")))
    };
    for (position, (name, _)) in args.sizes.iter().enumerate() {
        if !inputs.contains(&&**name) {
            return Err(unknown(name));
        }
        if args.sizes[..position].iter().any(|(earlier, _)| earlier == name) {
            return Err(wrong_call(format!("--bits {name} is given twice")));
        }
    }
    let assignment = |(position, text): (usize, &String)| {
        let malformed =
            || wrong_call(format!("value {} is not of the form NAME=VALUE", position + 1));
        let (name, value) =
            text.split_once('=').map(|(name, value)| (name.trim(), value)).ok_or_else(malformed)?;
        match name {
            _ if inputs.contains(&name)
                || entry.outputs.iter().any(|output| output.name == name) =>
            {
                let file = value.trim_start().strip_prefix('@');
                Ok((
                    name.into(),
                    file.map_or(Ok(value.into()), |path| text::read(Path::new(path)))?,
                ))
            }
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => Err(malformed()),
            _ => Err(unknown(name)),
        }
    };
    let mut assignments: Vec<_> =
        args.values.iter().enumerate().map(assignment).collect::<Result<_>>()?;
    if let Some(path) = &args.key {
        let mut parts = key::read(path)?;
        parts.retain(|(name, _)| inputs.contains(name));
        if parts.is_empty() {
            return Err(wrong_call("--key is for a program with inputs such as n and e"));
        }
        assignments
            .extend(parts.into_iter().map(|(name, value)| (name.into(), format!("{value:#x}"))));
    }
    Ok(assignments)
}

fn attempt(
    case: &Case,
    entry: &EntryDescription,
    image: &Image,
    runner: &mut dyn Runner,
) -> Result<Result<Finished, Refusal>> {
    let job = match &case.job {
        Ok(job) => job,
        Err(refused) => return Ok(Err(refusal(&refused.code, &refused.message))),
    };
    Ok(match runner.run(job)? {
        Outcome::Done { outputs, timing } => {
            let names = entry.outputs.iter().map(|output| output.name.clone());
            Ok(Finished { outputs: names.zip(outputs).collect(), timing })
        }
        Outcome::Failed { code: number } => {
            let (code, message) = image.description.error(number);
            let named = sizes::explain_too_long(&entry.inputs, &job.inputs)
                .filter(|_| number == isa::error::TOO_LONG);
            Err(refusal(&code, named.unwrap_or(message)))
        }
    })
}

pub fn run(args: &Run) -> Result<bool> {
    let core = args.program.core.load()?;
    let image = args.program.image(&core)?;
    let entry_number = args.program.entry(&image)?;
    let entry = &image.description.entries[entry_number];
    let setting = Setting {
        entry,
        entry_number: entry_number as u32,
        assignments: &assignments(args, entry)?,
        declared_sizes: &args.sizes,
        max_cycles: args.max_cycles,
    };
    let file = args.cases.as_deref().map_or(Ok("{}".into()), text::read)?;
    let lines: Vec<(usize, &str)> =
        (1..).zip(file.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    anyhow::ensure!(!lines.is_empty(), "the file of cases is empty");
    let mut runner: Box<dyn Runner> = match (&args.port, args.on) {
        (Some(port), _) => runner::port::open(port, args.baud, &image.to_bytes())?,
        (None, Target::Model) => Box::new(Model::new(&core, &image)?),
        (None, Target::Rtl) => runner::rtl::open(&core, &image.to_bytes())?,
        (None, Target::Soc) => runner::soc::open(&core, &image.to_bytes())?,
    };

    let (mut checked, mut failed) = (0, 0);
    for &(number, line) in &lines {
        let case = setting.case(line, number);
        let report = Report::new(&case, attempt(&case, entry, &image, &mut *runner)?);
        checked += case.expected.len();
        failed += usize::from(!report.all_well);
        if args.json {
            writeln!(stdout(), "{}", serde_json::to_string(&report)?)?;
        } else if args.cases.is_some() {
            let name =
                case.id.map_or(format!("line {number}"), |id| id.get().trim_matches('"').into());
            writeln!(stdout(), "{name}: {}", report.text().join(", "))?;
        } else if report.is_refusal() {
            eprintln!("{}", report.text().join("\n"));
        } else {
            writeln!(stdout(), "{}", report.text().join("\n"))?;
        }
    }
    if args.cases.is_some() || checked > 0 {
        eprintln!("{} cases, {checked} outputs checked, {failed} refused or wrong", lines.len());
    }
    Ok(failed == 0)
}
