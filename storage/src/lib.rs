//! Lazaretto's log, tables, mapped files and manifest.
