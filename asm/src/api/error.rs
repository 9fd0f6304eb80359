use crate::assembler::link::DoesNotFit;
use crate::assembler::syntax::rejection::Rejection;
use crate::spec::image::ImageError;
use crate::spec::job::Refusal;

/// Everything that can go wrong. No message holds an input's value, which could be a secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors. A program whose time could follow a secret is one of them.
    #[error(transparent)]
    Rejected(#[from] Rejection),
    /// The program needs more of something than the core has.
    #[error(transparent)]
    DoesNotFit(#[from] DoesNotFit),
    /// The bytes are not an image that this release can read.
    #[error(transparent)]
    Image(#[from] ImageError),
    /// The inputs were refused, or the run ended with one of the program's errors.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A file cannot be read, a name is unknown, or a core is impossible or does not suit the image.
    #[error("{0}")]
    Argument(String),
    /// The model cannot follow the image, or the monitor cannot be reached.
    #[error("{0}")]
    Runner(String),
}

impl Error {
    pub(super) fn argument(error: anyhow::Error) -> Error {
        Error::Argument(format!("{error:#}"))
    }

    pub(super) fn runner(error: anyhow::Error) -> Error {
        Error::Runner(format!("{error:#}"))
    }

    pub(super) fn of_assembler(error: anyhow::Error) -> Error {
        let typed = error
            .downcast()
            .map(Error::Rejected)
            .or_else(|error| error.downcast().map(Error::DoesNotFit));
        typed.unwrap_or_else(Error::argument)
    }
}
