//! `--perm MODE`, as in find(1).

/// A test of the twelve bits of chmod(1).
#[derive(Clone, Copy)]
pub enum PermissionTest {
    Exactly(u16),
    All(u16),
    Any(u16),
}

impl PermissionTest {
    pub fn parse(text: &str) -> Option<PermissionTest> {
        Some(match text.split_at_checked(1)? {
            ("-", mode) => PermissionTest::All(parse_mode(mode)?),
            ("/", mode) => PermissionTest::Any(parse_mode(mode)?),
            _ => PermissionTest::Exactly(parse_mode(text)?),
        })
    }

    #[inline]
    pub fn holds(self, perm: u16) -> bool {
        match self {
            PermissionTest::Exactly(bits) => perm == bits,
            PermissionTest::All(bits) => perm & bits == bits,
            PermissionTest::Any(bits) => perm & bits != 0 || bits == 0,
        }
    }

    pub(super) fn as_option(self) -> Vec<u8> {
        let (sign, bits) = match self {
            PermissionTest::Exactly(bits) => ("", bits),
            PermissionTest::All(bits) => ("-", bits),
            PermissionTest::Any(bits) => ("/", bits),
        };
        format!("--perm {sign}{bits:o}").into_bytes()
    }
}

/// An octal mode, or what chmod would make of the mode 0 by clauses such as `u=rw,go+r`.
fn parse_mode(text: &str) -> Option<u16> {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return u16::from_str_radix(text, 8).ok().filter(|&bits| bits <= 0o7777);
    }
    let bits_of = |letters: &str, known: &str, bits: &[u16]| {
        letters.chars().try_fold(0, |all, letter| Some(all | bits[known.find(letter)?]))
    };
    text.split(',').try_fold(0, |mode, clause| {
        let (who, rest) = clause.split_at(clause.find(['+', '-', '='])?);
        let who = bits_of(if who.is_empty() { "a" } else { who }, "ugoa", &[0o4700, 0o2070, 0o1007, 0o7777])?;
        let bits = who & bits_of(&rest[1..], "rwxst", &[0o444, 0o222, 0o111, 0o6000, 0o1000])?;
        Some(match &rest[..1] {
            "+" => mode | bits,
            "-" => mode & !bits,
            _ => mode & !who | bits,
        })
    })
}
