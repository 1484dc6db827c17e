//! The fields of the DLM's lock events.

use super::mode::Mode;
use super::span::Outcome;
use crate::text::escape::hex_byte;
use crate::trace::words::{c_int, decimal, hexadecimal, is_digits, pairs};

/// The DLM's limit on a resource's name, in bytes.
const LONGEST_NAME: usize = 64;

// These are the error numbers of the traced Linux kernel. The C library here might have others.
const EAGAIN: i32 = -11;
const EDEADLK: i32 = -35;
const ETIMEDOUT: i32 = -110;
const EINPROGRESS: i32 = -115;
const ECANCEL: i32 = -0x10001;
const EUNLOCK: i32 = -0x10002;

// The bits of an answer's sb_flags.
const DEMOTED: u8 = 1;
const VALNOTVALID: u8 = 2;
const ALTMODE: u8 = 4;

/// One event in the life of a lock.
pub struct LockEvent<'a> {
    pub lockspace: u32,
    pub lock: u32,
    /// The resource's name, in hex. It is empty on kernels that trace no names.
    pub hex_name: &'a [u8],
    pub action: LockAction,
}

/// What a lock event says. A call into the DLM is traced twice, as it starts and as it returns, and the
/// answer is traced apart from both.
#[derive(Clone, Copy)]
pub enum LockAction {
    Request(Request),
    RequestReturned {
        mode: Mode,
        accepted: bool,
    },
    Unlock,
    UnlockReturned {
        accepted: bool,
    },
    /// A cancel, or its return. Only the request's answer tells whether it did anything.
    Cancel,
    Answer(Answer),
    BlockingCallback {
        wanted: Mode,
    },
}

/// A request for a new lock, or to convert a lock to another mode.
#[derive(Clone, Copy)]
pub struct Request {
    pub mode: Mode,
    pub converts: bool,
    /// The mode that will do if `mode` cannot be granted. It is unknown if the request names none.
    pub alternative: Mode,
}

/// The DLM's answer to a request or an unlock. The kernel calls it a completion callback, or ast.
#[derive(Clone, Copy)]
pub struct Answer {
    pub outcome: Outcome,
    /// The lock lost its old mode while it waited to be converted.
    pub demoted: bool,
    pub in_alternative_mode: bool,
}

/// Why an event's fields cannot be read.
pub enum FieldFault {
    Damaged,
    /// They are from `trace-cmd report -R`, which prints names as raw bytes, even newlines.
    Raw,
}

/// The text of the fields that matter here, where the event has them.
#[derive(Default)]
struct FieldTexts<'a> {
    lockspace: Option<&'a [u8]>,
    lock: Option<&'a [u8]>,
    mode: Option<&'a [u8]>,
    flags: Option<&'a [u8]>,
    status: Option<&'a [u8]>,
    name: Option<&'a [u8]>,
}

impl<'a> LockEvent<'a> {
    /// Reads a lock event. It gives None for events of other kinds.
    pub fn parse(tracepoint: &[u8], text: &'a [u8]) -> Result<Option<Self>, FieldFault> {
        let action_of: fn(&FieldTexts) -> Option<LockAction> = match tracepoint {
            b"dlm_lock_start" => |fields| fields.request().map(LockAction::Request),
            b"dlm_lock_end" => |fields| {
                // A request that is refused at once still gets its answer.
                let accepted = matches!(fields.status()?, 0 | EINPROGRESS | EAGAIN | EDEADLK);
                Some(LockAction::RequestReturned { mode: fields.mode()?, accepted })
            },
            b"dlm_unlock_start" => |fields| fields.unless_cancel(LockAction::Unlock),
            b"dlm_unlock_end" => |fields| {
                fields.unless_cancel(LockAction::UnlockReturned {
                    accepted: matches!(fields.status()?, 0 | EUNLOCK),
                })
            },
            b"dlm_ast" => |fields| fields.answer().map(LockAction::Answer),
            b"dlm_bast" => |fields| Some(LockAction::BlockingCallback { wanted: fields.mode()? }),
            _ => return Ok(None),
        };
        let fields = FieldTexts::split(text);
        if fields.mode.is_some_and(is_digits) || fields.flags.is_some_and(is_digits) {
            return Err(FieldFault::Raw);
        }
        let event = || {
            let hex_name = fields.name.unwrap_or_default();
            let is_name = hex_name.len() <= 2 * LONGEST_NAME
                && hex_name.len().is_multiple_of(2)
                && hex_name.iter().all(u8::is_ascii_hexdigit);
            let (lockspace, lock) = (decimal(fields.lockspace?)?, hexadecimal(fields.lock?)?);
            is_name.then_some(LockEvent { lockspace, lock, hex_name, action: action_of(&fields)? })
        };
        event().map(Some).ok_or(FieldFault::Damaged)
    }

    pub fn name(&self) -> Vec<u8> {
        self.hex_name.chunks_exact(2).filter_map(|pair| hex_byte(pair[0], pair[1])).collect()
    }
}

impl<'a> FieldTexts<'a> {
    fn split(text: &'a [u8]) -> Self {
        let mut fields = FieldTexts::default();
        for (key, value) in pairs(text) {
            let field = match key {
                b"ls_id" => &mut fields.lockspace,
                b"lkb_id" => &mut fields.lock,
                b"mode" => &mut fields.mode,
                b"flags" | b"sb_flags" => &mut fields.flags,
                b"error" | b"sb_status" => &mut fields.status,
                b"res_name" => &mut fields.name,
                _ => continue,
            };
            field.get_or_insert(value);
        }
        fields
    }

    fn mode(&self) -> Option<Mode> {
        Mode::parse(self.mode?)
    }

    fn status(&self) -> Option<i32> {
        c_int(self.status?)
    }

    fn flag_names(&self) -> Option<impl Iterator<Item = &'a [u8]>> {
        Some(self.flags?.split(|&byte| byte == b'|').filter(|name| !name.is_empty()))
    }

    fn has_flag(&self, wanted: &[u8]) -> Option<bool> {
        Some(self.flag_names()?.any(|name| name == wanted))
    }

    fn unless_cancel(&self, action: LockAction) -> Option<LockAction> {
        Some(if self.has_flag(b"CANCEL")? { LockAction::Cancel } else { action })
    }

    fn request(&self) -> Option<Request> {
        let alternative = match (self.has_flag(b"ALTPR")?, self.has_flag(b"ALTCW")?) {
            (true, _) => Mode::ProtectedRead,
            (_, true) => Mode::ConcurrentWrite,
            _ => Mode::Unknown,
        };
        Some(Request { mode: self.mode()?, converts: self.has_flag(b"CONVERT")?, alternative })
    }

    fn answer(&self) -> Option<Answer> {
        let bit = |name: &[u8]| match name {
            b"DEMOTED" => Some(DEMOTED),
            b"VALNOTVALID" => Some(VALNOTVALID),
            b"ALTMODE" => Some(ALTMODE),
            _ => hexadecimal::<u64>(name.strip_prefix(b"0x")?).map(|bits| bits as u8),
        };
        let mut flags = self.flag_names()?.try_fold(0, |flags, name| Some(flags | bit(name)?))?;
        let mut status = self.status()?;
        // Since Linux 6.10 the two may be swapped, which leaves only the status's low byte.
        if flags > DEMOTED | VALNOTVALID | ALTMODE || status > 0 {
            let whole = [ECANCEL, EUNLOCK].into_iter().find(|&whole| whole as u8 == flags);
            (flags, status) = (status as u8, whole.unwrap_or(flags.cast_signed().into()));
        }
        let outcome = match status {
            0 => Outcome::Granted,
            EUNLOCK => Outcome::Unlocked,
            ECANCEL | ETIMEDOUT => Outcome::Cancelled,
            EDEADLK => Outcome::Deadlock,
            _ => Outcome::Refused,
        };
        Some(Answer { outcome, demoted: flags & DEMOTED != 0, in_alternative_mode: flags & ALTMODE != 0 })
    }
}
