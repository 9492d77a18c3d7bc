//! How rulings compare with labels.

use std::fmt;

use checkrein_engine::binary::stop::Category;
use serde_json::{Value, json};

use crate::sys::terminal::counted;

#[derive(Default)]
pub struct Scores {
    stops: usize,
    pushed: usize,
    /// By label, then by ruling.
    matrix: [[usize; 6]; 6],
}

/// One yes-or-no question, such as "is it a push?".
struct Confusion {
    both: usize,
    labelled: usize,
    ruled: usize,
}

impl Confusion {
    fn measures(&self) -> [Option<f64>; 3] {
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        [
            share(self.both, self.ruled),
            share(self.both, self.labelled),
            share(2 * self.both, self.labelled + self.ruled),
        ]
    }
}

impl Scores {
    pub fn add(&mut self, ruled: Category, label: Option<Category>) {
        self.stops += 1;
        self.pushed += usize::from(ruled.pushes());
        if let Some(label) = label {
            self.matrix[label as usize][ruled as usize] += 1;
        }
    }

    fn confusion(&self, is_yes: impl Fn(Category) -> bool) -> Confusion {
        let sum = |is_counted: &dyn Fn(Category, Category) -> bool| {
            let cells = Category::ALL.into_iter().flat_map(|label| Category::ALL.map(|ruled| (label, ruled)));
            cells
                .filter(|(label, ruled)| is_counted(*label, *ruled))
                .map(|(label, ruled)| self.matrix[label as usize][ruled as usize])
                .sum()
        };
        Confusion {
            both: sum(&|label, ruled| is_yes(label) && is_yes(ruled)),
            labelled: sum(&|label, _| is_yes(label)),
            ruled: sum(&|_, ruled| is_yes(ruled)),
        }
    }

    /// A row for each category, and last one for pushing as such.
    fn rows(&self) -> impl Iterator<Item = (String, [Option<f64>; 3])> {
        let own =
            Category::ALL.map(|category| (category.to_string(), self.confusion(|other| other == category).measures()));
        own.into_iter().chain([("push".to_owned(), self.confusion(Category::pushes).measures())])
    }

    fn has_labels(&self) -> bool {
        self.matrix.as_flattened().iter().any(|count| *count > 0)
    }

    pub fn to_json(&self) -> Option<Value> {
        let row = |(name, [precision, recall, f1]): (String, [Option<f64>; 3])| {
            (name, json!({ "precision": precision, "recall": recall, "f1": f1 }))
        };
        let scores: serde_json::Map<_, _> = self.rows().map(row).collect();
        self.has_labels().then(|| json!({ "categories": Category::ALL, "matrix": self.matrix, "scores": scores }))
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADINGS: [&str; 9] =
            ["complete", "waiting", "working", "drift", "punt", "stuck", "precision", "recall", "F1"];
        write!(f, "{}, {} pushed on", counted(self.stops, "stop"), self.pushed)?;
        if !self.has_labels() {
            return Ok(());
        }
        write!(f, "\n\n{:27}", "label \\ ruling")?;
        HEADINGS.iter().try_for_each(|heading| write!(f, "{heading:>10}"))?;
        for (index, (name, measures)) in self.rows().enumerate() {
            write!(f, "\n{name:27}")?;
            let counts = self.matrix.get(index).map_or(Default::default(), |row| row.map(|count| count.to_string()));
            let measures = measures.map(|measure| measure.map_or("-".to_owned(), |measure| format!("{measure:.3}")));
            counts.iter().chain(&measures).try_for_each(|cell| write!(f, "{cell:>10}"))?;
        }
        Ok(())
    }
}
