//! Entries of tables. A residue is reached through a pointer. A small or an integer is loaded into a
//! register before its instruction, and stored after it.

use super::Expander;
use super::environment::Environment;
use super::parameter::Mode;
use super::value::Value;
use crate::assembler::program::{Guard, Holds, Kind, Operand, RegisterId, Role, Step};
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::isa::op;
use num_traits::ToPrimitive;
use std::rc::Rc;

pub const LONGEST_TABLE: u32 = 4096;

/// The most residues that get a machine register each.
const LONGEST_IN_REGISTERS: u32 = 128;

impl Expander<'_> {
    pub(super) fn residue_table_kind(&self, modulus: RegisterId, entries: u32) -> Kind {
        match self.economy.tables_as_arrays || entries > LONGEST_IN_REGISTERS {
            true => Kind::Array { holds: Holds::Residues { modulus }, entries },
            false => Kind::Table { modulus, entries },
        }
    }

    /// `table[index]`. An error follows the table's name.
    pub(super) fn entry(&self, table: &Value, index: &Value) -> std::result::Result<Value, String> {
        match (table, index) {
            (&Value::Register(id), _) if self.registers[id].is_table() => {
                Ok(Value::Element(id, Rc::new(index.clone())))
            }
            (&Value::Constants(table), Value::Number(at)) => {
                let values = &self.constant_tables[table].values;
                let found = at.to_usize().and_then(|at| values.get(at));
                found
                    .cloned()
                    .map(Value::Number)
                    .ok_or(format!("has {} entries, so index {at} is past its end", values.len()))
            }
            (&Value::Constants(table), _) => {
                Ok(Value::ConstantEntry(table, Rc::new(index.clone())))
            }
            (Value::Record(fields), _) => {
                let entry =
                    |(name, table): &(String, Value)| Ok((name.clone(), self.entry(table, index)?));
                fields.iter().map(entry).collect::<std::result::Result<_, _>>().map(Value::Record)
            }
            _ => Err("is not a table".into()),
        }
    }

    /// An operand with all that its formula or index looks up loaded. It may itself remain an entry.
    pub(super) fn with_parts_loaded(&mut self, value: &Value, env: &Environment) -> Result<Value> {
        Ok(match value {
            Value::Element(table, index) => {
                Value::Element(*table, Rc::new(self.loaded(index, env)?))
            }
            Value::ConstantEntry(table, index) => {
                Value::Element(self.constant_array(*table, env)?, Rc::new(self.loaded(index, env)?))
            }
            Value::Formula(operator, operands) => {
                let operands: Result<_> =
                    operands.iter().map(|operand| self.loaded(operand, env)).collect();
                Value::Formula(operator.clone(), operands?)
            }
            other => other.clone(),
        })
    }

    /// The same, with no small or integer left in a table.
    pub(super) fn loaded(&mut self, value: &Value, env: &Environment) -> Result<Value> {
        let value = self.with_parts_loaded(value, env)?;
        let Some(register) = self.stand_in(&value, env) else { return Ok(value) };
        self.move_entry(&value, register, false, env)?;
        Ok(Value::Register(register))
    }

    /// A new register to take the place of a small or an integer in a table.
    pub(super) fn stand_in(&mut self, value: &Value, env: &Environment) -> Option<RegisterId> {
        let Value::Element(table, _) = value else { return None };
        let table = &self.registers[*table];
        let kind = match table.kind {
            Kind::Array { holds: Holds::Smalls, .. } => Kind::Small,
            Kind::Array { holds: Holds::Integers, .. } => Kind::Integer,
            _ => return None,
        };
        let (name, bits) = (format!("an entry of {}", table.name), table.bits);
        let stand_in = self.registers.add(&name, env.site.span, kind, Role::Variable, bits);
        self.registers.copy_string_kind(value, stand_in);
        Some(stand_in)
    }

    /// Loads an entry into its stand-in, or `stores` that in the entry.
    pub(super) fn move_entry(
        &mut self,
        entry: &Value,
        register: RegisterId,
        stores: bool,
        env: &Environment,
    ) -> Result<()> {
        let &Value::Element(table, ref index) = entry else {
            unreachable!("only an entry has a stand-in")
        };
        let (from, to) = if stores { (register, table) } else { (table, register) };
        self.registers.refuse_read_only(to, env)?;
        let mut step = Step {
            reads: vec![from],
            writes: vec![to],
            measures: index.measured(),
            index: index.as_term(),
            ..Step::default()
        };
        self.small_reads(index, env, &mut step.reads)?;
        step.doomed = self.certain_error(&step, std::slice::from_ref(entry));
        self.emitter.step(step, env);

        let (in_use, env) =
            (self.emitter.temporaries_in_use(), &Environment { trusted: true, ..env.clone() });
        let pointer = Value::Register(self.array_pointer(table, index, env)?);
        let name = match (self.registers[register].kind == Kind::Small, stores) {
            (true, false) => "load_small",
            (true, true) => "store_small",
            (false, false) => "load_integer",
            (false, true) => "store_integer",
        };
        self.use_built_in(
            name,
            vec![Value::Register(register), pointer, Value::Register(table)],
            env,
        )?;
        self.emitter.release_temporaries(in_use);
        Ok(())
    }

    /// An index that lies within its table, even if the run is to end with `bad-index`.
    fn bounded_index(
        &mut self,
        table: RegisterId,
        index: &Value,
        env: &Environment,
    ) -> Result<Value> {
        let (index, entries) = (self.settled(index, env)?, self.registers[table].entries());
        match index.as_u32() {
            Some(at) if at >= entries => {
                Err(env.error(format!("index {at} is past the end of a table of {entries}")))
            }
            Some(_) => Ok(index),
            None => {
                let bounded = Value::Register(self.temporary(env));
                self.use_built_in(
                    "bound_index",
                    vec![bounded.clone(), index, Value::number(entries)],
                    env,
                )?;
                Ok(bounded)
            }
        }
    }

    fn array_pointer(
        &mut self,
        array: RegisterId,
        index: &Value,
        env: &Environment,
    ) -> Result<RegisterId> {
        let (pointer, in_use) = (self.temporary(env), self.emitter.temporaries_in_use());
        let index = self.bounded_index(array, index, env)?;
        self.use_built_in(
            "point_into",
            vec![Value::Register(pointer), Value::Register(array), index],
            env,
        )?;
        self.emitter.release_temporaries(in_use);
        Ok(pointer)
    }

    /// Raises `unset-entry` if the entry at `pointer` has not been written.
    fn check_written(
        &mut self,
        pointer: RegisterId,
        is_written: Value,
        (modulus, mode): (RegisterId, Mode),
        env: &Environment,
    ) -> Result<()> {
        if mode == Mode::Public {
            return self.use_built_in("insist_written", vec![is_written], env);
        }
        let operands = vec![Value::Register(pointer), is_written.clone(), Value::Register(modulus)];
        self.guarded(Guard::AtOnceIfPublic, |this| {
            this.use_built_in("require_written", vec![is_written], env)
        })?;
        self.guarded(Guard::OnlyIfMixed, |this| {
            this.use_built_in("avoid_unset_entry", operands, env)
        })
    }

    fn table_pointer(
        &mut self,
        table: RegisterId,
        index: &Value,
        written: bool,
        env: &Environment,
    ) -> Result<RegisterId> {
        let (pointer, in_use) = (self.temporary(env), self.emitter.temporaries_in_use());
        let index = self.bounded_index(table, index, env)?;
        let index = self.in_register(&index, env)?;
        self.emitter.scalar(op::INDEX, Operand::None, index, Operand::NumberOf(table), env);
        self.use_built_in(
            if written { "write_entry" } else { "read_entry" },
            vec![Value::Register(pointer)],
            env,
        )?;
        self.emitter.release_temporaries(in_use);
        Ok(pointer)
    }

    /// A register that points at one residue of a table.
    pub(super) fn element(
        &mut self,
        table: RegisterId,
        index: &Value,
        mode: Mode,
        env: &Environment,
    ) -> Result<Value> {
        let (register, written) = (&self.registers[table], mode.writes());
        let (modulus, is_constant) =
            (register.modulus().expect("others have stand-ins"), register.is_constant());
        let is_array = matches!(register.kind, Kind::Array { .. });
        let pointer = if is_array {
            self.array_pointer(table, index, env)?
        } else {
            self.table_pointer(table, index, written, env)?
        };
        let in_use = self.emitter.temporaries_in_use();
        let entry = vec![Value::Register(pointer), Value::Register(table)];
        match (is_array, written) {
            _ if is_constant => {}
            (false, true) => {}
            (false, false) => self.check_written(
                pointer,
                Value::formula("$length", [Value::Register(pointer)]),
                (modulus, mode),
                env,
            )?,
            (true, true) => self.use_built_in("mark_written", entry, env)?,
            (true, false) => {
                let mark = Value::Register(self.temporary(env));
                self.use_built_in("read_mark", [vec![mark.clone()], entry].concat(), env)?;
                self.check_written(pointer, mark, (modulus, mode), env)?;
            }
        }
        self.emitter.release_temporaries(in_use);
        Ok(Value::Pointer { register: pointer, modulus })
    }
}
