//! See [`lazaretto_fuzz::SEGMENT`].
#![no_main]

lazaretto_fuzz::target!(SEGMENT);
