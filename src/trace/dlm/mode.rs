//! Lock modes, and which of them can be held together.

/// What a lock allows its holder, and denies to others. The modes are in order from weak to strong, except
/// that CW and PR cannot be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    /// The request was made before the trace began.
    Unknown,
    Null,
    ConcurrentRead,
    ConcurrentWrite,
    ProtectedRead,
    ProtectedWrite,
    Exclusive,
}

use Mode::*;

impl Mode {
    pub const ALL: [Mode; 7] =
        [Unknown, Null, ConcurrentRead, ConcurrentWrite, ProtectedRead, ProtectedWrite, Exclusive];

    /// Reads the name that a trace prints. IV, the invalid mode, counts as unknown.
    pub fn parse(text: &[u8]) -> Option<Mode> {
        let is_invalid = matches!(text, b"IV" | b"0xffffffff" | b"0xffffffffffffffff");
        Mode::ALL.into_iter().find(|mode| mode.name().as_bytes() == text).or(is_invalid.then_some(Unknown))
    }

    pub fn name(self) -> &'static str {
        ["?", "NL", "CR", "CW", "PR", "PW", "EX"][self as usize]
    }

    pub fn full_name(self) -> &'static str {
        match self {
            Unknown => "unknown mode",
            Null => "null",
            ConcurrentRead => "concurrent read",
            ConcurrentWrite => "concurrent write",
            ProtectedRead => "protected read",
            ProtectedWrite => "protected write",
            Exclusive => "exclusive",
        }
    }

    /// Whether the two are known to exclude each other.
    pub fn conflicts_with(self, other: Mode) -> bool {
        match (self.min(other), self.max(other)) {
            (Unknown | Null, _) => false,
            (ConcurrentRead, stronger) => stronger == Exclusive,
            (weaker, stronger) => weaker != stronger || weaker >= ProtectedWrite,
        }
    }

    /// Like [`Mode::conflicts_with`], but an unknown mode is taken to be the strongest.
    pub fn may_conflict_with(self, other: Mode) -> bool {
        let at_worst = |mode| if mode == Unknown { Exclusive } else { mode };
        at_worst(self).conflicts_with(at_worst(other))
    }

    /// Whether a conversion to `new` only gives something up.
    pub fn converts_down_to(self, new: Mode) -> bool {
        match (self, new) {
            (Unknown, _) => new == Null,
            _ => new != Unknown && new < self && !self.converts_sideways_to(new),
        }
    }

    /// Whether the conversion is between CW and PR, each of which allows something that the other excludes.
    pub fn converts_sideways_to(self, new: Mode) -> bool {
        (self.min(new), self.max(new)) == (ConcurrentWrite, ProtectedRead)
    }
}
