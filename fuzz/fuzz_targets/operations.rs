//! See [`lazaretto_fuzz::OPERATIONS`].
#![no_main]

lazaretto_fuzz::target!(OPERATIONS);
