mod compare;
mod plain;
mod robustness;
mod screen;
mod secrets;
mod slots;
