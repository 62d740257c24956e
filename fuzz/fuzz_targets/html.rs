//! See [`lazaretto_fuzz::HTML`].
#![no_main]

lazaretto_fuzz::target!(HTML);
