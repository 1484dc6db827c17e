//! One line of a call chain: `ADDRESS SYMBOL+0xOFFSET (MODULE)`.

use bstr::ByteSlice;

use super::{Options, symbol};
use crate::trace::words::{is_digits, is_hex};

const UNKNOWN: &[u8] = b"[unknown]";

/// A frame as perf printed it.
pub struct PerfFrame<'a> {
    address: &'a [u8],
    /// The symbol without its offset.
    symbol: &'a [u8],
    pub has_offset: bool,
    /// The executable or library, which perf calls the DSO.
    pub module: Option<&'a [u8]>,
}

impl<'a> PerfFrame<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let text = text.trim_ascii();
        let (address, rest) = text.split_at(memchr::memchr(b' ', text).unwrap_or(text.len()));
        if !is_hex(address) || address.len() > 16 {
            return None;
        }
        let (symbol, module) = match module_start(rest) {
            Some(open) => (rest[..open].trim_ascii(), Some(&rest[open + 1..rest.len() - 1])),
            None => (rest.trim_ascii(), None),
        };
        let digits = symbol.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let bare = symbol[..symbol.len() - digits].strip_suffix(b"+0x");
        Some(PerfFrame { address, symbol: bare.unwrap_or(symbol), has_offset: bare.is_some(), module })
    }

    /// Replaces `identity` with all that the frame's names depend on, so that it can be a key to them.
    pub fn write_identity(&self, identity: &mut Vec<u8>, options: &Options) {
        identity.clear();
        identity.extend_from_slice(self.symbol);
        identity.push(b'\n');
        identity.extend_from_slice(self.module.unwrap_or_default());
        if options.addresses && self.is_unknown() {
            identity.push(b'\n');
            identity.extend_from_slice(self.address);
        }
    }

    /// Gives the frame's name, or several, leaf first, where a JIT compiler inlined calls.
    pub fn for_each_name(&self, options: &Options, name: &mut Vec<u8>, mut visit: impl FnMut(&[u8])) {
        let mut outermost = self.symbol;
        // perf-map-agent's `unfold` joins the methods with arrows.
        if self.is_jit() && (self.symbol.contains_str("::") || self.symbol.contains(&b';')) {
            while let Some((callers, inlined)) = outermost.rsplit_once_str("->")
                && !(callers.is_empty() || inlined.is_empty() || callers.ends_with(b"operator"))
                && !inlined.starts_with(b" ")
            {
                name.clear();
                symbol::push_tidied(name, inlined);
                name.extend_from_slice(b"_[i]");
                visit(name);
                outermost = callers;
            }
        }
        name.clear();
        if self.is_unknown() {
            self.push_unknown(name, options);
        } else if outermost.is_empty() {
            // Old versions of perf print some symbols as nothing; stackcollapse-perf.pl gives a blank frame.
            name.push(b' ');
        } else if let Some(demangled) = options.demangle.then(|| symbol::demangle(outermost)).flatten() {
            symbol::push_text(name, demangled.as_bytes());
        } else {
            symbol::push_tidied(name, outermost);
        }
        if options.mark_kernel && self.is_kernel() {
            name.extend_from_slice(b"_[k]");
        } else if options.mark_jit && self.is_jit() {
            name.extend_from_slice(b"_[j]");
        }
        visit(name);
    }

    fn is_unknown(&self) -> bool {
        self.symbol == UNKNOWN || (self.symbol.is_empty() && self.module.is_none())
    }

    fn push_unknown(&self, name: &mut Vec<u8>, options: &Options) {
        name.push(b'[');
        symbol::push_text(name, self.file_name().unwrap_or(b"unknown"));
        if options.addresses {
            name.extend_from_slice(b" <");
            name.extend_from_slice(self.address);
            name.push(b'>');
        }
        name.push(b']');
    }

    fn file_name(&self) -> Option<&'a [u8]> {
        let path = self.module.filter(|&module| module != UNKNOWN)?;
        path.strip_suffix(b" (deleted)").unwrap_or(path).rsplit_str("/").next()
    }

    fn is_kernel(&self) -> bool {
        self.file_name().is_some_and(|file| match file {
            b"[heap]" | b"[stack]" => false,
            // `[kernel.kallsyms]` or `[xfs]`, but not a mapping that a program named.
            [b'[', inside @ ..] => inside.find_byteset(b" :").is_none(),
            _ => {
                let is_module = file.ends_with(b".ko") || file.contains_str(".ko.");
                is_module || file.starts_with(b"vmlinux") || file.ends_with(b"vmlinux")
            }
        })
    }

    fn is_jit(&self) -> bool {
        self.file_name().is_some_and(|file| {
            let pid = file.strip_prefix(b"perf-").and_then(|rest| rest.strip_suffix(b".map"));
            pid.is_some_and(is_digits) || file.starts_with(b"jitted-") || file.starts_with(b"[JIT")
        })
    }
}

/// Where the module's parenthesis opens. Both the symbol and the module's path may hold others.
fn module_start(text: &[u8]) -> Option<usize> {
    if !text.ends_with(b")") {
        return None;
    }
    let mut depth = 0;
    let balanced = memchr::memrchr2_iter(b'(', b')', text).find(|&at| {
        depth += if text[at] == b')' { 1 } else { -1 };
        depth == 0
    });
    balanced.filter(|&open| text[..open].ends_with(b" ")).or_else(|| Some(text.rfind(" (/")? + 1))
}

/// Reads what `perf script -F +srcline` prints under a frame: a file and a line, such as `file.c:77`. That is
/// empty where perf has no debug information, and prints `libc.so[9a2f]` or `??:0`.
pub fn parse_source_line(text: &[u8]) -> Option<&[u8]> {
    let place = text.strip_prefix(b"  ")?;
    let place = place.strip_suffix(b" (inlined)").unwrap_or(place).trim_ascii_start();
    match (place.rsplit_once_str(":"), place.rsplit_once_str("[")) {
        (Some((b"" | b"??", line)), _) if is_digits(line) => Some(b""),
        (Some((_, line)), _) if is_digits(line) => Some(place),
        (_, Some((_, [address @ .., b']']))) if is_hex(address) => Some(b""),
        _ => None,
    }
}
