//! Constants that the image holds: integers, residues, and the tables that `.table` and `.append` make.

use super::Expander;
use super::environment::Environment;
use super::options::Options;
use super::tables::LONGEST_TABLE;
use super::value::Value;
use crate::assembler::program::{Holds, Kind, RegisterId, Role};
use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::spec::isa::constant::SMALL_BITS;
use num_bigint::{BigInt, BigUint};

pub struct ConstantTable {
    name: String,
    span: Span,
    pub values: Vec<BigInt>,
    /// From `bits=`, which makes its entries integers.
    bits: Option<u32>,
    modulus: Option<RegisterId>,
    /// It goes into the image once the core has to look an entry up.
    array: Option<RegisterId>,
}

impl Expander<'_> {
    /// Unless the modulus is known, the core has to `enter` the number each time.
    pub(super) fn constant_residue(
        &mut self,
        number: &BigInt,
        modulus: RegisterId,
        env: &Environment,
    ) -> Result<Value> {
        let (kind, bits) = (Kind::Residue { modulus }, self.registers[modulus].bits);
        if let Some(stored) = self.registers.montgomery_form(number, modulus) {
            return Ok(Value::Register(self.registers.constant_of(
                kind,
                format!("{number:#x}"),
                stored,
                bits,
                env,
            )));
        }
        if *number < BigInt::ZERO {
            return Err(env.error(
                "a negative constant stands for a residue only if its modulus has a `value=`",
            ));
        }
        let entered = Value::Register(self.registers.add(
            "a constant",
            env.site.span,
            kind,
            Role::Variable,
            bits,
        ));
        self.instruction("enter", vec![entered.clone(), Value::Number(number.clone())], env)?;
        Ok(entered)
    }

    pub(super) fn declare_constant_table(
        &mut self,
        name: &str,
        span: Span,
        options: &Options,
        env: &Environment,
    ) -> Result<Value> {
        let bits = options
            .get("bits")
            .map(|_| self.width(options, self.core.max_bits + 2, env))
            .transpose()?;
        let modulus = options.get("mod").map(|expr| self.modulus_in(expr, env)).transpose()?;
        if modulus.is_some_and(|id| bits.is_some() || self.registers.modulus_value(id).is_none()) {
            return Err(
                span.error("constant residues need a modulus that has a `value=`, and no `bits=`")
            );
        }
        self.constant_tables.push(ConstantTable {
            name: name.into(),
            span,
            values: Vec::new(),
            bits,
            modulus,
            array: None,
        });
        Ok(Value::Constants(self.constant_tables.len() - 1))
    }

    pub(super) fn append(&mut self, line: &Line, env: &Environment) -> Result<()> {
        let usage = || line.span.error("`.append` takes a `.table`, and then constants");
        let (first, rest) = line.args.split_first().ok_or_else(usage)?;
        let is_plain = line.args.iter().all(|arg| arg.key.is_none());
        let (Value::Constants(table), true) = (self.evaluate(&first.expr, env)?, is_plain) else {
            return Err(usage());
        };
        if self.constant_tables[table].array.is_some() {
            return Err(first.expr.span.error(
                "this table can no longer grow: a line above reads it at run time, which has put it in the image",
            ));
        }
        for arg in rest {
            let Value::Number(number) = self.number_or_string(&arg.expr, env)? else {
                let error = arg.expr.span.error("a `.table` holds numbers, and this is a string");
                return Err(error.help("`number(STRING)` gives its big-endian number"));
            };
            self.constant_tables[table].values.push(number);
        }
        Ok(())
    }

    /// Puts a table of constants into the image.
    pub(super) fn constant_array(
        &mut self,
        number: usize,
        env: &Environment,
    ) -> Result<RegisterId> {
        let table = &self.constant_tables[number];
        if let Some(array) = table.array {
            return Ok(array);
        }
        let (name, span, entries) = (table.name.clone(), table.span, table.values.len() as u32);
        if !(1..=LONGEST_TABLE).contains(&entries) {
            return Err(env.error(format!(
                "`{name}` has {entries} entries, but needs from 1 to {LONGEST_TABLE}"
            )));
        }
        let longest = table.values.iter().map(|value| value.bits() as u32).max().unwrap_or(0);
        let (holds, bits) = match (table.modulus, table.bits) {
            (Some(modulus), _) => (Holds::Residues { modulus }, self.registers[modulus].bits),
            (None, None) if longest <= SMALL_BITS => (Holds::Smalls, SMALL_BITS),
            (None, bits) => (Holds::Integers, bits.unwrap_or(longest.min(self.core.max_bits + 2))),
        };
        let stored = |value: &BigInt| match table.modulus {
            Some(modulus) => self.registers.montgomery_form(value, modulus),
            None => value.to_biguint().filter(|value| value.bits() <= bits.into()),
        };
        let stored: Option<Vec<BigUint>> = table.values.iter().map(stored).collect();
        let stored = stored.ok_or_else(|| {
            env.error(format!("an entry of `{name}` is negative, or has over {bits} bits"))
        })?;

        let array = self.registers.add_constant_array(&name, span, holds, &stored, bits);
        self.constant_tables[number].array = Some(array);
        Ok(array)
    }
}
