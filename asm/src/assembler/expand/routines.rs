//! Assembles routines: a control word for each `row`.

use super::Expander;
use super::environment::Environment;
use super::options::is_word;
use super::row_rules::refuse_reserved_unit;
use crate::assembler::control_word;
use crate::assembler::footprint::{Footprint, Pace};
use crate::assembler::program::Routine;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::{Block, Line, Statement};
use crate::spec::core::Control;
use crate::spec::row::Row;

fn parse_row(line: &Line) -> Result<(Row, Span)> {
    let row = Row::decode(control_word::parse(line)?);
    if row.waits.is_for_queue() {
        return Err(line.span.error("only the assembler puts rows in the queue"));
    }
    Ok((row, line.span))
}

impl Expander<'_> {
    pub(super) fn define_routine(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let (name, options) = block.head.args.split_first().expect("a built-in heading");
        let base = options.iter().find(|option| option.key.as_deref() == Some("variant_of"));
        let variant_of =
            base.and_then(|base| self.instruction_set.built_in_routine(base.expr.name().ok()?));
        let rows: Vec<Row> = self.rows(block, env)?.into_iter().map(|(row, _)| row).collect();
        let routine = Routine {
            name: name.expr.name()?.into(),
            footprint: Footprint::of_built_in(&rows, self.core),
            rows,
            heading: None,
            undeclared: false,
            overlaps: options.iter().any(|option| is_word(option, "overlaps")),
            queues: options.iter().any(|option| is_word(option, "queues")),
            opens_group: options.iter().any(|option| is_word(option, "opens_group")),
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
        let rows: Vec<Row> = self.rows(block, env)?.into_iter().map(|(row, _)| row).collect();
        let Some(index) = self.instruction_set.built_in_routine(&name) else {
            let error = env.error(format!("no instruction runs a routine called `{name}`"));
            let known = self.instruction_set.built_in_routine_names();
            return Err(error
                .help("`.routine` replaces a built-in routine; `.instruction` adds one of your own")
                .suggest(&name, known));
        };
        let built_in = self.instruction_set.built_in_rows(index);
        let footprint = Footprint::of_replacement(&rows, built_in, self.core);
        let undeclared = !declared && footprint.pace != Pace::Lengths;
        if rows == built_in && !self.instruction_set.is_replaced(index) {
            return Ok(());
        }
        let reserved = rows.iter().chain(built_in).try_for_each(refuse_reserved_unit);
        reserved.map_err(|fault| env.error(fault))?;
        self.require_control_ram(env)?;
        let heading = Some(block.head.span);
        self.instruction_set.replace_routine(index, |routine| Routine {
            rows: rows.clone(),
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

    /// A block's rows, each with its line.
    pub(super) fn rows(&mut self, block: &Block, env: &Environment) -> Result<Vec<(Row, Span)>> {
        let mut rows = Vec::new();
        self.add_rows(&block.body, env, &mut rows);
        if rows.iter().any(Result::is_err) {
            for error in rows.into_iter().filter_map(Result::err) {
                self.report(error, env)?;
            }
            return Err(block.head.span.consequence());
        }
        let mut rows: Vec<(Row, Span)> = rows.into_iter().flatten().collect();
        let last =
            rows.last_mut().ok_or_else(|| block.head.span.error("a routine needs a `row`"))?;
        last.0.end = true;
        Ok(rows)
    }

    fn add_rows(
        &mut self,
        statements: &[Statement],
        env: &Environment,
        rows: &mut Vec<Result<(Row, Span)>>,
    ) {
        self.budget.spend_statements(statements.len());
        for statement in statements {
            match statement {
                _ if statement.head().is_some_and(|head| head.broken) => {
                    rows.push(Err(statement.span().consequence()))
                }
                Statement::Line(line) if line.name == "row" => rows.push(parse_row(line)),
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
