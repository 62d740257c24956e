//! Evaluates a filter to the rows of a shard that pass it.

use std::ops::Range;

use lazaretto_index::Bitset;

use super::facets::{Facet, FacetKey};
use super::segment::section;
use super::shard::Shard;
use crate::model::{Comparison, Expression, Field, Literal, Result};
use crate::schema::Label;
use crate::schema::tables::Reach;

impl Shard<'_> {
    /// Exact within `ranges`; outside them, anything.
    pub(super) fn passing(&self, filter: &Expression, ranges: &[Range<u32>]) -> Result<Bitset> {
        let none = || Bitset::new(self.meta.rows);
        let combine = |parts: &[Expression], mut rows: Bitset, step: fn(&mut Bitset, &Bitset)| {
            for part in parts {
                step(&mut rows, &self.passing(part, ranges)?);
            }
            Ok(rows)
        };
        let mut rows = None;
        match filter {
            Expression::Any(parts) => return combine(parts, none(), Bitset::union),
            Expression::All(parts) => {
                return combine(parts, none().complement(self.meta.rows), Bitset::intersect);
            }
            Expression::Not(inner) => {
                return Ok(self.passing(inner, ranges)?.complement(self.meta.rows));
            }
            Expression::Time(comparison, bound) => {
                let rows = rows.insert(none());
                for range in ranges {
                    for (row, time) in
                        range.clone().zip(self.column::<i64>(section::TIMES, range.clone())?)
                    {
                        rows.set(row, comparison.holds(time.cmp(&bound.0)));
                    }
                }
            }
            Expression::Field(field @ (Field::Source | Field::Batch), _, Literal::Text(text)) => {
                let label = match field {
                    Field::Source => Label::selecting(text),
                    _ => Label::batch(text.parse()?),
                };
                self.add_labelled(&label, &Reach::default(), false, &mut rows)?;
            }
            Expression::Field(field, comparison, literal) => {
                self.add_compared(
                    FacetKey::new(Facet::Field(*field)),
                    *comparison,
                    literal,
                    &mut rows,
                )?;
            }
            Expression::Meta(path, comparison, literal) => {
                let mut prefix = FacetKey::new(Facet::Meta);
                prefix.text(path).meta_type(literal);
                self.add_compared(prefix, *comparison, literal, &mut rows)?;
            }
        }
        Ok(rows.unwrap_or_else(none))
    }

    fn add_compared(
        &self,
        mut prefix: FacetKey,
        comparison: Comparison,
        literal: &Literal,
        rows: &mut Option<Bitset>,
    ) -> Result<()> {
        if comparison == Comparison::Equal {
            return self.add_facets(prefix.literal(literal), |_| true, rows);
        }
        let mut bound = FacetKey::default();
        bound.literal(literal);
        self.add_facets(&prefix, |value| comparison.holds(value.cmp(&bound.0)), rows)
    }
}
