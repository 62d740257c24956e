//! See [`lazaretto_fuzz::DOCX`].
#![no_main]

lazaretto_fuzz::target!(DOCX);
