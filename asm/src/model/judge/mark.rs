//! The mark on a 16-bit value.

use std::sync::Arc;

/// Past this many, only the least and the largest of a secret's possible values are kept.
const MOST_CANDIDATES: usize = 256;

enum Possible {
    Among(Vec<u16>),
    Between(u16, u16),
}

/// One secret value. Its copies share this, which is how they are known to be equal.
#[derive(Clone)]
pub struct Secret(Arc<Possible>);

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
        Mark::between(0, u16::MAX)
    }

    pub fn among(values: impl IntoIterator<Item = u16>) -> Mark {
        let mut values: Vec<u16> = values.into_iter().collect();
        values.sort_unstable();
        values.dedup();
        match values[..] {
            [only] => Mark::Public(only),
            [least, .., most] if values.len() > MOST_CANDIDATES => Mark::between(least, most),
            _ => Mark::Secret(Secret(Arc::new(Possible::Among(values)))),
        }
    }

    fn between(least: u16, most: u16) -> Mark {
        match usize::from(most - least) < MOST_CANDIDATES {
            true => Mark::among(least..=most),
            false => Mark::Secret(Secret(Arc::new(Possible::Between(least, most)))),
        }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self, Mark::Secret(_))
    }

    /// The values that other secrets could give it. They bound what a secret index or pointer can reach.
    pub fn candidates(&self) -> Option<&[u16]> {
        match self {
            Mark::Public(value) => Some(std::slice::from_ref(value)),
            Mark::Secret(secret) => match &*secret.0 {
                Possible::Among(values) => Some(values),
                Possible::Between(..) => None,
            },
        }
    }

    /// The least and the largest of them.
    pub fn ends(&self) -> (u16, u16) {
        match self {
            Mark::Public(value) => (*value, *value),
            Mark::Secret(secret) => match &*secret.0 {
                Possible::Among(values) => (values[0], values[values.len() - 1]),
                Possible::Between(least, most) => (*least, *most),
            },
        }
    }

    /// One or the other, as a secret decides.
    pub fn or(&self, other: &Mark) -> Mark {
        match self.candidates().zip(other.candidates()) {
            _ if self == other => self.clone(),
            Some((these, those)) => Mark::among([these, those].concat()),
            None => {
                Mark::between(self.ends().0.min(other.ends().0), self.ends().1.max(other.ends().1))
            }
        }
    }

    /// `ends` bound the result, for operands that have too many values to try.
    pub fn combine(
        &self,
        other: &Mark,
        operation: fn(u16, u16) -> u16,
        (least, most): (u16, u16),
    ) -> Mark {
        match (self, other, self.candidates().zip(other.candidates())) {
            (&Mark::Public(a), &Mark::Public(b), _) => Mark::Public(operation(a, b)),
            (_, _, Some((these, those))) if these.len() * those.len() <= 4 * MOST_CANDIDATES => {
                Mark::among(these.iter().flat_map(|&a| those.iter().map(move |&b| operation(a, b))))
            }
            _ => Mark::between(least, most),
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
