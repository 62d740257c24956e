//! Lazaretto's embedding models.
