//! See [`lazaretto_fuzz::MANIFEST`].
#![no_main]

lazaretto_fuzz::target!(MANIFEST);
