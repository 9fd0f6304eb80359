//! Tries the cores, on every processor.

use super::front::Found;
use super::held::Held;
use super::kinds;
use super::memories::Sizer;
use super::room::Room;
use super::task::Task;
use crate::spec::core::Core;
use crate::toolchain::family::Area;
use anyhow::{Result, anyhow};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

/// As the main thread has, which the assembler's limit on nesting is set for.
const STACK_BYTES: usize = 8 << 20;

fn progress(step: &'static str, count: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len} {eta}");
    ProgressBar::new(count as u64)
        .with_style(style.expect("a sound template"))
        .with_message(step)
        .with_finish(ProgressFinish::AndClear)
}

/// Every core that fits the room and runs the case. It fails if there is none.
pub fn run(task: &Task, held: &Held, room: &Room) -> Result<Vec<Found>> {
    let kinds = kinds::all(&task.base, held, room)?;
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let sizer = Sizer { task, held, room };
    let found = threads.install(|| try_all(&size_all(&kinds, &sizer), task, room));
    if found.is_empty() { Err(why_none_fits(&kinds, &sizer)) } else { Ok(found) }
}

/// What a small core would take, or else why the program refuses the cores.
fn why_none_fits(kinds: &[Core], sizer: &Sizer) -> anyhow::Error {
    let Sizer { task, room, .. } = sizer;
    let mut kinds = kinds.to_vec();
    kinds.sort_by_key(|kind| (room.area_of(kind).multipliers, room.area_of(kind).luts));
    let Some(core) = kinds.iter().find_map(|kind| sizer.tight(kind)) else {
        let refusal = task.assemble(&kinds[0]).err();
        return refusal.unwrap_or_else(|| anyhow!("no core with these keys runs this case"));
    };
    let Area { luts, multipliers, block_rams } = room.area_of(&core);
    anyhow!(
        "no core that runs this case fits {room}; the smallest engine takes {multipliers} \
         multipliers, {block_rams} block RAMs and about {} {}s",
        HumanCount(luts.into()),
        room.family.lut_name
    )
}

/// The members of a kind share the memories of the one with the most stages.
fn size_all(kinds: &[Core], sizer: &Sizer) -> Vec<Core> {
    let bar = progress("Sizing the memories", kinds.len());
    let members = |kind: &Core| kinds::members(kind, sizer.held, sizer.room);
    let sized = |kind: &Core| {
        let Core { memory_digits, modulus_digits, program_words, .. } =
            sizer.fit(members(kind).last()?)?;
        Some(members(&Core { memory_digits, modulus_digits, program_words, ..kind.clone() }))
    };
    kinds.par_iter().map(sized).inspect(|_| bar.inc(1)).flatten().flatten().collect()
}

fn try_all(cores: &[Core], task: &Task, room: &Room) -> Vec<Found> {
    let bar = progress("Trying the cores", cores.len());
    let tried = |core: &Core| {
        let trial = room.holds_memories(core).then(|| task.trial(core))??;
        Some(Found { core: core.clone(), cycles: trial.cycles, area: room.area_of(core) })
    };
    cores.par_iter().map(tried).inspect(|_| bar.inc(1)).flatten().collect()
}
