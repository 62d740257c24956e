//! Malformed stores that once made a call panic, or allocate what a file claimed. None may now.

use super::*;
use crate::edits::LARGEST_VARINT;

const SHARDS: usize = 5;
const PARTITIONS: usize = 6;
const TOTAL_LENGTHS: usize = 13;

/// The store with one more entry at the end of its log.
fn with_entry(key: &[u8], value: &[&[u8]]) -> File {
    let mut batches = batches();
    batches.last_mut().unwrap().put(key.into(), value.concat());
    log(&batches, |_| ())
}

/// A segment's file, with one word of a section changed.
fn with_word(kind: &str, section: usize, index: usize, word: u32) -> File {
    sealed(segment(kind), |it| it[section][4 * index..][..4].copy_from_slice(&word.to_le_bytes()))
}

#[test]
fn the_unchanged_store_answers() {
    assert!(answers([manifest(|_| ()), log(&batches(), |_| ()), sealed(run(), |_| ())]));
}

#[test]
fn a_counter_at_the_top_of_its_range_is_damage() {
    assert!(!answers([manifest(|body| drop(body.splice(..1, LARGEST_VARINT)))]));
    assert!(!answers([log(&batches(), |frames| frames[0][1][..8].fill(0xFF))]));
    assert!(!answers([with_entry(b"#", &[&LARGEST_VARINT, &[0, 0, 1, 4]])]));
    assert!(!answers([with_entry(b"Odefault\0", &[&[1], &LARGEST_VARINT, &[0; 33]])]));
    assert!(!answers([with_entry(b"Odefault\0", &[&[9, 1], &[0; 33]])]));
    assert!(!answers([sealed(segment("rows"), |it| it[TOTAL_LENGTHS].fill(0xFF))]));
}

#[test]
fn a_stored_size_is_checked_before_it_is_allocated() {
    assert!(!answers([with_word("vectors", 3, 1, 1 << 24)]));
    assert!(!answers([with_entry(b"#", &[&[99, 0, 0, 1], &LARGEST_VARINT])]));
    assert!(!answers([with_word("rows", SHARDS, 1, u32::MAX)]));
    // The second frame says that the first was synced, so the first is no torn tail.
    assert!(!answers([log(&batches(), |frames| {
        frames[0][0][..4].fill(0xF0);
        frames[1][0][4] = 1;
    })]));
}

#[test]
fn a_row_outside_its_shard_is_damage() {
    assert!(!answers([with_word("rows", SHARDS, 0, u32::MAX)]));
    assert!(!answers([with_word("rows", SHARDS, 0, 1)]));
    assert!(!answers([with_word("rows", PARTITIONS, 5, u32::MAX)]));
}

#[test]
fn a_range_past_its_end_makes_no_call_panic() {
    // A facet's run that starts at the last possible row.
    (SEGMENT.run)(b"\x0a\x00\x01\xd0\x00\x00\xff\xff\xff\xff");
    // A document of the greatest possible length, and status flags past a segment's end.
    (TABLE.run)(b"\x07\x00\x07\x58\x00\x00\x00\x00\x00\x00");
    (TABLE.run)(b"\x99\x00\x00\x0d\x00\x00\x7f\x00\x00\x00");
}

#[test]
fn a_key_without_its_name_is_passed_over() {
    assert!(answers([with_entry(b"O", &[&[1, 0], &[0; 33]])]));
}
