//! See [`lazaretto_fuzz::SCREEN`].
#![no_main]

lazaretto_fuzz::target!(SCREEN);
