//! The optional parts that a core has.

use crate::spec::core::{Control, Core};
use crate::spec::isa::features_field as field;
use crate::spec::units;

impl Core {
    /// The value of the `features` register.
    pub fn features(&self) -> u32 {
        let others = [
            (field::READABLE_ROUTINES, self.control == Control::Hardwired),
            (field::WRITTEN_KEYS, self.written_keys),
            (field::PLAIN_CONTROL, self.control == Control::Plain),
        ];
        let units = units::optional().map(|unit| (unit.feature, (unit.is_in)(self)));
        units.chain(others).map(|(feature, has)| feature.put(has.into()) as u32).sum()
    }
}
