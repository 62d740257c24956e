//! See [`lazaretto_fuzz::LOG`].
#![no_main]

lazaretto_fuzz::target!(LOG);
