//! One program for each way by which a secret could reach the time without an operand naming it.

use super::{accepted, assemble_for, ending, refused, run};
use limber_asm::{Assembly, Call, Error, Model};

const HEAD: &str = ".input n, index, bits=32
.input secret k, bits=32, like=32
.output r
.modulus hidden, m, bits=32
.residue dead[4], mod=hidden
.residue t[4], x, mod=m
.integer u, v
.small s, i
mov r, 0
";
const SPEND_TIME: &str = "\nbits s, u, 0, 8\n.while s\nmov s, s - 1\n.end";

/// The cycle on which a run ends, even with an error, is the least limit that does not cut it.
fn last_cycle(assembly: &Assembly, call: &Call) -> u64 {
    let is_cut = |&limit: &u64| {
        let outcome = Model::new(assembly.image()).unwrap().run(&call.clone().max_cycles(limit));
        matches!(outcome, Err(Error::Refused(refusal)) if refusal.code == "cycle-limit")
    };
    Vec::from_iter(0..1 << 16).partition_point(is_cut) as u64
}

fn assert_one_time(body: &str, index: u64, code: &str) {
    let assembly = accepted(&format!("{HEAD}{body}"));
    let times = [3, 200].map(|k| {
        assert_eq!(ending(&assembly, &[("n", 1009), ("index", index), ("k", k)]), code);
        last_cycle(&assembly, &Call::new().input("n", 1009u32).input("index", index).input("k", k))
    });
    assert_eq!(times[0], times[1]);
}

const LEAVE_SECRETS: &str =
    "setmod hidden, n\n.for j in 0..4\nenter dead[j], k\n.end\nleave r, dead[0]\n";

#[test]
fn an_unset_entry_shows_nothing_of_what_its_memory_held() {
    let set_up = format!("{LEAVE_SECRETS}setmod m, n\nenter t[0], 1\nbits i, index, 0, 3\n");
    let in_procedure = ".proc look_up\nleave u, t[i]\n.end\ncall look_up";
    for (index, code) in [(0, "outputs"), (1, "unset-entry"), (7, "bad-index")] {
        assert_one_time(&format!("{set_up}leave u, t[i]{SPEND_TIME}"), index, code);
        let then_secret = "\nbits i, k, 8, 1\ncall look_up";
        assert_one_time(&format!("{set_up}{in_procedure}{SPEND_TIME}{then_secret}"), index, code);
    }
}

#[test]
fn an_unset_entry_does_not_set_the_time_of_a_line_that_reads_a_secret_elsewhere() {
    // A table of 200 is laid out in another way than one of 4.
    for entries in [4, 200] {
        let body = format!(
            ".residue source[{entries}], mod=m\n{LEAVE_SECRETS}setmod m, n\nenter source[0], 5\n\
             bits i, index, 0, 2\nbits s, k, 0, 1\npublic_inv s, t[s], source[i]"
        );
        assert_one_time(&body, 0, "outputs");
        assert_one_time(&body, 2, "unset-entry");
    }
}

#[test]
fn a_secret_index_of_an_unset_entry_does_not_end_the_run_early() {
    let assembly =
        accepted(&format!("{HEAD}setmod m, n\nenter t[0], 1\nbits i, k, 0, 1\nleave r, t[i]"));
    let call = |k: u8| Call::new().input("n", 1009u32).input("index", 0u8).input("k", k);
    assert_eq!(ending(&assembly, &[("n", 1009), ("index", 0), ("k", 1)]), "unset-entry");
    assert_eq!(last_cycle(&assembly, &call(0)), last_cycle(&assembly, &call(1)));
}

#[test]
fn a_public_modulus_of_no_digits_shows_nothing_in_a_procedure_that_also_takes_secret_ones() {
    let body = ".proc bind\nsetmod m, v\n.end\nmov v, k\ncall bind\nmov v, index\ncall bind\nenter x, 5\nleave u, x";
    let assembly = accepted(&format!("{HEAD}{body}{SPEND_TIME}"));
    assert_eq!(ending(&assembly, &[("n", 0), ("index", 0), ("k", 77)]), "zero-modulus");
}

#[test]
fn the_flag_is_as_secret_as_the_row_that_left_it() {
    let own = ".instruction adc out integer d, integer a\nrow a=a, carry, d=d, write\n.end\n";
    let program = |before: &str| format!("{own}{HEAD}{before}\nadc u, 1{SPEND_TIME}");
    accepted(&program("lt s, k, 9\nlt s, n, 9"));
    for before in ["lt s, k, 9", "lt s, k, 9\nmov s, 0", "len i, n\n.when i\nlen s, k\n.end"] {
        let source = program(before);
        let (lines, text) = refused(&source);
        assert!(lines == [".while s"] && text.contains("the flag of an earlier row"), "{text}");
    }
    let first_in_its_run =
        format!("{own}.input secret k\n.integer u\n.small s\nadc u, 1{SPEND_TIME}");
    assert!(refused(&first_in_its_run).1.contains("may have left a secret"));
    accepted(&first_in_its_run.replace("secret k", "k"));
}

#[test]
fn a_user_s_product_must_load_its_own_quotient_constant() {
    let program = |load: &str| {
        format!(
            ".instruction square out residue d, residue a\n{load}row unit=engine, a=a, b=a, m=reducer, e=shape, skip, repeat=e, d=d\n.end\n{HEAD}setmod m, n\nenter x, 2\nsetmod hidden, k\nsquare x, x\nleave u, x{SPEND_TIME}"
        )
    };
    accepted(&program("row unit=quotient, m=quotient, repeat=small\n"));
    assert!(refused(&program("")).1.contains("quotient constant"));
}

#[test]
fn a_row_that_reads_too_soon_or_what_was_never_set_gives_a_secret() {
    for (core, fields) in [("tiny", "a=a, wait=none"), ("fast", "a=a, m=quotient")] {
        let source = format!(
            ".instruction odd out residue d, residue a\nrow {fields}, e=shape, repeat=e, d=d, write\n.end\n{HEAD}setmod m, n\nenter x, 2\nodd x, x\nleave u, x{SPEND_TIME}"
        );
        assert!(
            assemble_for(core, &source).unwrap_err().to_string().contains("leftovers in memory")
        );
    }
}

#[test]
fn a_replaced_routine_is_followed_wherever_it_reads() {
    let program = |row: &str| {
        format!(
            ".routine sum, constant_time\nrow {row}\n.end\n{HEAD}len s, k\niadd u, n, n{SPEND_TIME}"
        )
    };
    accepted(&program("a=b, b=a, b_sign=minus, shift=one, d=d, write"));
    for (row, line) in [
        ("a=a, b=b, carry, d=d, write", ".while s"),
        ("a=a, b=b, d=d", ".while s"),
        ("a=a, b=d, d=d, write", ".while s"),
        ("a=a, m=bound, d=d, write", ".while s"),
        ("a=a, b=b, d=d, write, wait=none", ".while s"),
        ("a=a, b=b, d=a, write", "iadd u, n, n"),
        ("a=a, b=b, repeat=small, d=d, write", "iadd u, n, n"),
        ("e=size, repeat=e\nrow a=a, b=b, d=d, write", "iadd u, n, n"),
    ] {
        assert_eq!(refused(&program(row)).0[0], line, "{row}");
    }
}

#[test]
fn a_routine_that_takes_a_shift_as_its_length_gets_no_shift_that_a_secret_number_sets() {
    let program = |body: &str| {
        format!(
            ".routine shifted, constant_time\nrow e=b, repeat=e\n\
             row b=a, e=b, skip, shift=e, d=d, write, settle\n.end\n\
             {HEAD}setmod m, n\nmov u, 0\n{body}"
        )
    };
    for safe in ["deposit u, n, 3", "shr v, k, 3", "shl v, k, 3", "enter x, k\nleave v, x"] {
        let inputs = [("n", 1009), ("index", 0), ("k", 77)];
        assert_eq!(ending(&accepted(&program(safe)), &inputs), "outputs");
    }
    for line in ["deposit u, k, 3", "setmod hidden, k"] {
        assert_eq!(refused(&program(line)).0, [line]);
    }
}

#[test]
fn a_routine_that_reads_its_result_back_taints_a_modulus_and_nothing_else() {
    let program = |body: &str| {
        format!(
            ".routine copy\nrow a=a, d=d, write\nrow a=d, d=d, write, wait=none\n.end\n{HEAD}{body}{SPEND_TIME}"
        )
    };
    accepted(&program("mov u, n"));
    assert_eq!(refused(&program("setmod m, n\nenter x, 1\nleave u, x")).0, [".while s"]);
}

#[test]
fn size_finds_an_integer_s_own_length_before_a_repoint() {
    let assembly =
        accepted(&format!("{HEAD}mov s, size(v)\n.while s\nmov s, s - 1\n.end\nrepoint\nmov v, k"));
    assert_eq!(ending(&assembly, &[("n", 1), ("index", 1), ("k", 1)]), "outputs");
}

#[test]
fn setmod_voids_every_table_of_its_modulus_wherever_that_is_declared() {
    let read = "setmod m, n\nenter late[0], 5\n@\nenter late[1], 7\nleave r, late[0]";
    let head = ".input n\n.output r\n.modulus m\n.proc again\nsetmod m, n\n.end\n";
    let entries = format!(
        "{head}.entry first\ncall again\nmov r, 0\n.end\n.entry second\n.residue late[2], mod=m\n{read}\n.end"
    );
    for (between, code) in [("call again", Some("unset-entry")), ("", None)] {
        let assembly = accepted(&entries.replace('@', between));
        let outcome = Model::new(assembly.image())
            .unwrap()
            .run(&Call::new().entry("second").input("n", 11u8));
        let found = outcome.err().map(|error| error.to_string());
        assert_eq!(found.is_some_and(|error| error.contains("unset-entry")), code.is_some());
    }
    let declaration_skipped = format!(
        "{head}call again\njmp first\nback: setmod m, n\njmp second\n.residue late[2], mod=m\nfirst: enter late[0], 5\njmp back\nsecond: enter late[1], 7\nleave r, late[0]"
    );
    assert_eq!(ending(&accepted(&declaration_skipped), &[("n", 11)]), "unset-entry");
}

const POWER: &str = "\n.output r\n.modulus m\n.residue x, mod=m\nsetmod m, p\nenter x, 2\n.for bit in k\nmul x, x, x\n.end\nleave r, x";

#[test]
fn a_size_follows_another_input_s_rule_in_either_order() {
    let times =
        [".input secret k\n.input secret p, like=64", ".input secret p, like=64\n.input secret k"]
            .map(|inputs| {
                let assembly = accepted(&format!("{inputs}{POWER}"));
                [0xffff, u64::MAX].map(|p| {
                    let outputs = run(&assembly, &[("k", 3), ("p", p)]).unwrap();
                    assert!(outputs.warnings().is_empty());
                    outputs.cycles()
                })
            });
    assert_eq!(times, [[times[0][0]; 2]; 2]);
}

#[test]
fn the_caller_is_told_where_a_secret_s_own_length_sets_the_time() {
    for (inputs, k, told) in [
        (".input secret k\n.input p", 3u64, ""),
        (".input secret k\n.input p", 1 << 40, "k"),
        (".input secret k, p", 3, "p"),
        (".input secret k\n.input secret p, like=k", 3, "k p"),
        (".input key secret k, p", 3, ""),
    ] {
        let mut model = Model::new(accepted(&format!("{inputs}{POWER}")).image()).unwrap();
        let call = Call::new().input("k", k).input("p", 1009u32);
        let outputs = model.run(&call).unwrap();
        let names: Vec<&str> =
            outputs.warnings().iter().map(|text| text.split('`').nth(1).unwrap()).collect();
        assert_eq!(names.join(" "), told, "{inputs}");
        assert!(model.run(&call.bits("k", 64).bits("p", 64)).unwrap().warnings().is_empty());
    }
    let short_modulus =
        |like: &str| accepted(&format!(".const p = 65537\n.input secret k, bits=256{like}{POWER}"));
    assert!(short_modulus("").warnings()[0].message.contains("17 bits"));
    assert!(short_modulus(", like=256").warnings().is_empty());
}
