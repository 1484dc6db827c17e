//! JSON that can stand unescaped in the text of an XML or HTML element, whatever its strings hold.
//!
//! Strings spell `<`, `>`, `&`, control characters and the two characters that XML forbids as `\uXXXX`.
//! The script gets back exactly the string that Rust had. Pass a name that is raw bytes through
//! [`legible`](crate::render::markup::legible) first.

use crate::text::escape::push_json_string_escaping;

/// A value that can be passed to a page's script.
pub trait ToJson {
    fn push_json(&self, out: &mut Vec<u8>);
}

/// A JSON object, built field by field: `Object::new().with("top", 40).with("names", &names)`.
#[derive(Default)]
pub struct Object {
    /// The fields so far, as JSON with commas between them.
    fields: Vec<u8>,
}

impl Object {
    pub fn new() -> Object {
        Object::default()
    }

    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToJson) -> Object {
        if !self.fields.is_empty() {
            self.fields.push(b',');
        }
        name.push_json(&mut self.fields);
        self.fields.push(b':');
        value.push_json(&mut self.fields);
        self
    }
}

impl ToJson for Object {
    fn push_json(&self, out: &mut Vec<u8>) {
        out.push(b'{');
        out.extend_from_slice(&self.fields);
        out.push(b'}');
    }
}

impl ToJson for str {
    fn push_json(&self, out: &mut Vec<u8>) {
        push_json_string_escaping(out, self.as_bytes(), |character| {
            matches!(character, '<' | '>' | '&' | '\u{80}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
        });
    }
}

impl ToJson for String {
    fn push_json(&self, out: &mut Vec<u8>) {
        self.as_str().push_json(out);
    }
}

impl ToJson for bool {
    fn push_json(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(if *self { b"true" } else { b"false" });
    }
}

/// JSON has no spelling for infinity or NaN, so they become `null`.
impl ToJson for f64 {
    fn push_json(&self, out: &mut Vec<u8>) {
        let text = if self.is_finite() { self.to_string() } else { "null".into() };
        out.extend_from_slice(text.as_bytes());
    }
}

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const LARGEST_EXACT_INTEGER: f64 = ((1u64 << 53) - 1) as f64;

macro_rules! integers_to_json {
    ($($integer:ty),*) => {$(
        /// An integer that JavaScript would round is written as a string. `BigInt()` and `Number()` take both.
        impl ToJson for $integer {
            fn push_json(&self, out: &mut Vec<u8>) {
                let mut digits = itoa::Buffer::new();
                let digits = digits.format(*self);
                if (*self as f64).abs() <= LARGEST_EXACT_INTEGER {
                    out.extend_from_slice(digits.as_bytes());
                } else {
                    digits.push_json(out);
                }
            }
        }
    )*};
}
integers_to_json!(u8, u16, u32, u64, u128, usize, i32, i64, i128);

impl<T: ToJson + ?Sized> ToJson for &T {
    fn push_json(&self, out: &mut Vec<u8>) {
        (**self).push_json(out);
    }
}

impl<T: ToJson> ToJson for Option<T> {
    fn push_json(&self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.push_json(out),
            None => out.extend_from_slice(b"null"),
        }
    }
}

impl<T: ToJson> ToJson for [T] {
    fn push_json(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            item.push_json(out);
        }
        out.push(b']');
    }
}

impl<T: ToJson, const N: usize> ToJson for [T; N] {
    fn push_json(&self, out: &mut Vec<u8>) {
        self.as_slice().push_json(out);
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn push_json(&self, out: &mut Vec<u8>) {
        self.as_slice().push_json(out);
    }
}

macro_rules! tuple_to_json {
    ($($item:ident $index:tt),*) => {
        /// A tuple is an array whose items may differ in type.
        impl<$($item: ToJson),*> ToJson for ($($item,)*) {
            fn push_json(&self, out: &mut Vec<u8>) {
                [$(&self.$index as &dyn ToJson),*].push_json(out);
            }
        }
    };
}
tuple_to_json!(A 0, B 1);
tuple_to_json!(A 0, B 1, C 2);
tuple_to_json!(A 0, B 1, C 2, D 3);
