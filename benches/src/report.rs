//! Rates with their confidence, and Markdown tables.

use std::fmt;

/// How often something happened.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    /// Times that it did.
    pub hits: usize,
    /// Times that it could have.
    pub of: usize,
}

impl Rate {
    /// Counts one trial.
    pub fn add(&mut self, happened: bool) {
        self.hits += usize::from(happened);
        self.of += 1;
    }

    /// The 95% Wilson interval, in percent.
    pub fn interval(self) -> (f64, f64) {
        let (n, z) = (self.of.max(1) as f64, 1.96f64);
        let p = self.hits as f64 / n;
        let (centre, spread) =
            (p + z * z / (2.0 * n), z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt());
        let percent = |bound: f64| (100.0 * bound / (1.0 + z * z / n)).max(0.0);
        (percent(centre - spread), percent(centre + spread))
    }
}

impl FromIterator<bool> for Rate {
    fn from_iter<I: IntoIterator<Item = bool>>(trials: I) -> Self {
        let mut rate = Self::default();
        trials.into_iter().for_each(|happened| rate.add(happened));
        rate
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = self.interval();
        let percent = 100.0 * self.hits as f64 / self.of.max(1) as f64;
        write!(f, "{percent:.1}% ({}/{}; {low:.1}-{high:.1})", self.hits, self.of)
    }
}

/// The mean, and half the width of its 95% interval.
pub fn mean(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(2) as f64;
    let mean = values.iter().sum::<f64>() / values.len().max(1) as f64;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (mean, 1.96 * (variance / count).sqrt())
}

/// Prints a title and the head of a table.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row of the open table.
pub fn row(cells: &[&dyn fmt::Display]) {
    println!("| {} |", cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | "));
}
