//! See [`lazaretto_fuzz::POSTINGS`].
#![no_main]

lazaretto_fuzz::target!(POSTINGS);
