//! An assembly as text: for `$readmemh`, and for people.

use crate::assembler::machine::words;
use crate::assembler::syntax::diagnostic::Span;
use crate::assembler::{Assembly, control_word};
use crate::spec::image::Image;
use crate::spec::row::Row;

pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn program_hex(image: &Image) -> String {
    lines(image.program.iter().map(|word| format!("{word:08x}")))
}

pub fn control_hex(image: &Image) -> String {
    let width = Row::bits().div_ceil(4) as usize;
    lines(image.control.iter().map(|word| format!("{word:0width$x}")))
}

/// The digit memory from its first digit to the last of the constants.
pub fn constants_hex(image: &Image) -> String {
    let width = image.description.core.digit_bits.div_ceil(4) as usize;
    let digits = [vec![0; image.constants_address() as usize], image.constant_digits()].concat();
    lines(digits.iter().map(|digit| format!("{digit:0width$x}")))
}

/// For each program word, its source line if that is not the last word's too.
pub fn source_comments(assembly: &Assembly) -> Vec<String> {
    let (sources, spans) = (&assembly.sources, &assembly.linked.spans);
    let comment = |(address, span): (usize, &Option<Span>)| {
        let new = span.filter(|_| address == 0 || spans[address - 1] != *span);
        let text = new
            .map(|span| format!("; {}: {}", sources.location(span), sources.statement_text(span)));
        text.unwrap_or_default().replace(char::is_control, " ")
    };
    spans.iter().enumerate().map(comment).collect()
}

pub fn listing(assembly: &Assembly) -> String {
    let image = &assembly.linked.image;
    let mut text = vec!["; program".to_string()];
    for (address, (&word, source)) in
        image.program.iter().zip(source_comments(assembly)).enumerate()
    {
        let instruction = words::text(word, &assembly.linked.routines, |at| at.to_string());
        let line = format!("{address:5}  {word:08x}  {instruction:44}{source}");
        text.push(line.trim_end().into());
    }
    text.push("\n; control store".into());
    for (start, name) in &assembly.linked.routines {
        text.push(format!("{name}:"));
        for (address, &word) in image.control.iter().enumerate().skip(*start as usize) {
            text.push(format!("{address:5}  {word:010x}  {}", control_word::text(word)));
            if Row::decode(word).end {
                break;
            }
        }
    }
    lines(text)
}
