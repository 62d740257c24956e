//! See [`lazaretto_fuzz::IMPORT`].
#![no_main]

lazaretto_fuzz::target!(IMPORT);
