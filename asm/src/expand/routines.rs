//! Assembles routines: a control word for each `row`, from its named fields.

use super::{Expander, Place, only_operand};
use crate::config::Control;
use crate::isa::control_field as field;
use crate::program::Routine;
use crate::syntax::diagnostic::Result;
use crate::syntax::{Block, Line, Statement};

fn conflict(word: u64) -> Option<&'static str> {
    let linear_only = [field::B_SIGN, field::M_SIGN, field::M_WHEN, field::CARRY, field::SHIFT];
    let unit = field::UNIT.get(word);
    let has_e = field::E.get(word) != field::E_NONE;
    let uses_e = field::SKIP.get(word) == 1
        || field::A.get(word) == field::A_LITERAL
        || field::REPEAT.get(word) == field::REPEAT_E
        || field::SHIFT.get(word) == field::SHIFT_E;
    let writes = field::WRITE.get(word) == 1 || unit == field::UNIT_ENGINE;
    if [field::B, field::M, field::D, field::E]
        .iter()
        .any(|port| port.get(word) == field::A_LITERAL)
    {
        Some("only port A can stream a literal")
    } else if unit != field::UNIT_LINEAR && linear_only.iter().any(|field| field.get(word) != 0) {
        Some("signs, `m_when`, `carry` and `shift` are for the linear unit")
    } else if unit != field::UNIT_LINEAR && field::A.get(word) == field::A_LITERAL {
        Some("a literal is for the linear unit")
    } else if field::REPEAT.get(word) == field::REPEAT_E && field::SHIFT.get(word) == field::SHIFT_E
    {
        Some("the length of e cannot be both the count and the shift")
    } else if uses_e && !has_e {
        Some("this row uses e, but does not name it")
    } else if writes && field::D.get(word) == field::D_NONE {
        Some("this row writes, but does not name d")
    } else if unit != field::UNIT_ENGINE && field::COUNTED.get(word) == 1 {
        Some("only a product can be `counted`")
    } else if unit == field::UNIT_ENGINE && field::SKIP.get(word) == 0 {
        Some("an engine row needs `skip`, to start at its padding")
    } else {
        None
    }
}

fn control_word(line: &Line) -> Result<u64> {
    let mut word = 0;
    let mut given = Vec::new();
    for arg in &line.args {
        let (span, value) = (arg.expr.span, arg.expr.name()?.to_lowercase());
        let name = arg.key.as_deref().map_or(value.clone(), str::to_lowercase);
        let known = field::ALL.iter().find(|known| known.name == name && name != field::END.name);
        let known = known.ok_or_else(|| span.error(format!("a row has no field `{name}`")))?;
        if given.contains(&name) {
            return Err(span.error(format!("`{name}` is given twice")));
        }
        let choices: Vec<&str> =
            known.values.iter().copied().filter(|value| !value.is_empty()).collect();
        word |= known.put(match (&arg.key, known.code_of(&value)) {
            (None, _) if choices.is_empty() => 1,
            (Some(_), Some(code)) => code,
            _ if choices.is_empty() => return Err(span.error(format!("`{name}` takes no value"))),
            _ => return Err(span.error(format!("`{name}=` takes one of {}", choices.join(", ")))),
        });
        given.push(name);
    }
    conflict(word).map_or(Ok(word), |conflict| Err(line.span.error(conflict)))
}

impl Expander<'_> {
    /// A user's routine takes the place of the built-in one of its name.
    pub(super) fn routine(&mut self, block: &Block, place: &Place) -> Result<()> {
        let name = only_operand(&block.head)?.name()?;
        let mut words = Vec::new();
        self.rows(&block.body, place, &mut words)?;
        *words.last_mut().ok_or_else(|| block.head.span.error("a routine needs a `row`"))? |=
            field::END.put(1);
        let routines = &mut self.program.routines;
        match routines.iter_mut().find(|routine| routine.name == name) {
            Some(routine) if routine.words != words && self.core.control == Control::Hardwired => {
                return Err(place.error(
                    "this core's routines are hardwired; to replace one, use control = \"ram\"",
                ));
            }
            Some(routine) => routine.words = words,
            None if place.trusted => routines.push(Routine { name: name.into(), words }),
            None => {
                return Err(place.error(format!("no instruction runs a routine called `{name}`")));
            }
        }
        Ok(())
    }

    fn rows(&self, statements: &[Statement], place: &Place, words: &mut Vec<u64>) -> Result<()> {
        for statement in statements {
            let span = match statement {
                Statement::Line(line) if line.name == "row" => {
                    words.push(control_word(line)?);
                    continue;
                }
                Statement::Block(block) if block.head.name == ".if" => {
                    self.rows(self.chosen_branch(block, place)?, place, words)?;
                    continue;
                }
                Statement::Line(line) => line.span,
                Statement::Block(block) => block.head.span,
                Statement::Label(_, span) => *span,
            };
            return Err(span.error("a routine holds only `row` and `.if`"));
        }
        Ok(())
    }
}
