//! `limber run`.

use crate::assembler::Assembly;
use crate::cli::arguments::{Run, Target};
use crate::cli::cases::report::Report;
use crate::cli::cases::sequence::Sequence;
use crate::cli::cases::{Case, Setting, assignments};
use crate::cli::connection::Connection;
use crate::cli::core_arguments::DEFAULT_CORE;
use crate::inspect::{Inspector, Views, widths};
use crate::model::Model;
use crate::spec::call::Callee;
use crate::spec::core::Core;
use crate::spec::image::{Image, OutputDescription};
use crate::spec::isa::operand_field;
use crate::spec::job::{NO_VAULT, Outcome, Runner};
use crate::spec::sizes;
use crate::support::say::say;
use num_bigint::BigUint;
use std::collections::BTreeSet;

use crate::support::failure::wrong_call;
use crate::support::output::{self, Output};
use crate::support::progress::Progress;
use crate::support::terminal::{stderr, stdout};
use crate::support::text;
use crate::toolchain::runners;
use anyhow::{Result, bail};
use indicatif::HumanCount;
use std::io::{BufWriter, Write};

const MOST_CASE_BYTES: usize = 64 << 20;

impl Run {
    fn is_on_model(&self) -> bool {
        self.port.is_none() && self.on == Target::Model
    }

    fn is_sequence(&self) -> bool {
        self.sequence || self.lock
    }

    fn inspects(&self) -> bool {
        self.trace || self.profile || self.timeline.is_some()
    }

    fn check_flags(&self) -> Result<()> {
        if self.inspects() && !self.is_on_model() {
            return Err(wrong_call(
                "--trace, --profile and --timeline are for the model, whose values and cycles are the same",
            ));
        }
        if self.check_secrets && !self.is_on_model() {
            return Err(wrong_call(
                "--check-secrets is for the model, whose branches and cycles are the same",
            ));
        }
        if self.wave.is_some() && self.on != Target::Rtl {
            return Err(wrong_call("--wave goes with --on rtl"));
        }
        Ok(())
    }
}

/// Machine code has a line for each word.
fn with_line(mut outcome: Outcome, assembly: Option<&Assembly>) -> Outcome {
    if let (Outcome::Leaked { address, line: line @ None, .. }, Some(assembly)) =
        (&mut outcome, assembly)
    {
        let span = assembly.linked.spans.get(*address as usize).copied().flatten();
        *line = span.map(|span| assembly.sources.line(span));
    }
    outcome
}

/// Without a source, or off the model, only the outputs can be seen.
fn outgrown_outputs(image: &Image, callee: Callee, outcome: &Outcome) -> Vec<String> {
    let Outcome::Done { outputs, .. } = outcome else { return Vec::new() };
    let warning = |(output, value): (&OutputDescription, &BigUint)| {
        let bits = operand_field::CAPACITY.get(image.control[output.slot as usize]);
        (value.bits() > bits.into()).then(|| widths::outgrown(&output.name, bits))
    };
    callee.entry().outputs.iter().zip(outputs).filter_map(warning).collect()
}

fn open<'a>(
    args: &Run,
    board: Option<Connection>,
    core: &'a Core,
    image: &Image,
    assembly: Option<&'a Assembly>,
) -> Result<Box<dyn Runner + 'a>> {
    let source = assembly.and_then(|assembly| Some((assembly, assembly.program.as_ref()?)));
    if args.inspects() && source.is_none() {
        return Err(wrong_call(
            "--trace, --profile and --timeline need a source, not an image or machine code",
        ));
    }
    for path in args.timeline.iter().chain(&args.wave) {
        let inputs = args.program.files(assembly).chain(args.cases.as_deref());
        output::refuse_inputs(path, inputs.chain(args.values.files()))?;
    }

    let bytes = image.to_bytes();
    match (board, args.on, &args.wave, source) {
        (Some(mut board), ..) => {
            board.load(&bytes)?;
            Ok(board.device)
        }
        (_, Target::Rtl, Some(wave), _) => runners::rtl::open_recording(core, &bytes, wave),
        (_, Target::Rtl, None, _) => runners::rtl::open(core, &bytes),
        (_, Target::Soc, ..) => runners::soc::open(core, &bytes),
        (_, Target::Model, _, None) => {
            let mut model = Model::new(core, image)?;
            if args.check_secrets {
                model.check_secrets();
            }
            Ok(Box::new(model))
        }
        (_, Target::Model, _, Some((assembly, program))) => {
            let timeline = args.timeline.as_deref().map(Output::to).transpose()?;
            let views = Views {
                trace: args.trace,
                profile: args.profile,
                check_secrets: args.check_secrets,
                timeline,
            };
            let out: Box<dyn Write> =
                if args.json { Box::new(stderr()) } else { Box::new(stdout()) };
            Ok(Box::new(Inspector::new(
                core,
                assembly,
                program,
                views,
                Box::new(BufWriter::new(out)),
            )?))
        }
    }
}

fn print(report: &Report, case: &Case, line_number: usize, args: &Run) -> Result<()> {
    if args.json {
        writeln!(stdout(), "{}", serde_json::to_string(&report)?)?;
    } else if args.cases.is_some() {
        let name = case
            .id
            .as_ref()
            .map_or(format!("line {line_number}"), |id| id.get().trim_matches('"').into());
        writeln!(stdout(), "{name}: {}", report.text().join(", "))?;
    } else if report.is_refusal() {
        say(report.text().join("\n"));
    } else {
        writeln!(stdout(), "{}", [report.text(), report.bytes_text()].concat().join("\n"))?;
    }
    Ok(())
}

pub fn run(args: &Run) -> Result<bool> {
    args.check_flags()?;
    let asked = &args.program.core;
    let connect = |port| Connection::to_board(port, args.baud, asked, DEFAULT_CORE);
    let board = args.port.as_deref().map(connect).transpose()?;
    let core = board.as_ref().map_or_else(|| asked.load(), |board| Ok(board.core.clone()))?;
    let (image, assembly) = args.program.load(&core)?;
    args.program.check_suits(&image, &core)?;
    if args.lock && !core.vault {
        return Err(wrong_call(NO_VAULT));
    }
    if let Some(reason) = image.forbids_lock().filter(|_| args.lock) {
        bail!("this image cannot be locked, as {reason}");
    }
    let (description, usual_entry) = (&image.description, args.program.parts().1);
    let callee = match usual_entry {
        None if args.is_sequence() && args.cases.is_some() => Callee { description, number: 0 },
        _ => args.program.callee(&image)?,
    };
    let entries = if args.is_sequence() {
        &description.entries
    } else {
        std::slice::from_ref(callee.entry())
    };
    let assignments = assignments::read(&args.values, entries, args.cases.is_some())?;
    let setting = Setting::new(callee, &args.values, &assignments);
    let mut sequence =
        args.is_sequence().then(|| Sequence::new(setting, usual_entry)).transpose()?;
    let file =
        args.cases.as_deref().map_or(Ok("{}".into()), |path| text::read(path, MOST_CASE_BYTES))?;
    let lines = || (1..).zip(file.lines()).filter(|(_, line)| !line.trim().is_empty());
    let count = lines().count();
    anyhow::ensure!(count > 0, "the file of cases is empty");
    let mut runner = open(args, board, &core, &image, assembly.as_ref())?;
    if let Some(sequence) = &sequence {
        runner.keep_keys(&sequence.held)?;
    }
    if args.lock {
        runner.lock()?;
    }

    let mut probes =
        assembly.iter().flat_map(|assembly| &assembly.program).flat_map(|program| &program.probes);
    let prints =
        args.trace || (args.on == Target::Model && probes.any(|probe| probe.test.is_none()));
    let mut progress = Progress::new(!prints);
    let follows_lines =
        args.is_on_model() && assembly.as_ref().is_some_and(|assembly| assembly.program.is_some());
    let mut warnings = BTreeSet::new();
    let (mut checked, mut failed) = (0, 0);
    for (done, (number, line)) in lines().enumerate() {
        let mut show = |cycles| {
            progress.show(|| format!("case {} of {count}, cycle {}", done + 1, HumanCount(cycles)))
        };
        show(0);
        let (callee, case) = match &sequence {
            Some(sequence) => sequence.case(line, number),
            None => (callee, setting.case(line, number)),
        };
        let result = match &case.job {
            Ok(job) => {
                let outcome = with_line(runner.run(&case.sent(job), &mut show)?, assembly.as_ref());
                if let Some(sequence) = sequence.as_mut().filter(|_| !args.lock) {
                    sequence.note_given(callee, job);
                }
                warnings.extend(sizes::warnings(
                    &callee.entry().inputs,
                    &job.inputs,
                    &args.values.sizes,
                ));
                let of_lines = runner.take_warnings();
                warnings.extend(if follows_lines {
                    of_lines
                } else {
                    outgrown_outputs(&image, callee, &outcome)
                });
                callee.result(job, outcome)
            }
            Err(refusal) => Err(refusal.clone()),
        };
        let report = Report::new(&case, callee.entry(), result);
        checked += case.expected.len();
        failed += usize::from(!report.all_well);
        progress.above(|| print(&report, &case, number, args))?;
        if let Some(line) = runner.blame().filter(|_| args.cases.is_none() && !args.json) {
            progress.above(|| say(format!("  at {line}")));
        }
    }
    drop(progress);
    runner.finish()?;
    warnings.iter().for_each(|warning| say(format!("warning: {warning}")));
    if args.cases.is_some() || checked > 0 {
        say(format!("{count} cases, {checked} outputs checked, {failed} refused or wrong"));
    }
    Ok(failed == 0)
}
