//! Answers the SSH agent protocol. Each client has a thread, and they take turns on the core.

use super::signer::Signer;
use crate::support::say::say;
use anyhow::{Result, ensure};
use ssh_agent_lib::proto::{Identity, Message, from_bytes, to_bytes};
use std::io::{Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

/// As in OpenSSH's own agent.
const LONGEST_MESSAGE: u32 = 256 << 10;

/// The protocol's numbers for listing the keys, and for signing.
const SERVED_REQUESTS: [u8; 2] = [11, 13];

/// `accept` fails while the process has too many files open, until a client leaves.
const PAUSE: Duration = Duration::from_millis(100);

struct Agent {
    identities: Vec<Identity>,
    signer: Mutex<Signer>,
}

impl Agent {
    /// Keys cannot be added, removed or hidden, so any other request fails.
    fn answer(&self, request: &[u8]) -> Message {
        // The other requests have lengths that the parser would allocate before it checks them.
        let is_served = request.first().is_some_and(|kind| SERVED_REQUESTS.contains(kind));
        match is_served.then(|| from_bytes(request)) {
            Some(Ok(Message::RequestIdentities)) => {
                Message::IdentitiesAnswer(self.identities.clone())
            }
            Some(Ok(Message::SignRequest(request))) => {
                let mut signer = self.signer.lock().expect("no signing panics");
                let signature = signer.sign(&request.pubkey_blob, &request.data);
                signature.map(Message::SignResponse).unwrap_or_else(|error| {
                    say(format!("warning: nothing was signed: {error:#}"));
                    Message::Failure
                })
            }
            _ => Message::Failure,
        }
    }

    /// It ends with an error once the client has gone.
    fn converse(&self, mut client: UnixStream) -> Result<()> {
        loop {
            let mut length = [0; 4];
            client.read_exact(&mut length)?;
            let length = u32::from_be_bytes(length);
            ensure!(length <= LONGEST_MESSAGE, "the message is too long");
            let mut request = vec![0; length as usize];
            client.read_exact(&mut request)?;
            client.write_all(&to_bytes(&to_bytes(&self.answer(&request))?)?)?;
        }
    }
}

pub fn serve(listener: &UnixListener, signer: Signer) {
    let identities = signer.public_keys().iter().map(|key| Identity {
        pubkey_blob: key.to_bytes().expect("it has been printed"),
        comment: key.comment().to_string(),
    });
    let agent = &Agent { identities: identities.collect(), signer: Mutex::new(signer) };
    thread::scope(|threads| {
        for client in listener.incoming() {
            let started = client.and_then(|client| {
                thread::Builder::new().spawn_scoped(threads, move || agent.converse(client))
            });
            if started.is_err() {
                thread::sleep(PAUSE);
            }
        }
    });
}
