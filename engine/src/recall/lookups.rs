//! Rows that a query names outright: the slot that it asks for, or an article of a statute.

use crate::model::{Comparison, Expression, Field, Result};
use crate::store::{Found, Search};
use crate::text::chunk::article_asked;

use super::Asked;

/// Of each shard. More would only be further copies.
const MOST_NAMED: usize = 64;

impl Asked<'_> {
    pub(super) fn slot(&self) -> Option<String> {
        self.policy.slots.asked(&self.request.query)
    }

    pub(super) fn named_rows(&self, search: &Search) -> Result<Vec<Found>> {
        let article = || {
            article_asked(&self.request.query)
                .map(|it| Expression::number(Field::Article, Comparison::Equal, it))
        };
        let Some(test) =
            self.slot().map(|key| Expression::equals(Field::Key, key)).or_else(article)
        else {
            return Ok(Vec::new());
        };
        let mut rows = Vec::new();
        for (index, view) in search.views.iter().enumerate() {
            for row in view.clone().filtered(&test)?.mask().rows().take(MOST_NAMED) {
                rows.push(search.found(index, row)?);
            }
        }
        search.complete(&mut rows)?;
        Ok(rows)
    }
}
