//! Guesses what a misspelt name was meant to be.

/// Comparing takes time with the square of the length.
const LONGEST_COMPARED: usize = 64;

pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let most = (typed.len() / 3).max(1);
    let comparable = |name: &&str| name.len().max(typed.len()) <= LONGEST_COMPARED;
    let distances = known.into_iter().filter(comparable).map(|name| {
        let shared = name.chars().zip(typed.chars()).take_while(|(a, b)| a == b).count();
        (strsim::osa_distance(&typed, &name.to_lowercase()), std::cmp::Reverse(shared), name)
    });
    // Any one letter is a change away from any other, which makes it no likelier.
    let likely = |distance: usize| distance <= most && distance < typed.len();
    distances.filter(|(distance, ..)| likely(*distance)).min().map(|(.., name)| name)
}

pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(typed, known).map(|name| format!("did you mean `{name}`?"))
}

/// The same, to end a one-line message with.
pub fn suffix<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(typed, known).map_or(String::new(), |guess| format!("; {guess}"))
}
