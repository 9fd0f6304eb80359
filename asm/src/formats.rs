//! An assembly as text: for `$readmemh`, and for people.

use crate::assemble::Assembly;
use crate::image::Image;
use crate::isa::{self, constant, control_field, instruction_field as field};

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn program_hex(image: &Image) -> String {
    lines(image.program.iter().map(|word| format!("{word:08x}")))
}

pub fn control_hex(image: &Image) -> String {
    let width =
        control_field::ALL.iter().map(|field| field.at + field.bits).fold(0, u32::max).div_ceil(4)
            as usize;
    lines(image.control.iter().map(|word| format!("{word:0width$x}")))
}

fn register_name(operand: u32) -> String {
    match operand {
        constant::INDEXED_REGISTER => "indexed".into(),
        _ if operand < constant::CONTEXT_REGISTERS => {
            control_field::A.values[(control_field::A_REDUCER + operand) as usize].into()
        }
        _ => format!("r{operand}"),
    }
}

fn instruction_text(word: u32, assembly: &Assembly) -> String {
    let (name, parts) = if field::ROWS.get(word) == 1 {
        let address = field::ROUTINE.get(word) * constant::ROUTINE_ALIGNMENT;
        let routine = assembly.linked.routines.iter().find(|routine| routine.0 == address);
        let fields = [("d", field::D), ("a", field::A), ("b", field::B)];
        let used = fields.iter().filter(|(_, field)| field.get(word) != 0).map(|(part, _)| *part);
        (format!("run {}", routine.map_or("?", |routine| &routine.1)), used.collect())
    } else {
        let (name, form) = isa::form(field::OPCODE.get(word)).unwrap_or(("illegal", ""));
        (name.into(), form.split_terminator(", ").collect::<Vec<_>>())
    };
    let operand = |part: &&str| match *part {
        "d" => register_name(field::D.get(word)),
        "a" => register_name(field::A.get(word)),
        "b" if field::ROWS.get(word) == 1 || field::IMMEDIATE.get(word) == 0 => {
            register_name(field::B.get(word))
        }
        "b" => field::B.get(word).to_string(),
        _ => field::WIDE.get(word).to_string(),
    };
    format!("{name} {}", parts.iter().map(operand).collect::<Vec<_>>().join(", "))
}

fn row_text(word: u64) -> String {
    let set = control_field::ALL.iter().filter(|field| field.get(word) != 0);
    let text = |field: &isa::Field| match field.values.get(field.get(word) as usize) {
        Some(value) => format!("{}={value}", field.name),
        None => field.name.into(),
    };
    set.map(text).collect::<Vec<_>>().join(", ")
}

pub fn listing(assembly: &Assembly) -> String {
    let image = &assembly.linked.image;
    let mut text = vec!["; program".to_string()];
    let mut last_span = None;
    for (address, (&word, &span)) in image.program.iter().zip(&assembly.linked.spans).enumerate() {
        let source = span.filter(|_| span != last_span).map_or(String::new(), |span| {
            format!("; {}: {}", assembly.sources.place(span), assembly.sources.statement_text(span))
        });
        last_span = span;
        let line =
            format!("{address:5}  {word:08x}  {:44}{source}", instruction_text(word, assembly));
        text.push(line.trim_end().into());
    }
    text.push("\n; control store".into());
    for (start, name) in &assembly.linked.routines {
        text.push(format!("{name}:"));
        for (address, &word) in image.control.iter().enumerate().skip(*start as usize) {
            text.push(format!("{address:5}  {word:010x}  {}", row_text(word)));
            if control_field::END.get(word) == 1 {
                break;
            }
        }
    }
    lines(text)
}
