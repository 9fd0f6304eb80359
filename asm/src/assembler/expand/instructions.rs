//! Matches an instruction's operands against the kinds that it declares, and expands its body.

use super::formula::LARGEST_SMALL;
use super::own::Own;
use super::value::Value;
use super::{Expander, Place};
use crate::assembler::program::{Flow, Kind, Operand, RegisterId, Role, Step};
use crate::assembler::syntax::Block;
use crate::assembler::syntax::diagnostic::{Diagnostic, Result};
use crate::spec::isa::op;
use num_traits::Signed;
use std::rc::Rc;

/// An operand as a heading declares it, such as `out residue d`.
pub struct Parameter {
    pub name: String,
    pub kind: String,
    /// `out` is written; `inout` is read too; `renamed` may also trade places with its fellow; `public`
    /// decides the time; `bound` is a modulus's value; `inline` is a formula left for the body.
    pub mode: String,
}

/// One meaning of an instruction's name.
pub struct Overload {
    pub parameters: Vec<Parameter>,
    pub block: Rc<Block>,
    /// For a user's instruction, whose block holds rows.
    pub own: Option<Own>,
}

impl Parameter {
    fn writes(&self) -> bool {
        ["out", "inout", "renamed"].contains(&self.mode.as_str())
    }
}

impl Expander<'_> {
    pub(super) fn define_instruction(&mut self, block: &Rc<Block>) -> Result<()> {
        let mut parameters = Vec::new();
        for (position, arg) in block.head.args.iter().enumerate() {
            let (kind, modes) =
                arg.words[usize::from(position == 0)..].split_last().expect("a built-in heading");
            parameters.push(Parameter {
                name: arg.expr.name()?.into(),
                kind: kind.clone(),
                mode: modes.concat(),
            });
        }
        let overloads = self.instructions.entry(block.head.args[0].words[0].clone()).or_default();
        overloads.push(Rc::new(Overload { parameters, block: block.clone(), own: None }));
        Ok(())
    }

    pub(super) fn use_built_in(
        &mut self,
        name: &str,
        values: Vec<Value>,
        place: &Place,
    ) -> Result<()> {
        let definition =
            self.scopes.find_macro(self.machine_scope, name).expect("a built-in macro");
        let in_use = self.temporaries.in_use;
        self.use_macro(&definition, values, &Place { trusted: true, ..place.clone() })?;
        self.temporaries.in_use = in_use;
        Ok(())
    }

    pub(super) fn accepts(&self, parameter: &Parameter, value: &Value) -> bool {
        match (if parameter.kind == "place" { "small" } else { &parameter.kind }, value) {
            (kind, Value::Register(id)) => matches!(
                (kind, &self.program.registers[*id].kind),
                ("small", Kind::Small)
                    | ("integer", Kind::Integer)
                    | ("residue", Kind::Residue { .. })
                    | ("modulus", Kind::Modulus)
            ),
            ("small", Value::Window(_)) | ("text", Value::Text(_)) => true,
            ("residue", Value::Element(..)) => parameter.mode != "renamed",
            _ if parameter.writes() => false,
            ("small", Value::Formula(..)) => true,
            ("small" | "constant", Value::Number(_)) => {
                value.as_u32().is_some_and(|n| n <= LARGEST_SMALL)
            }
            ("integer", Value::Number(number)) => !number.is_negative(),
            _ => false,
        }
    }

    fn choose(&self, name: &str, values: &[Value], place: &Place) -> Result<Rc<Overload>> {
        let overloads = &self.instructions[name];
        let fits = |overload: &&Rc<Overload>| {
            overload.parameters.len() == values.len()
                && overload
                    .parameters
                    .iter()
                    .zip(values)
                    .all(|(parameter, value)| self.accepts(parameter, value))
        };
        overloads.iter().find(fits).cloned().ok_or_else(|| {
            let kinds = |overload: &Rc<Overload>| {
                let kinds: Vec<&str> =
                    overload.parameters.iter().map(|p| p.kind.as_str()).collect();
                format!("({})", kinds.join(", "))
            };
            let takes: Vec<String> = overloads.iter().map(kinds).collect();
            let given: Vec<String> = values.iter().map(|value| self.describe(value)).collect();
            let given = if given.is_empty() { "nothing".into() } else { given.join(", ") };
            let message = format!("`{name}` takes {}, but is given {given}", takes.join(" or "));
            Diagnostic { help: self.kind_help(name, values), ..place.error(message) }
        })
    }

    pub(super) fn instruction(
        &mut self,
        name: &str,
        values: Vec<Value>,
        place: &Place,
    ) -> Result<()> {
        if self.control_flow(name, &values, place)? {
            return Ok(());
        }
        let overload = self.choose(name, &values, place)?;
        let mut operands = Vec::new();
        for (parameter, value) in overload.parameters.iter().zip(values) {
            operands.push(match value {
                Value::Number(number) if parameter.kind == "integer" => {
                    Value::Register(self.constant_register(number.into_parts().1, place)?)
                }
                other => other,
            });
        }
        if !place.trusted {
            let mut step = self.declared_step(&overload, &operands, place)?;
            if name == "fail" {
                step.flow = Flow::Stop;
            }
            self.step(step, place);
        }

        let in_use = self.temporaries.in_use;
        let body = self.inner(&Place { scope: self.machine_scope, trusted: true, ..place.clone() });
        let in_place = operands.iter().skip(1).any(|source| source.shares_register(&operands[0]));
        let rebound = operands.first().filter(|_| name == "setmod").cloned();
        // Last first, so that an entry is checked as a source before it is marked as the destination.
        for (parameter, value) in overload.parameters.iter().zip(operands).rev() {
            let value = match value {
                Value::Element(table, index) => {
                    self.element(table, &index, parameter.writes(), &body)?
                }
                formula if parameter.mode == "inline" => formula,
                other => self.settled(&other, place)?,
            };
            self.scopes.define(body.scope, &parameter.name, value, place.site.span)?;
        }
        match &overload.own {
            Some(own) => self.run_own(own, &overload.parameters, in_place, &body)?,
            None => self.statements(&overload.block.body, &body)?,
        }
        if let Some(Value::Register(modulus)) = rebound {
            self.bound_moduli.insert(modulus);
            self.work.set(self.work.get() + self.program.registers.len() as u64 / 16);
            for residue in self.program.residues_of(modulus).collect::<Vec<_>>() {
                self.void_table(residue, &body)?;
            }
        }
        self.temporaries.in_use = in_use;
        Ok(())
    }

    fn declared_step(
        &mut self,
        overload: &Overload,
        operands: &[Value],
        place: &Place,
    ) -> Result<Step> {
        let mut step = Step::default();
        let mut modulus: Option<RegisterId> = None;
        for (parameter, value) in overload.parameters.iter().zip(operands) {
            let mut reads = Vec::new();
            match value {
                Value::Element(_, index) => self.small_reads(index, place, &mut reads)?,
                Value::Formula(..) => self.small_reads(value, place, &mut reads)?,
                _ => {}
            }
            if let &(Value::Register(id) | Value::Element(id, _)) = value {
                let register = &self.program.registers[id];
                if parameter.mode != "out" {
                    reads.push(id);
                }
                if parameter.writes() {
                    if !matches!(register.role, Role::Variable | Role::Output { .. }) {
                        return Err(place.error(format!(
                            "`{}` is read-only; copy it with `mov`",
                            register.name
                        )));
                    }
                    step.writes.push(id);
                }
                match (modulus, register.modulus()) {
                    (Some(first), Some(second)) if first != second => {
                        let [first, second] =
                            [first, second].map(|id| &self.program.registers[id].name);
                        return Err(place.error(format!(
                            "this mixes residues of two moduli, `{first}` and `{second}`"
                        )));
                    }
                    (_, second) => modulus = modulus.or(second),
                }
                match parameter.mode.as_str() {
                    "renamed" => step.renames.push(id),
                    "bound" => step.binds = Some(id),
                    _ => {}
                }
            }
            if parameter.mode == "public" {
                step.timed.extend(&reads);
            }
            step.reads.extend(reads);
        }
        step.reads.splice(0..0, modulus);
        Ok(step)
    }

    /// Marks every entry as unwritten, if the register is a table.
    pub(super) fn void_table(&mut self, table: RegisterId, place: &Place) -> Result<()> {
        let Kind::Table { entries, .. } = self.program.registers[table].kind else { return Ok(()) };
        self.use_built_in("void_table", vec![Value::Register(table), Value::number(entries)], place)
    }

    /// A register that points at one entry of a table.
    fn element(
        &mut self,
        table: RegisterId,
        index: &Value,
        written: bool,
        place: &Place,
    ) -> Result<Value> {
        let Kind::Table { entries, modulus } = self.program.registers[table].kind else {
            unreachable!("only a table has elements");
        };
        let pointer = self.temporary(place);
        let in_use = self.temporaries.in_use;
        let mut index = self.settled(index, place)?;
        match index.as_u32() {
            Some(index) if index >= entries => {
                return Err(
                    place.error(format!("index {index} is past the end of a table of {entries}"))
                );
            }
            Some(_) => {}
            None => {
                let bounded = Value::Register(self.temporary(place));
                self.use_built_in(
                    "bound_index",
                    vec![bounded.clone(), index, Value::number(entries)],
                    place,
                )?;
                index = bounded;
            }
        }
        let index = self.in_register(&index, place)?;
        self.scalar(op::INDEX, Operand::None, index, Operand::NumberOf(table), place);
        let access = if written { "write_entry" } else { "read_entry" };
        self.use_built_in(access, vec![Value::Register(pointer)], place)?;
        self.temporaries.in_use = in_use;
        Ok(Value::Pointer { register: pointer, modulus })
    }
}
