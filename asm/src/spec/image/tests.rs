use super::*;
use crate::spec::blueprint::{Blueprint, Rom};
use crate::spec::core::{Control, Core};
use crate::spec::isa::{instruction_field as field, op};
use crate::spec::row::{Ports, Row, Source};

fn two_routines() -> [u64; 4] {
    let reading = |a| Row { sources: Ports { a, ..Ports::default() }, end: true, ..Row::default() };
    [reading(Source::D).encode(), 0, reading(Source::A).encode(), 0]
}

/// It runs the first of two routines.
fn image(core: &Core) -> Image {
    let run = field::ROWS.put(1) | field::ROUTINE.put(DIRECTORY_WORDS as u32 / 2);
    let entry = EntryDescription { name: "main".into(), ..EntryDescription::default() };
    Image {
        needs: Needs::NOTHING,
        memory_digits: 5,
        modulus_digits: 6,
        program: vec![run as u32, field::OPCODE.put(op::HALT) as u32],
        control: [&[0; DIRECTORY_WORDS][..], &two_routines()].concat(),
        constant_bits: 70,
        constants: BigUint::from(3u8) << 33,
        description: Description::new(core, vec![entry], Vec::new()),
    }
}

/// Replaces text by text of its length, and mends the CRC.
fn rewritten(image: &Image, old: &str, new: &str) -> Vec<u8> {
    let mut bytes = image.to_bytes();
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn an_image_survives_its_bytes_and_any_damage_is_noticed() {
    let image = image(&Core::default());
    let bytes = image.to_bytes();
    assert_eq!(Image::from_bytes(&bytes), Ok(image));
    assert_eq!(Image::from_bytes(b"; a source"), Err(ImageError::NotAnImage));
    for at in 4..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert_eq!(Image::from_bytes(&flipped), Err(ImageError::Damaged));
        assert_eq!(Image::from_bytes(&bytes[..at]), Err(ImageError::Damaged));
    }
}

#[test]
fn what_a_later_release_adds_is_called_newer() {
    let image = image(&Core::default());
    let needing = |version, features| Image { needs: Needs { version, features }, ..image.clone() };
    for bytes in [
        rewritten(&image, "\"vault\"", "\"sieve\""),
        rewritten(&image, "serial", "barret"),
        rewritten(&image, "\"digit_bits\":16", "\"digit_bits\":96"),
        needing(constant::ISA_VERSION + 1, 0).to_bytes(),
        needing(1, 1 << 15).to_bytes(),
    ] {
        assert!(matches!(Image::from_bytes(&bytes), Err(ImageError::Newer(_))));
    }
}

#[test]
fn a_hardwired_core_compares_only_the_routines_that_run() {
    let core = Core { control: Control::Hardwired, ..Core::default() };
    let suits = |hardwired: &[u64]| image(&core).check_suits(&core, hardwired).is_ok();
    assert!(suits(&[two_routines(), two_routines()].concat()));
    assert!(suits(&two_routines()[..1]));
    assert!(!suits(&two_routines()[2..]));
    assert!(!suits(&[]));
}

#[test]
fn an_image_needs_a_subset_of_the_features() {
    let (plain, wired) = (Core::default(), Core { control: Control::Hardwired, ..Core::default() });
    let needing =
        Image { needs: Needs { version: 1, features: wired.features() }, ..image(&plain) };
    assert!(image(&plain).check_suits(&wired, &two_routines()).is_ok());
    assert!(needing.check_suits(&wired, &two_routines()).is_ok());
    assert!(
        needing
            .check_suits(&plain, &two_routines())
            .unwrap_err()
            .to_string()
            .contains("optional part")
    );
}

#[test]
fn a_rom_core_suits_its_image_and_its_sum_unit_reaches_as_far() {
    let core = Core::load("fast", &[]).unwrap();
    let needs = Needs { features: core.features(), ..Needs::NOTHING };
    for memory_digits in 1..=core.memory_digits {
        let modulus_digits = memory_digits.min(core.modulus_digits);
        let image = Image { needs, memory_digits, modulus_digits, ..image(&core) };
        let rom = Some(Rom { name: String::new(), image: image.clone() });
        let built = Blueprint { core: core.clone(), rom }.built_core();
        image.check_suits(&built, &[]).unwrap();
        assert!(built.shared_digits().0 >= core.shared_digits().0.min(memory_digits));
        assert!(built.shared_digits().1 >= core.shared_digits().1.min(modulus_digits));
        assert!(built.memory_digits < memory_digits + 1040 && built.program_words == 64);
    }
}
