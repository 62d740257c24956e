//! See [`lazaretto_fuzz::COLUMNS`].
#![no_main]

lazaretto_fuzz::target!(COLUMNS);
