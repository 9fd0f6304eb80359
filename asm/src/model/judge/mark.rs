//! The mark on a 16-bit value.

use std::sync::Arc;

/// Past this many, a secret value counts as possibly anything.
const MOST_CANDIDATES: usize = 256;

/// One secret value. Its copies share this, which is how they are known to be equal.
#[derive(Clone)]
pub struct Secret(Arc<Option<Vec<u16>>>);

impl PartialEq for Secret {
    fn eq(&self, other: &Secret) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Mark {
    /// It has this value, whatever the secrets are.
    Public(u16),
    Secret(Secret),
}

impl Mark {
    pub fn anything() -> Mark {
        Mark::Secret(Secret(Arc::new(None)))
    }

    pub fn among(values: impl IntoIterator<Item = u16>) -> Mark {
        let mut values: Vec<u16> = values.into_iter().collect();
        values.sort_unstable();
        values.dedup();
        match values[..] {
            [only] => Mark::Public(only),
            _ if values.len() > MOST_CANDIDATES => Mark::anything(),
            _ => Mark::Secret(Secret(Arc::new(Some(values)))),
        }
    }

    pub fn up_to(most: u16) -> Mark {
        if usize::from(most) < MOST_CANDIDATES { Mark::among(0..=most) } else { Mark::anything() }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self, Mark::Secret(_))
    }

    /// The values that other secrets could give it. They bound what a secret index or pointer can reach.
    pub fn candidates(&self) -> Option<&[u16]> {
        match self {
            Mark::Public(value) => Some(std::slice::from_ref(value)),
            Mark::Secret(secret) => secret.0.as_deref(),
        }
    }

    pub fn largest(&self) -> u16 {
        self.candidates().map_or(u16::MAX, |values| values[values.len() - 1])
    }

    /// One or the other, as a secret decides.
    pub fn or(&self, other: &Mark) -> Mark {
        match self.candidates().zip(other.candidates()) {
            _ if self == other => self.clone(),
            Some((these, those)) => Mark::among([these, those].concat()),
            None => Mark::anything(),
        }
    }

    /// `bound` is the largest result, for operands that could be anything.
    pub fn combine(&self, other: &Mark, operation: fn(u16, u16) -> u16, bound: u16) -> Mark {
        match (self, other, self.candidates().zip(other.candidates())) {
            (&Mark::Public(a), &Mark::Public(b), _) => Mark::Public(operation(a, b)),
            (_, _, Some((these, those))) if these.len() * those.len() <= 4 * MOST_CANDIDATES => {
                Mark::among(these.iter().flat_map(|&a| those.iter().map(move |&b| operation(a, b))))
            }
            _ => Mark::up_to(bound),
        }
    }
}

/// Those of a register.
#[derive(Clone)]
pub struct Marks {
    pub value: Mark,
    pub length: Mark,
}

impl Marks {
    pub fn anything() -> Marks {
        Marks { value: Mark::anything(), length: Mark::anything() }
    }

    pub fn plain(value: Mark) -> Marks {
        Marks { value, length: Mark::Public(0) }
    }

    pub fn or(&self, other: &Marks) -> Marks {
        Marks { value: self.value.or(&other.value), length: self.length.or(&other.length) }
    }
}
