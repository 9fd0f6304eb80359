//! Assembles routines: a control word for each `row`.

use super::Expander;
use super::environment::Environment;
use super::options::is_word;
use super::row_rules::HASH_IS_BUILT_IN;
use crate::assembler::control_word;
use crate::assembler::footprint::{Footprint, Pace};
use crate::assembler::program::Routine;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::{Block, Statement};
use crate::spec::core::Control;
use crate::spec::isa::{control_field as field, is_hash_row};

impl Expander<'_> {
    pub(super) fn define_routine(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let (name, options) = block.head.args.split_first().expect("a built-in heading");
        let base = options.iter().find(|option| option.key.as_deref() == Some("variant_of"));
        let variant_of =
            base.and_then(|base| self.instruction_set.built_in_routine(base.expr.name().ok()?));
        let routine = Routine {
            name: name.expr.name()?.into(),
            words: self.rows(block, env)?.into_iter().map(|(word, _)| word).collect(),
            heading: None,
            undeclared: false,
            footprint: Footprint::default(),
            overlaps: options.iter().any(|option| is_word(option, "overlaps")),
            queues: options.iter().any(|option| is_word(option, "queues")),
        };
        self.instruction_set.add_built_in_routine(routine, variant_of);
        Ok(())
    }

    /// A user's routine takes the place of the built-in one of its name, and of that one's variants.
    pub(super) fn replace_routine(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let (name, declared) = match &block.head.args[..] {
            [name] => (name, false),
            [name, option] if is_word(option, "constant_time") => (name, true),
            _ => return Err(env.error("`.routine` takes a name, and maybe `constant_time`")),
        };
        let name = name.expr.name()?.to_lowercase();
        let words: Vec<u64> = self.rows(block, env)?.into_iter().map(|(word, _)| word).collect();
        let Some(index) = self.instruction_set.built_in_routine(&name) else {
            let error = env.error(format!("no instruction runs a routine called `{name}`"));
            let known = self.instruction_set.built_in_routine_names();
            return Err(error
                .help("`.routine` replaces a built-in routine; `.instruction` adds one of your own")
                .suggest(&name, known));
        };
        let built_in = self.instruction_set.built_in_words(index);
        let footprint = Footprint::of_replacement(&words, built_in, self.core);
        let undeclared = !declared && footprint.pace != Pace::Lengths;
        if words == built_in && !self.instruction_set.is_replaced(index) {
            return Ok(());
        }
        if words.iter().chain(built_in).copied().any(is_hash_row) {
            return Err(env.error(HASH_IS_BUILT_IN));
        }
        self.require_control_ram(env)?;
        let heading = Some(block.head.span);
        self.instruction_set.replace_routine(index, |routine| Routine {
            words: words.clone(),
            heading,
            undeclared,
            footprint,
            ..routine.clone()
        });
        Ok(())
    }

    pub(super) fn require_control_ram(&self, env: &Environment) -> Result<()> {
        match self.core.control {
            Control::Ram | Control::Plain => Ok(()),
            Control::Hardwired => Err(env
                .error("this core's routines are hardwired; for your own, use control = \"ram\"")),
        }
    }

    /// A block's control words, each with its line.
    pub(super) fn rows(&mut self, block: &Block, env: &Environment) -> Result<Vec<(u64, Span)>> {
        let mut rows = Vec::new();
        self.add_rows(&block.body, env, &mut rows);
        if rows.iter().any(Result::is_err) {
            for error in rows.into_iter().filter_map(Result::err) {
                self.report(error, env)?;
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
        env: &Environment,
        rows: &mut Vec<Result<(u64, Span)>>,
    ) {
        self.budget.spend_statements(statements.len());
        for statement in statements {
            match statement {
                _ if statement.head().is_some_and(|head| head.broken) => {
                    rows.push(Err(statement.span().consequence()))
                }
                Statement::Line(line) if line.name == "row" => {
                    let word =
                        control_word::parse(line).and_then(
                            |word| match control_word::is_for_queue(word) {
                                true => Err(line
                                    .span
                                    .error("only the assembler puts rows in the queue")),
                                false => Ok(word),
                            },
                        );
                    rows.push(word.map(|word| (word, line.span)))
                }
                Statement::Block(block) if block.head.name == ".if" => {
                    match self.chosen_branch(block, env) {
                        Ok(chosen) => self.add_rows(chosen, env, rows),
                        Err(error) => rows.push(Err(error)),
                    }
                }
                _ => rows.push(Err(statement.span().error("a routine holds only `row` and `.if`"))),
            }
        }
    }
}
