//! See [`lazaretto_fuzz::TARGETS`].
#![no_main]

lazaretto_fuzz::target!(TARGETS);
