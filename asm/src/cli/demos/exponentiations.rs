//! What a core that loads its images shows: one power, by several algorithms.

use super::{Demo, random, random_odd};
use crate::spec::call::Callee;
use crate::spec::image::Image;
use crate::spec::job::USUAL_MAX_CYCLES;
use anyhow::Result;

/// Each image takes `base`, `exponent` and `modulus`.
pub fn exponentiations(images: &[(&str, Image)], bits: u32) -> Result<Vec<Demo>> {
    let [base, mut exponent] = ["base", "exponent"].map(|seed| random(seed, bits));
    exponent.set_bit(u64::from(bits) - 1, true);
    let modulus = random_odd("modulus", bits);
    let power = base.modpow(&exponent, &modulus);
    let inputs = [("base", base), ("exponent", exponent), ("modulus", modulus)];
    let sizes = inputs.each_ref().map(|(name, _)| (name.to_string(), bits));

    let demo = |(position, (name, image)): (usize, &(&str, Image))| {
        let callee = Callee { description: &image.description, number: 0 };
        let value = |name: &str| inputs.iter().find(|input| input.0 == name).map(|it| it.1.clone());
        let values = callee.entry().inputs.iter().filter_map(|input| value(&input.name)).collect();
        let job = callee.job(values, &sizes, USUAL_MAX_CYCLES)?;
        let mut demo =
            Demo::new(format!("{name}, {bits} bits"), callee, job, Ok(vec![power.clone()]));
        demo.image = image.to_bare_bytes();
        if position > 0 {
            demo.input_names.fill(None);
        }
        Ok(demo)
    };
    images.iter().enumerate().map(demo).collect()
}
