//! `limber leak`: which lines show a secret in the power that the core draws?

mod acquire;
pub mod arguments;
mod blame;
mod columns;
mod draw;
mod export;
mod findings;
mod plot;
mod random;
mod report;
mod rsa_key;
mod task;
mod welch;

use crate::inspect::activity::Activity;
use crate::support::failure::wrong_call;
use crate::support::output::Output;
use crate::support::progress::Progress;
use crate::support::say::say;
use crate::support::terminal::stdout;
use crate::toolchain::toggles::{self, Recorder};
use acquire::Campaign;
use anyhow::Result;
use arguments::{Control, Leak, Stretch, USUAL_TRACES};
use blame::Inquiry;
use columns::Columns;
use draw::Draw;
use export::Export;
use findings::{Lister, tenths};
use indicatif::HumanCount;
use report::Report;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use task::Task;
use welch::{THRESHOLD, Test};

/// For the statistics, which grow with the watched cycles.
const MOST_BYTES: usize = 3 << 29;
/// With fewer, chance alone may name a line.
const RELIABLE_TRACES: u32 = 100;

fn watched_cycles(args: &Leak, task: &Task) -> Result<Range<u64>> {
    let (Stretch { from, to }, cycles) = (args.cycles.unwrap_or_default(), task.cycles());
    if from >= cycles {
        let cycles = HumanCount(cycles);
        return Err(wrong_call(format!(
            "--cycles starts after the run, which has {cycles} cycles"
        )));
    }
    Ok(from..to.unwrap_or(cycles).min(cycles))
}

fn check_room(watched: &Range<u64>, columns: &Columns) -> Result<()> {
    let most = (MOST_BYTES / Test::BYTES_PER_CELL / columns.all.len()) as u64;
    if watched.end - watched.start > most {
        return Err(wrong_call(format!(
            "one test has room for {} cycles, and not {}: give shorter inputs, or --cycles {}..{}",
            HumanCount(most),
            HumanCount(watched.end - watched.start),
            watched.start,
            watched.start + most
        )));
    }
    Ok(())
}

fn title(args: &Leak, draw: &Draw) -> String {
    let (program, core, subject) =
        (&args.program.program, args.program.core.name(), draw.subject());
    let test = match args.control {
        None => "given against random",
        Some(Control::Stuck) => "given against random, with stuck masks",
        Some(Control::Random) => "random against random",
    };
    format!("{program} on {core}: {subject}, {test}")
}

/// Takes all the traces, and saves them if there are files for them.
fn measure(campaign: &Campaign, saved: Option<Output>, inputs: Option<Output>) -> Result<Test> {
    let Campaign { args, task, columns, watched, .. } = campaign;
    let (cycles, width) = ((watched.end - watched.start) as usize, columns.all.len());
    let mut saved = saved.map(Export::to).transpose()?;
    let mut inputs = inputs.map(Export::to).transpose()?;
    // Without `--registers`, only the totals are saved.
    let shape = [args.traces as usize, cycles, width];
    let (shape, stride) = if args.registers { (&shape[..], 1) } else { (&shape[..2], width) };
    saved.iter_mut().try_for_each(|file| file.add(&export::npy_header(shape)))?;

    let (mut test, mut progress) = (Test::new(cycles * width), Progress::new(true));
    campaign.run(|trace| {
        test.add(&trace.toggles);
        progress.count(test.traces.into(), args.traces.into(), "traces");
        if let Some(file) = &mut saved {
            let counts = trace.toggles.iter().step_by(stride);
            file.add(&counts.flat_map(|count| count.to_le_bytes()).collect::<Vec<u8>>())?;
        }
        let case = || export::case_line(task, &trace.runs);
        inputs.iter_mut().try_for_each(|file| file.add(case().as_bytes()))
    })?;
    test.look();
    saved.into_iter().chain(inputs).try_for_each(Export::finish)?;
    Ok(test)
}

/// Says whether every line that leaks is marked as known to.
pub fn run(args: &Leak) -> Result<bool> {
    let core = &args.program.core.load()?;
    let assembly = &args.program.assemble(core)?;
    let Some(program) = &assembly.program else {
        return Err(wrong_call("machine code has no lines to name; give the program's source"));
    };
    let image = &assembly.linked.image;
    args.program.check_suits(image, core)?;
    let task = &Task::new(args, core, assembly)?;
    let (draw, watched) = (&Draw::new(args, task)?, watched_cycles(args, task)?);
    let read: Vec<&Path> = args.program.files(Some(assembly)).chain(args.values.files()).collect();
    let output = |path: &Option<PathBuf>, extension| {
        path.as_ref().map(|path| Output::of_type(path, extension, read.iter().copied())).transpose()
    };
    let (plot_file, saved) = (output(&args.plot, "svg")?, output(&args.save, "npy")?);
    let inputs = output(&args.save_inputs, "jsonl")?;
    // The model finds most mistakes, and sooner than a simulator is built.
    let rng = &mut random::generator_for(args.seed, 1);
    draw.runs(true, None, rng)?;
    let shortcut = draw.shortcut(watched.end, rng)?;

    let simulator = &toggles::simulator(core)?;
    let (columns, lanes) = Recorder::start(simulator)
        .map(|recorder| (Columns::new(&recorder.signals, args.registers), recorder.lanes))?;
    let columns = &columns;
    check_room(&watched, columns)?;
    say(title(args, draw));
    let campaign = Campaign {
        args,
        task,
        draw,
        simulator,
        lanes,
        columns,
        watched: watched.clone(),
        shortcut,
    };
    let test = &measure(&campaign, saved, inputs)?;

    let (activity, columns) =
        (&mut Activity::new(assembly, program, watched.clone()), &columns.all);
    task.run(&task.given.jobs, activity)??;
    let found = Inquiry { test, columns, activity, watched: watched.clone() }.evidence();
    let largest = test.largest_of_each(columns.len());
    let report = Report {
        traces: test.traces,
        cycles: task.cycles(),
        watched: [watched.start, watched.end],
        t: tenths(largest.iter().copied().fold(0.0, f64::max)),
        leaking_cycles: largest.iter().filter(|&&t| t > THRESHOLD).count(),
        lines: Lister { sources: &assembly.sources, columns }.findings(&activity.uses, &found),
        units: columns,
    };
    match args.json {
        true => writeln!(stdout(), "{}", serde_json::to_string(&report)?)?,
        false => report.print(&mut stdout())?,
    }
    if let Some(file) = plot_file {
        file.write(plot::svg(&title(args, draw), &report, &largest)?.as_bytes())?;
    }
    if test.traces < RELIABLE_TRACES && !report.passes() {
        say(format!("warning: with under {RELIABLE_TRACES} traces, chance alone may name a line"));
    }
    if test.traces < USUAL_TRACES && report.passes() {
        let usual = HumanCount(USUAL_TRACES.into());
        say(format!("warning: with under {usual} traces, a faint leak may go unseen"));
    }
    Ok(report.passes())
}
