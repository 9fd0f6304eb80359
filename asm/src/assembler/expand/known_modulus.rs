//! A `setmod` of a constant, which only copies what the assembler has worked out.

use super::Expander;
use super::environment::Environment;
use super::value::Value;
use crate::assembler::economy::Optimisation;
use crate::assembler::moduli::KnownModulus;
use crate::assembler::program::{Kind, RegisterId, Role, Step};
use crate::assembler::syntax::diagnostic::Result;
use num_bigint::BigUint;
use std::rc::Rc;

impl Expander<'_> {
    pub(super) fn optimises(&self) -> bool {
        self.economy.optimisation != Optimisation::Off
    }

    /// A bad modulus is left to the core, which raises its error.
    pub(super) fn known_modulus(&self, step: &Step) -> Option<Rc<KnownModulus>> {
        let (source, modulus) = (step.binds.filter(|_| self.optimises())?, step.writes[0]);
        let Role::Constant(value) = &self.registers[source].role else { return None };
        let fits = value.bits() <= self.registers[modulus].bits.into();
        KnownModulus::of(value, self.core).filter(|_| fits).map(Rc::new)
    }

    pub(super) fn bind_known(
        &mut self,
        modulus: RegisterId,
        known: &KnownModulus,
        env: &Environment,
    ) -> Result<()> {
        let margin =
            |index: usize| known.margin_shifts.get(index).map(|shift| &known.scaled << shift);
        let numbers = [
            known.value.clone(),
            known.engine_constant.clone(),
            &known.scaled << known.spare_bits,
            known.r_squared.clone(),
        ];
        let padding =
            self.core.iterations(known.digits) - known.digits - self.core.quotient().extra_digits;
        let mut operands =
            vec![Value::Register(modulus), Value::number(known.digits), Value::number(padding)];
        for number in numbers.map(Some).into_iter().chain([margin(0), margin(1)]) {
            operands
                .push(number.map_or(Value::number(0), |number| self.long_constant(number, env)));
        }
        self.use_built_in("bind_known", operands, env)
    }

    /// It may be as long as a residue, which is longer than users' integers.
    fn long_constant(&mut self, number: BigUint, env: &Environment) -> Value {
        let (name, bits) = (format!("{number:#x}"), number.bits() as u32);
        Value::Register(self.registers.constant_of(Kind::Integer, name, number, bits, env))
    }
}
