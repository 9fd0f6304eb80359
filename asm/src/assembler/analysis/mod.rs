//! What the assembler proves and learns about a program, on its graph of steps.
//!
//! # Where a secret could hide
//!
//! Whatever an instruction writes is secret if anything that it reads is. That rule is sound only
//! if it leaves no read out, so this goes through all the state of the machine. *Leftovers* are
//! what dead numbers, other entries and earlier runs have left there, and always count as secret.
//! The paths start at `asm/src/assembler`.
//!
//! ## Registers
//!
//! - **Named registers** carry a secret as an operand, a flag, an index or a modulus. All four
//!   count as reads of the instruction. If one entry of a table is secret, the whole table is.
//!   (`expand/instructions.rs`)
//! - **Pointers** can depend on a secret, since `swap`, `sel` and an index work by choosing one.
//!   The result is then secret, and a pointer changes only addresses. (The same file)
//! - **Lengths** can hold a secret: the program word `div` leaves its remainder in a length, and
//!   `sel` copies one. But a built-in row takes its length from the result's register or from the
//!   modulus's size. And `size(a)` makes sure that `a` has been given its length. A replaced routine
//!   may take another operand's length, which is then as secret as whatever can set it.
//!   (`expand/value.rs`, `analysis/access.rs`, `analysis/feedback.rs`)
//! - **A machine register that several variables share** could still hold a dead secret, as a small
//!   value or a pointer. The assembler refuses to read a variable that may not have been written. A
//!   register that `swap` renames, or that `size` measures, is never shared. (`link/numbering.rs`)
//! - **The current context and index** could point a row at the registers of another modulus. Each
//!   instruction sets them before it uses them. Any other use counts as reading leftovers.
//!   (`footprint.rs`)
//!
//! ## State inside the units
//!
//! - **The last linear row's flag, bit length and low bits** outlast the row. A user's row can read
//!   them with `carry` or `m_when=flag`, and a replaced routine can leave old ones for `take`. So
//!   the assembler treats them as one more register, which every instruction with a linear row
//!   writes. (`analysis/access.rs`)
//! - **The engine's quotient constant** outlasts a product, and a user's product may not load its
//!   own. It is treated as one more register too. (The same file)
//! - **The sum unit's flag** is read by a queued row with `m_when=flag`. Only built-in routines are
//!   queued, and in each, the first row sets the flag that the second reads. (`optimise/queue.rs`)
//! - **The hash unit's state and schedule** still hold what the last hash left. But each row loads
//!   all of both before it uses them, and the instruction fills its operands up with zeros. Users'
//!   rows cannot reach the unit. (`expand/row_rules.rs`)
//! - **The polynomial unit's summary** is read only by the instruction whose row has left it. It also
//!   counts as a part of the linear unit's, for users' routines. (`analysis/access.rs`)
//! - **The sponge's state** lasts from row to row, so it is one more register, which `sponge_start`
//!   writes and which no path can read before that. Only public counts move its position in a
//!   block, on which its time depends. (`expand/sponge.rs`)
//!
//! ## Memory
//!
//! - **Digits that several registers share** could still hold a dead secret, which a read before
//!   the first write would find. The assembler refuses to read a register that may not have been
//!   written, or a residue whose modulus has been set again since. (`analysis/unset.rs`,
//!   `analysis/lifetimes.rs`)
//! - **Table entries** have the same risk, but only the run knows which of them have been written.
//!   So each `setmod` marks every entry as unwritten, in each table of its modulus that may be used
//!   later. Reading such an entry is an error. Tables of other kinds are cleared as a run starts.
//!   (`voiding.rs`)
//! - **Tables of polynomials** have a mark in each entry's machine register. Their indices must be
//!   public, so that reading an unwritten entry can end the run at once. (`expand/polynomials.rs`)
//! - **Digits on their way to memory** have not yet replaced the old ones, so a row that reads too
//!   early gets those. Built-in rows wait. If a user's row might not wait long enough, it counts as
//!   reading leftovers. (`footprint.rs`, `analysis/overlap.rs`, `optimise/queue.rs`)
//!
//! ## What lasts from run to run
//!
//! - **An earlier run,** of this entry or another, may have left a secret in any of the places
//!   above. So each entry gives its registers their pointers afresh. If the image has any secret at
//!   all, the flag and the quotient constant count as secret from the start. (`link/encode.rs`,
//!   `analysis/secrets.rs`)
//! - **Written keys** are meant to be read by later runs. A key is always secret, and `keep` takes
//!   only a public size for it. A key is valid only after a run that has really executed its
//!   `keep`, and an entry checks that a key is valid before it reads it. (`analysis/keys.rs`,
//!   `analysis/secrets.rs`)
//! - **The run's first error, and which inputs are valid,** hold no secret that a program can read.
//!   No instruction reads the error, and validity is public.

mod access;
pub mod algorithms;
mod dependence;
pub mod doomed;
mod explain;
mod exposure;
mod feedback;
pub mod graph;
pub mod keys;
pub mod lifetimes;
pub mod locking;
pub mod masks;
mod nonces;
pub mod overlap;
pub mod repointing;
pub mod secrets;
mod spread;
pub mod states;
pub mod unset;
