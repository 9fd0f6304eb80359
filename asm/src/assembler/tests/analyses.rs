use super::*;

const BRANCH: &str = "\n.when s\nmul x, x, x\n.end";

#[test]
fn a_secret_reaches_a_branch_by_any_way_until_it_is_replaced_or_revealed() {
    for (body, leaks) in [
        ("len s, k", true),
        ("len s, a", false),
        ("len s, k\nmov s, 1", false),
        ("len s, k\nreveal s, \"a test\"", false),
        ("enter y, k\nadd z, x, y\neq s, x, z", true),
        ("len s, k\nswap x, y, s\neq s, x, z", true),
        ("mov s, 0\n.for i in 0..2\neq s, x, y\nenter y, k\n.end", true),
        (".proc p\nlen s, k\n.end\ncall p", true),
    ] {
        let branch_line = body.lines().count() + 1;
        assert_eq!(
            error_lines(&format!("{body}{BRANCH}")),
            Vec::from_iter(leaks.then_some(branch_line)),
            "{body}"
        );
    }
}

#[test]
fn a_procedure_is_judged_with_the_facts_of_each_call() {
    let calls = ".small t\n.proc copy\nmov s, t\n.end\nlen t, k\ncall copy\nlen t, a\ncall copy";
    assert_eq!(errors(&format!("{calls}{BRANCH}")), []);
}

#[test]
fn a_register_is_written_on_every_path_before_it_is_read() {
    assert_eq!(error_lines(".small t\nlen s, a\n.when s\nmov t, 1\n.end\nmov s, t"), [6]);
    assert!(
        error_lines(".small t\nlen s, a\n.when s\nmov t, 1\n.else\nmov t, 2\n.end\nmov s, t")
            .is_empty()
    );
    assert_eq!(error_lines("setmod m, a\nenter x, a\nmul x, x, y"), [3]);
}

#[test]
fn only_a_product_that_does_not_need_the_last_one_overlaps_it() {
    let last = |body: &str| routine_names(&assemble(body)).last().unwrap().to_string();
    assert_eq!(last("mul x, x, x\nmul y, y, y"), "product.overlapped");
    assert_eq!(last("mul x, x, x\nmul y, x, y"), "product");
    assert_eq!(last("len s, k\nmul x, x, x\nswap x, y, s\nmul z, y, y"), "product");
}
