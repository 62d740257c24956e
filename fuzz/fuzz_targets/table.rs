//! See [`lazaretto_fuzz::TABLE`].
#![no_main]

lazaretto_fuzz::target!(TABLE);
