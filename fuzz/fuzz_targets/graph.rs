//! See [`lazaretto_fuzz::GRAPH`].
#![no_main]

lazaretto_fuzz::target!(GRAPH);
