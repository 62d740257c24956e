//! See [`lazaretto_fuzz::FILTER`].
#![no_main]

lazaretto_fuzz::target!(FILTER);
