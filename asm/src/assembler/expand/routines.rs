//! Assembles routines: a control word for each `row`.

use super::{Expander, Place};
use crate::assembler::control_word;
use crate::assembler::program::Routine;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::{Arg, Block, Statement};
use crate::spec::core::Control;
use crate::spec::isa::control_field as field;

pub fn declares_constant_time(arg: &Arg) -> bool {
    let name = arg.expr.name().unwrap_or_default();
    arg.key.is_none() && arg.words.is_empty() && name.eq_ignore_ascii_case("constant_time")
}

/// The registers that decide how long a row takes: that of its length, and that of a product's padding.
fn pace(word: u64) -> [u32; 2] {
    let length = match field::REPEAT.get(word) {
        field::REPEAT_D => field::D.get(word),
        field::REPEAT_E => field::E.get(word),
        _ => field::E_NONE,
    };
    let is_product = field::UNIT.get(word) == field::UNIT_ENGINE;
    [length, if is_product { field::E.get(word) } else { field::E_NONE }]
}

/// Whether its time follows only what that of the built-in routine does, all of which is public.
fn keeps_pace(words: &[u64], built_in: &[u64]) -> bool {
    words.iter().all(|&word| {
        pace(word).into_iter().enumerate().all(|(part, source)| {
            source == field::E_NONE || built_in.iter().any(|&known| pace(known)[part] == source)
        })
    })
}

impl Expander<'_> {
    /// A user's routine takes the place of the built-in one of its name.
    pub(super) fn routine(&mut self, block: &Block, place: &Place) -> Result<()> {
        let (name, declared) = match &block.head.args[..] {
            [name] => (name, false),
            [name, option] if declares_constant_time(option) => (name, true),
            _ => return Err(place.error("`.routine` takes a name, and maybe `constant_time`")),
        };
        let name = name.expr.name()?.to_lowercase();
        let words: Vec<u64> = self.rows(block, place)?.into_iter().map(|(word, _)| word).collect();
        if place.trusted {
            self.program.routines.push(Routine { name, words, variable_time: None });
            return Ok(());
        }
        let Some(index) = self.built_in_routines.iter().position(|routine| routine.name == name)
        else {
            let error = place.error(format!("no instruction runs a routine called `{name}`"));
            let known = self.built_in_routines.iter().map(|routine| routine.name.as_str());
            return Err(error.help("`.instruction` adds one of your own").suggest(&name, known));
        };
        let built_in = &self.built_in_routines[index].words;
        let variable_time = (!declared && !keeps_pace(&words, built_in)).then_some(block.head.span);
        if words != *built_in {
            self.require_control_ram(place)?;
        }
        self.program.routines[index] = Routine { name, words, variable_time };
        Ok(())
    }

    pub(super) fn require_control_ram(&self, place: &Place) -> Result<()> {
        match self.core.control {
            Control::Ram => Ok(()),
            Control::Hardwired => Err(place
                .error("this core's routines are hardwired; for your own, use control = \"ram\"")),
        }
    }

    /// A block's control words, each with its line.
    pub(super) fn rows(&mut self, block: &Block, place: &Place) -> Result<Vec<(u64, Span)>> {
        let mut rows = Vec::new();
        self.add_rows(&block.body, place, &mut rows);
        if rows.iter().any(Result::is_err) {
            for error in rows.into_iter().filter_map(Result::err) {
                self.report(error, place)?;
            }
            return Err(block.head.span.consequence());
        }
        let mut rows: Vec<(u64, Span)> = rows.into_iter().flatten().collect();
        let last =
            rows.last_mut().ok_or_else(|| block.head.span.error("a routine needs a `row`"))?;
        last.0 |= field::END.put(1);
        Ok(rows)
    }

    fn add_rows(
        &mut self,
        statements: &[Statement],
        place: &Place,
        rows: &mut Vec<Result<(u64, Span)>>,
    ) {
        self.statements += statements.len();
        for statement in statements {
            match statement {
                _ if statement.head().is_some_and(|head| head.broken) => {
                    rows.push(Err(statement.span().consequence()))
                }
                Statement::Line(line) if line.name == "row" => {
                    rows.push(control_word::parse(line).map(|word| (word, line.span)))
                }
                Statement::Block(block) if block.head.name == ".if" => {
                    match self.chosen_branch(block, place) {
                        Ok(chosen) => self.add_rows(chosen, place, rows),
                        Err(error) => rows.push(Err(error)),
                    }
                }
                _ => rows.push(Err(statement.span().error("a routine holds only `row` and `.if`"))),
            }
        }
    }
}
