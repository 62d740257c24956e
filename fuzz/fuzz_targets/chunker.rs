//! See [`lazaretto_fuzz::CHUNKER`].
#![no_main]

lazaretto_fuzz::target!(CHUNKER);
