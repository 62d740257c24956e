//! Sets of small numbers, as the bits of an integer.

/// The members of `set`, ascending.
#[inline]
pub(super) fn places(mut set: u128) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
