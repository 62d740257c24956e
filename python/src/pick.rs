//! A serializer that follows a path into any reply, and converts only what lies at its end.

use std::fmt;

use pyo3::prelude::*;
use pyo3::types::PyInt;
use serde::ser::{self, Impossible, Serialize, Serializer};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step<'a> {
    Field(&'a str),
    Item(usize),
    /// Ends a path: the number of items, in place of the items.
    Size,
}

/// Ends the walk. Finding the part is one way to, so nothing after it is visited.
#[derive(Debug)]
pub(crate) enum Stop<'py> {
    Found(Bound<'py, PyAny>),
    Absent,
    Failed(String),
}

impl fmt::Display for Stop<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Stop<'_> {}

impl ser::Error for Stop<'_> {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::Failed(problem.to_string())
    }
}

type Walked<'py, T = ()> = Result<T, Stop<'py>>;

#[derive(Clone, Copy)]
pub(crate) struct Picker<'a, 'py> {
    pub(crate) py: Python<'py>,
    pub(crate) path: &'a [Step<'a>],
}

impl<'a, 'py> Picker<'a, 'py> {
    pub(crate) fn follow<T: Serialize + ?Sized>(self, value: &T) -> Walked<'py> {
        if !self.path.is_empty() {
            return value.serialize(self);
        }
        Err(pythonize::pythonize(self.py, value).map_or_else(ser::Error::custom, Stop::Found))
    }

    fn enter(self, size: usize) -> Walked<'py, Among<'a, 'py>> {
        match self.path {
            [Step::Size] => Err(Stop::Found(PyInt::new(self.py, size).into_any())),
            [wanted, path @ ..] => Ok(Among {
                wanted: *wanted,
                rest: Self { path, ..self },
                passed: 0,
                is_next: false,
            }),
            [] => Err(Stop::Absent),
        }
    }
}

/// Looks for one of a list's items or an object's fields.
pub(crate) struct Among<'a, 'py> {
    wanted: Step<'a>,
    rest: Picker<'a, 'py>,
    passed: usize,
    /// Whether the last key was the one wanted.
    is_next: bool,
}

impl<'py> Among<'_, 'py> {
    fn visit<T: Serialize + ?Sized>(&self, is_wanted: bool, value: &T) -> Walked<'py> {
        if is_wanted { self.rest.follow(value) } else { Ok(()) }
    }
}

macro_rules! compound {
    ($kind:ident, $py:lifetime, $($methods:tt)*) => {
        impl<$py> ser::$kind for Among<'_, $py> {
            type Ok = ();
            type Error = Stop<$py>;

            $($methods)*

            fn end(self) -> Walked<$py> {
                Err(Stop::Absent)
            }
        }
    };
}

compound! { SerializeSeq, 'py,
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Walked<'py> {
        self.passed += 1;
        self.visit(self.wanted == Step::Item(self.passed - 1), item)
    }
}

compound! { SerializeStruct, 'py,
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Walked<'py> {
        self.visit(self.wanted == Step::Field(name), value)
    }
}

compound! { SerializeMap, 'py,
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Walked<'py> {
        let key = serde_json::to_value(key).map_err(ser::Error::custom)?;
        self.is_next = key.as_str().is_some_and(|name| self.wanted == Step::Field(name));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Walked<'py> {
        self.visit(self.is_next, value)
    }
}

/// Values that no path leads into.
macro_rules! dead_ends {
    ($($method:ident($($argument:ty),*) $(-> $compound:ident)?;)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<dead_ends!(@ok $($compound)?), Self::Error> {
            Err(Stop::Absent)
        }
    )*};
    (@ok) => { () };
    (@ok $compound:ident) => { Self::$compound };
}

impl<'a, 'py> Serializer for Picker<'a, 'py> {
    type Ok = ();
    type Error = Stop<'py>;
    type SerializeSeq = Among<'a, 'py>;
    type SerializeMap = Among<'a, 'py>;
    type SerializeStruct = Among<'a, 'py>;
    type SerializeTuple = Impossible<(), Stop<'py>>;
    type SerializeTupleStruct = Impossible<(), Stop<'py>>;
    type SerializeTupleVariant = Impossible<(), Stop<'py>>;
    type SerializeStructVariant = Impossible<(), Stop<'py>>;

    fn serialize_seq(self, length: Option<usize>) -> Walked<'py, Among<'a, 'py>> {
        self.enter(length.ok_or_else(|| Stop::Failed("a list has no length".into()))?)
    }

    fn serialize_map(self, _: Option<usize>) -> Walked<'py, Among<'a, 'py>> {
        self.enter(0)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Walked<'py, Among<'a, 'py>> {
        self.enter(0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked<'py> {
        self.follow(value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Walked<'py> {
        self.follow(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: &T,
    ) -> Walked<'py> {
        Err(Stop::Absent)
    }

    dead_ends! {
        serialize_bool(bool); serialize_char(char); serialize_str(&str); serialize_bytes(&[u8]);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64);
        serialize_f32(f32); serialize_f64(f64);
        serialize_none(); serialize_unit(); serialize_unit_struct(&str);
        serialize_unit_variant(&str, u32, &str);
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}
