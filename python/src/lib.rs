//! The extension module behind the `lazaretto` Python package.
