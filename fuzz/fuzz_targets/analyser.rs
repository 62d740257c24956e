//! See [`lazaretto_fuzz::ANALYSER`].
#![no_main]

lazaretto_fuzz::target!(ANALYSER);
