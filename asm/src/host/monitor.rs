//! The client of `firmware/monitor`, whose protocol is in `docs/monitor.md`.
//!
//! A board may be reset at any moment, and then holds no image, or with older firmware its last
//! demonstration's. It prints its ready line before it answers anything, but the line can lose bytes
//! too. So any bytes outside a whole frame, and any lost reply, put the image in doubt, and a run's
//! reply counts only if there has been no doubt since the image was loaded.
//!
//! Kept keys cannot be loaded again like that. But a monitor that can keep them starts with no image,
//! so there a reset shows in the next status, and ends the sequence.

use super::description::Description;
use super::frame::{self, Received};
use super::link::Link;
use crate::spec::image::Image;
use crate::spec::isa::{self, KnownError, constant, error, features_field, header, monitor};
use crate::spec::job::{Job, NO_VAULT, Operand, Outcome, PROGRESS_CYCLES, Runner, Timing};
use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigUint;
use std::io::Write;
use std::time::Duration;

const READY_LINE: &[u8] = monitor::READY_LINE.as_bytes();
const VERSION: u8 = monitor::VERSION as u8;

/// Frames that may come before a reply: older replies, and the pieces of garbled ones.
const STRAY_FRAMES: u64 = 256;

/// After a garbled frame, how long the line must be quiet before the request is sent again.
const SETTLING: Duration = Duration::from_millis(500);

/// How many more attempts a board gets while it prints, as it does during its demonstrations.
const BOOT_ATTEMPTS: u32 = 30;

/// An image up to this length fits the buffer of every board's monitor, old or new.
const ONE_FRAME_BYTES: usize = 16 << 10;

/// A spoilt byte costs no more than this many to send again.
const PIECE_BYTES: usize = 4 << 10;

/// The program words of `fast` and `max` in the first release, whose bitstreams are still on boards.
const FIRST_FAST_WORDS: u32 = 1024;
const FIRST_MAX_WORDS: u32 = 2048;

#[derive(Clone, Copy)]
#[repr(u32)]
enum Request {
    Load = monitor::LOAD,
    Run = monitor::RUN,
    Exit = monitor::EXIT,
    LoadBegin = monitor::LOAD_BEGIN,
    LoadPiece = monitor::LOAD_PIECE,
    LoadEnd = monitor::LOAD_END,
    GiveKeys = monitor::GIVE_KEYS,
    RunKeeping = monitor::RUN_KEEPING,
    Lock = monitor::LOCK,
    DiscardKeys = monitor::DISCARD_KEYS,
    /// `MONITOR_DESCRIBE`.
    Describe = 11,
    /// No monitor knows it, and every monitor answers it.
    Ping = 255,
}

/// Little-endian fields, as `firmware/monitor/cursor.h` reads them.
#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    pub fn word(&mut self, word: u32) -> &mut Self {
        self.0.extend(word.to_le_bytes());
        self
    }

    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.word(bytes.len() as u32).0.extend(bytes);
        self
    }

    fn operands(&mut self, operands: &[Operand]) -> &mut Self {
        self.word(operands.len() as u32);
        for operand in operands {
            self.word(operand.slot).word(operand.bits).string(&operand.value.to_bytes_be());
        }
        self
    }
}

fn take<'a>(reply: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    reply.split_off(..length).context("the monitor's reply is too short")
}

fn take_word(reply: &mut &[u8]) -> Result<u32> {
    Ok(u32::from_le_bytes(take(reply, 4)?.try_into()?))
}

/// What a monitor or a core answers once a reset has taken its image, or the first pieces of one.
fn suggests_reset(status: u32) -> bool {
    [error::BAD_ACCESS, error::NO_SUCH_ENTRY, error::ABORTED].contains(&status)
}

/// A monitor does not say which of an image's needs it cannot meet, so the advice goes by the image.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ImageRefused {
    status: u32,
    message: String,
}

/// A request that counts on kept keys has found no image.
#[derive(Debug, thiserror::Error)]
#[error("the board seems to have been reset, which has erased its keys")]
pub struct KeysLost;

impl ImageRefused {
    pub fn is_locked(&self) -> bool {
        self.status == error::LOCKED
    }

    /// Whether an older bitstream may be the cause.
    pub fn is_too_new(&self) -> bool {
        [error::UNSUPPORTED, error::TOO_LONG].contains(&self.status)
    }
}

fn meaning_of(status: u32) -> String {
    match isa::known_error(status) {
        Some(KnownError { name, meaning, .. }) => format!("{meaning} ({name})"),
        None => format!("error {status}"),
    }
}

fn refusal(image: &[u8], status: u32) -> String {
    let Some(KnownError { name, meaning, .. }) = isa::known_error(status) else {
        return format!("the driver refused the image with error {status}");
    };
    let mut text = match status {
        error::TOO_LONG => format!("the image is too long for the monitor ({name})"),
        _ => format!("the driver refused the image: {meaning} ({name})"),
    };
    let has_keys = |image: Image| features_field::WRITTEN_KEYS.get(image.needs.features) == 1;
    if status == error::UNSUPPORTED && Image::from_bytes(image).is_ok_and(has_keys) {
        return text + ". It has a `.key`, which needs a core with `written_keys`";
    }
    let words = image.as_chunks().0.get(header::PROGRAM_WORDS as usize);
    let words = words.map_or(0, |&word| u32::from_le_bytes(word));
    if [error::UNSUPPORTED, error::TOO_LONG].contains(&status) && words > FIRST_FAST_WORDS {
        text += &format!(
            ". It has {words} program words, and an older bitstream may hold fewer: load a new \
             bitstream, or assemble for the old one with `--set program_words={FIRST_FAST_WORDS}` \
             ({FIRST_MAX_WORDS} for `max`)"
        );
    }
    text
}

pub struct Monitor<L> {
    pub link: L,
    sequence: u8,
    /// The image that was loaded last.
    image: Option<Vec<u8>>,
    /// The board may have been reset since then.
    in_doubt: bool,
    pub(super) keeps_keys: bool,
    pub(super) traffic: usize,
    /// The image's entries that write keys.
    writing_entries: Vec<u32>,
}

/// How one attempt at a request ended.
enum Answer {
    Reply {
        status: u32,
        body: Vec<u8>,
    },
    /// Bytes were still coming, but no frame.
    Printing,
    Lost,
}

impl<L: Link> Monitor<L> {
    fn new(link: L) -> Self {
        Monitor {
            link,
            sequence: 0,
            image: None,
            in_doubt: false,
            keeps_keys: false,
            traffic: 0,
            writing_entries: Vec::new(),
        }
    }

    /// Waits for the monitor to start. What the machine prints until then goes to `console`.
    pub fn await_boot(mut link: L, console: &mut impl Write) -> Result<Self> {
        let mut text = Vec::new();
        while !text.ends_with(READY_LINE) {
            let byte = link.receive(L::PATIENCE)?.context("the simulator has fallen silent")?;
            text.push(byte);
            if byte != b'\r' {
                console.write_all(&[byte])?;
                console.flush()?;
            }
        }
        Ok(Monitor::new(link))
    }

    /// Finds a monitor that is running already. Once it answers, no reply to an earlier host can follow.
    pub fn join(link: L) -> Result<Self> {
        let mut monitor = Monitor::new(link);
        monitor.ask(Request::Ping, &[], 0)?;
        Ok(monitor)
    }

    fn next_head(&mut self, request: Request) -> [u8; 3] {
        self.sequence = self.sequence.wrapping_add(1);
        [VERSION, request as u8, self.sequence]
    }

    /// Sends a request once, and waits through the signs of life of up to `cycles` cycles.
    fn attempt(
        &mut self,
        head: [u8; 3],
        body: &[u8],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<Answer> {
        frame::send(&mut self.link, &[&head, body].concat())?;
        self.traffic += head.len() + body.len() + frame::OVERHEAD;
        let (mut wait, mut strays) = (L::PATIENCE, 0);
        for frames in 0..STRAY_FRAMES + cycles / PROGRESS_CYCLES {
            let received = frame::receive(&mut self.link, wait)?;
            self.in_doubt |= !matches!(received, Received::Empty | Received::Payload(_));
            match received {
                Received::Silence => break,
                Received::Unfinished => return Ok(Answer::Printing),
                Received::Empty => {
                    wait = L::PATIENCE;
                    progress(frames * PROGRESS_CYCLES);
                }
                Received::Payload(reply) if reply.starts_with(&head) => {
                    self.traffic += reply.len() + frame::OVERHEAD;
                    let mut body = &reply[head.len()..];
                    return Ok(Answer::Reply { status: take_word(&mut body)?, body: body.into() });
                }
                Received::Payload(reply)
                    if reply.first().is_some_and(|&version| version != VERSION) =>
                {
                    bail!("the monitor speaks version {}, not {VERSION}", reply[0])
                }
                // It may still be at work on a request that was sent twice.
                Received::Payload(reply)
                    if reply
                        .get(1)
                        .is_some_and(|&command| u32::from(command) != monitor::GARBLED) =>
                {
                    wait = L::PATIENCE
                }
                _ if strays == STRAY_FRAMES => break,
                _ => (wait, strays) = (SETTLING, strays + 1),
            }
        }
        Ok(Answer::Lost)
    }

    /// The status and body of the reply to a request that is safe to repeat. A run of `cycles` may
    /// still be under way.
    fn ask(&mut self, request: Request, body: &[u8], cycles: u64) -> Result<(u32, Vec<u8>)> {
        self.ask_with_progress(request, body, cycles, &mut |_| {})
    }

    fn ask_with_progress(
        &mut self,
        request: Request,
        body: &[u8],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(u32, Vec<u8>)> {
        let head = self.next_head(request);
        // Only a device that has taken an image is known to be a board.
        let mut spare = if self.image.is_some() { BOOT_ATTEMPTS } else { 0 };
        let mut attempts = 0;
        while attempts < L::ATTEMPTS {
            match self.attempt(head, body, cycles, progress)? {
                Answer::Reply { status, body } => return Ok((status, body)),
                Answer::Printing if spare > 0 => spare -= 1,
                _ => attempts += 1,
            }
        }
        bail!("no whole reply came from the monitor in {} attempt(s)", L::ATTEMPTS)
    }

    fn settle_doubt(&mut self, cycles: u64) -> Result<()> {
        if self.in_doubt {
            let image = self.image.clone().context("no image is loaded")?;
            self.send_image(&image, cycles).context("cannot load the image again")?;
        }
        Ok(())
    }

    /// The status and body of a reply that is known to come from our image.
    fn ask_to_run(
        &mut self,
        request: &[u8],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(u32, Vec<u8>)> {
        for attempt in 1..=L::ATTEMPTS {
            self.settle_doubt(cycles)?;
            let head = self.next_head(Request::Run);
            if let Answer::Reply { status, body } = self.attempt(head, request, cycles, progress)? {
                // A core that is reset by itself prints nothing. The same error twice is the job's.
                self.in_doubt |= suggests_reset(status) && attempt == 1 && attempt < L::ATTEMPTS;
                if !self.in_doubt {
                    return Ok((status, body));
                }
            }
            self.in_doubt = true;
        }
        bail!(
            "no sound reply came from the monitor in {} attempt(s): the board keeps being reset, or \
             the line spoils bytes",
            L::ATTEMPTS
        )
    }

    /// For a request that counts on the keys in the core.
    fn ask_keeping(
        &mut self,
        request: Request,
        body: &[u8],
        cycles: u64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(u32, Vec<u8>)> {
        let (status, reply) = self.ask_with_progress(request, body, cycles, progress)?;
        // A link that is never tried twice leads to a simulator, which nothing resets.
        ensure!(!suggests_reset(status) || L::ATTEMPTS == 1, KeysLost);
        Ok((status, reply))
    }

    /// An older monitor has an empty one.
    pub fn describe(&mut self) -> Result<Description> {
        let (0, reply) = self.ask(Request::Describe, &[], 0)? else {
            return Ok(Description::default());
        };
        let mut reply = reply.as_slice();
        let (image_crc, length) = (take_word(&mut reply)?, take_word(&mut reply)?);
        Description::from_reply(image_crc, take(&mut reply, length as usize)?)
    }

    pub fn load(&mut self, image: &[u8]) -> Result<()> {
        (self.image, self.in_doubt, self.keeps_keys) = (None, true, false);
        self.send_image(image, 0)?;
        self.image = Some(image.into());
        let parsed = Image::from_bytes(image);
        let writes = |&entry: &u32| parsed.as_ref().is_ok_and(|image| image.kept_slots(entry) != 0);
        self.writing_entries = (0..constant::ENTRY_SLOTS).filter(writes).collect();
        Ok(())
    }

    fn send_image(&mut self, image: &[u8], cycles: u64) -> Result<()> {
        let status = if image.len() <= ONE_FRAME_BYTES {
            match self.ask(Request::Load, image, cycles)?.0 {
                error::TOO_LONG => self.send_in_pieces(image, cycles)?.unwrap_or(error::TOO_LONG),
                status => status,
            }
        } else {
            match self.send_in_pieces(image, cycles)? {
                Some(status) => status,
                None => self.ask(Request::Load, image, cycles)?.0,
            }
        };
        self.in_doubt = status != 0;
        ensure!(status == 0, ImageRefused { status, message: refusal(image, status) });
        Ok(())
    }

    /// The load's status, or None from a monitor that takes no pieces. After a reset it starts over.
    fn send_in_pieces(&mut self, image: &[u8], cycles: u64) -> Result<Option<u32>> {
        for _ in 0..L::ATTEMPTS {
            let status = match self.ask(Request::LoadBegin, &[], cycles)? {
                (0, reply) => self.send_pieces(image, take_word(&mut &*reply)? as usize)?,
                (error::UNSUPPORTED, _) => return Ok(None),
                (status, _) => status,
            };
            if !suggests_reset(status) {
                return Ok(Some(status));
            }
        }
        bail!(
            "the monitor lost the image's pieces in {} attempt(s): is it being reset?",
            L::ATTEMPTS
        )
    }

    fn send_pieces(&mut self, image: &[u8], longest: usize) -> Result<u32> {
        let length = longest.clamp(1, PIECE_BYTES);
        for (index, piece) in image.chunks(length).enumerate() {
            let offset = (index * length) as u32;
            let (status, _) =
                self.ask(Request::LoadPiece, &[&offset.to_le_bytes(), piece].concat(), 0)?;
            if status != 0 {
                return Ok(status);
            }
        }
        Ok(self.ask(Request::LoadEnd, &[], 0)?.0)
    }

    pub fn exit(&mut self) -> Result<()> {
        let (status, _) = self.ask(Request::Exit, &[], 0)?;
        ensure!(status == 0, "the monitor refused to exit, with error {status}");
        Ok(())
    }
}

impl<L: Link> Runner for Monitor<L> {
    fn run(&mut self, job: &Job, progress: &mut dyn FnMut(u64)) -> Result<Outcome> {
        let mut body = Message::default();
        body.word(job.entry).word(job.max_cycles as u32).word((job.max_cycles >> 32) as u32);
        body.word(job.output_slots.len() as u32);
        for &slot in &job.output_slots {
            body.word(slot);
        }
        body.operands(&job.inputs);

        let (code, reply) = if self.keeps_keys {
            self.ask_keeping(Request::RunKeeping, &body.0, job.max_cycles, progress)?
        } else {
            let answer = self.ask_to_run(&body.0, job.max_cycles, progress)?;
            // The monitor can discard a written key only by unloading its image.
            self.in_doubt |= self.writing_entries.contains(&job.entry);
            answer
        };
        if code != 0 {
            return Ok(Outcome::Failed { code });
        }
        let mut reply = reply.as_slice();
        let cycles = u64::from_le_bytes(take(&mut reply, 8)?.try_into()?);
        let mut outputs = Vec::new();
        for _ in &job.output_slots {
            let length = take_word(&mut reply)? as usize;
            outputs.push(BigUint::from_bytes_be(take(&mut reply, length)?));
        }
        let (products, product_cycles) = (take_word(&mut reply)?, take_word(&mut reply)?);
        Ok(Outcome::Done { outputs, timing: Timing { cycles, products, product_cycles } })
    }

    fn keep_keys(&mut self, keys: &[Operand]) -> Result<()> {
        if !self.keeps_keys {
            self.settle_doubt(0)?;
        }
        let mut body = Message::default();
        match self.ask_keeping(Request::GiveKeys, &body.operands(keys).0, 0, &mut |_| {})?.0 {
            0 => self.keeps_keys = true,
            error::UNSUPPORTED => bail!(
                "the board's monitor is too old to keep keys from run to run; load a new bitstream"
            ),
            status => bail!("the core refused the keys: {}", meaning_of(status)),
        }
        Ok(())
    }

    fn lock(&mut self) -> Result<()> {
        match self.ask_keeping(Request::Lock, &[], 0, &mut |_| {})?.0 {
            0 => Ok(()),
            error::UNSUPPORTED => bail!(NO_VAULT),
            status => bail!("the core refused the lock: {}", meaning_of(status)),
        }
    }

    /// No later host may use these keys, unless they are locked in.
    fn finish(&mut self) -> Result<()> {
        if std::mem::take(&mut self.keeps_keys) {
            self.ask(Request::DiscardKeys, &[], 0)?;
            self.in_doubt = true;
        }
        Ok(())
    }
}
