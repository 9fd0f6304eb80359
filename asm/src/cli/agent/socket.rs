//! The agent's socket, which only its user can reach, and which goes when the agent does.

use crate::support::failure::wrong_call;
use crate::support::private::privately;
use anyhow::Result;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};

pub struct Socket {
    pub path: PathBuf,
    inode: u64,
}

fn unusable(path: &Path, why: impl std::fmt::Display) -> anyhow::Error {
    wrong_call(format!("cannot make the socket {}: {why}", path.display()))
}

/// Removes a socket that a dead agent has left, and refuses to replace anything else.
pub fn make_way(path: &Path) -> Result<()> {
    SocketAddr::from_pathname(path).map_err(|_| unusable(path, "its path is too long"))?;
    let file = match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let folder = std::path::absolute(path)?.with_file_name("");
            let trial = tempfile::tempfile_in(folder);
            return trial.map(drop).map_err(|error| unusable(path, error.kind()));
        }
        found => found.map_err(|error| unusable(path, error))?,
    };
    if !file.file_type().is_socket() {
        return Err(unusable(path, "something that is no socket has that name"));
    }
    match UnixStream::connect(path) {
        Ok(_) => Err(unusable(path, "another agent is listening on it")),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
            fs::remove_file(path).map_err(|error| unusable(path, error))
        }
        Err(error) => Err(unusable(path, error)),
    }
}

impl Socket {
    pub fn bind(path: &Path) -> Result<(Socket, UnixListener)> {
        // Changing the mode afterwards would leave a moment in which others could connect.
        let listener =
            privately(|| UnixListener::bind(path)).map_err(|error| unusable(path, error))?;
        Ok((Socket { path: std::path::absolute(path)?, inode: path.metadata()?.ino() }, listener))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // Another agent may have the name by now.
        if self.path.metadata().is_ok_and(|file| file.ino() == self.inode) {
            fs::remove_file(&self.path).ok();
        }
    }
}
