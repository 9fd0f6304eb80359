//! Plants wrong optimisations in right programs, and sees the audit refuse each.

use super::optimiser::{KNOWN, on};
use super::*;
use crate::assembler::analysis::graph::Graph;
use crate::assembler::analysis::secrets;
use crate::assembler::link::{audit, link};
use crate::assembler::program::{Action, Item, Passing, Program};
use crate::spec::row::{Row, Wait};

const OUTGROWS: &str = "may outgrow the bound";
const NEGATIVE: &str = "may be negative";
const READS_EARLY: &str = "may read a residue before";
const OVERWRITES: &str = "may overwrite digits";

/// The line of `body` at which the linker refuses a program that the optimiser has got wrong, and why.
fn refusal(core: &str, body: &str, plant: impl FnOnce(&mut Program)) -> (usize, String) {
    let Assembly { program, sources, .. } = on(core, body);
    let mut program = program.unwrap();
    plant(&mut program);
    let (graph, core) = (Graph::of(&program).unwrap(), Core::load(core, &[]).unwrap());
    let linked = link(&graph, &secrets::check(&graph).readers, &core, &sources);
    let rejection: Rejection = linked.err().expect(body).downcast().unwrap();
    assert!(rejection.to_string().contains("try `--no-optimise`"));
    let problem = &rejection.problems()[0];
    (problem.line - RESIDUES.lines().count() - KNOWN.lines().count(), problem.message.clone())
}

#[track_caller]
fn assert_refused(found: (usize, String), line: usize, doubt: &str) {
    assert!(found.0 == line && found.1.contains(doubt), "{found:?}");
}

/// Makes the last word that runs one routine run another.
fn replacing(old: &str, new: &str) -> impl FnOnce(&mut Program) {
    move |program| {
        let [old, new] = [old, new].map(|name| Action::Routine(program.routine_named(name)));
        let actions = program.items.iter_mut().filter_map(|item| match item {
            Item::Instruction(it) if it.step.is_some() && it.action == old => Some(&mut it.action),
            _ => None,
        });
        *actions.last().unwrap() = new;
    }
}

/// Changes what the last queued step passes.
fn passing(change: impl FnOnce(&mut Passing)) -> impl FnOnce(&mut Program) {
    |program| {
        let passings = program.items.iter_mut().filter_map(|item| match item {
            Item::Step(step, _) => step.passing.as_mut(),
            _ => None,
        });
        change(passings.last().unwrap());
    }
}

#[test]
fn a_difference_cannot_count_on_the_size_that_a_residue_had_before_inv() {
    for way in ["inv s, p, p\n\n", "mov t[0], q\ninv s, t[1], q\nmov p, t[1]"] {
        let body = format!("{way}\nsub r, q, p");
        let plant = replacing("residue_difference", "near_difference");
        assert_refused(refusal("orup", &body, plant), 4, NEGATIVE);
    }
}

#[test]
fn a_margin_that_is_too_small_is_refused() {
    let plant = replacing("far_difference", "near_difference");
    assert_refused(refusal("orup", "sub q, p, q\nsub q, p, q", plant), 2, NEGATIVE);
}

#[test]
fn a_sum_that_grows_on_any_path_cannot_lose_its_second_row() {
    let large = "len s, n\nmov r, q\nhalf r, r\n.for i in 0..3\nsub r, q, r\n.end\n";
    for way in [
        "swap p, r, s",
        "sel p, s, q, r",
        ".when s\nmov p, r\n.end",
        "mov t[s], r\nmov t[1], q\nmov p, t[1]",
        ".residue long[130], mod=f\nmov long[s], r\nmov long[1], q\nmov p, long[1]",
    ] {
        let body = format!("{large}{way}\nadd q, p, p");
        let found = refusal("orup", &body, replacing("residue_sum", "lazy_sum"));
        assert_refused(found, body.lines().count(), OUTGROWS);
    }
    for (body, line) in [
        (".for i in 0..3\nadd p, p, q\n.end", 2),
        (&format!("{large}call twice\nmov p, r\ncall twice\n.proc twice\nadd q, p, p\n.end"), 11),
        ("add z, x, y", 1),
    ] {
        assert_refused(refusal("orup", body, replacing("residue_sum", "lazy_sum")), line, OUTGROWS);
    }
}

#[test]
fn a_queued_row_cannot_pass_one_product_too_many() {
    for (body, doubt) in [
        ("mul p, p, p\nmul r, p, q", READS_EARLY),
        ("mul p, p, p\nnext: mul q, q, q\nlast: add r, p, p", READS_EARLY),
        ("mul r, p, p\nadd p, q, q", OVERWRITES),
        ("mul r, p, p\nadd r, q, q", OVERWRITES),
        ("len s, k\nmul r, q, q\nswap p, r, s\nadd q, p, p", READS_EARLY),
        ("len s, k\nmul t[s], q, q\nadd r, t[0], p", READS_EARLY),
        ("len s, n\n.when s\nmul p, q, q\n.end\nadd r, p, p", READS_EARLY),
    ] {
        let found = refusal("fast", body, passing(|passing| passing.products += 1));
        assert_refused(found, body.lines().count(), doubt);
    }
    let next_turn = ".for i in 0..3\nmul p, p, q\n.end";
    let found =
        refusal("fast", &format!("mul r, q, q\n{next_turn}"), passing(|it| it.products = 1));
    assert_refused(found, 3, READS_EARLY);
}

#[test]
fn a_queued_product_cannot_pass_the_sum_that_it_reads() {
    let found = refusal("fast", "add r, p, p\nmul r, r, r", passing(|passing| passing.sum = true));
    assert_refused(found, 2, READS_EARLY);
}

#[test]
fn a_sum_cannot_have_the_memory_of_a_residue_that_a_product_still_reads() {
    let body = ".residue u, mod=f\nmul r, p, p\nadd u, q, q\nadd r, r, u";
    assert_refused(refusal("fast", body, |program| program.kept_apart.clear()), 3, OVERWRITES);
}

/// The same for a change to each row of the finished image.
fn refusal_of_rows(core: &str, body: &str, change: impl Fn(&mut Row)) -> String {
    let Assembly { program, mut linked, .. } = on(core, body);
    for word in &mut linked.image.control[isa::DIRECTORY_WORDS..] {
        let mut row = Row::decode(*word);
        change(&mut row);
        *word = row.encode();
    }
    audit(&program.unwrap(), &linked, &Core::load(core, &[]).unwrap()).unwrap_err().message
}

#[test]
fn the_rows_themselves_are_audited_and_not_their_names() {
    let ends_routine = |row: &mut Row| row.end = true;
    for body in ["add z, x, y", "sub z, x, y"] {
        assert!(refusal_of_rows("orup", body, ends_routine).contains(NEGATIVE), "{body}");
    }
    let overlaps = |row: &mut Row| {
        if row.is_product() {
            row.waits.products = Wait::Older;
        }
    };
    assert!(refusal_of_rows("orup", "mul x, x, x\nmul y, x, y", overlaps).contains(READS_EARLY));
}
